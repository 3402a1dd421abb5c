"""Running methods and controls on an inventory's terms, and scoring all of them on the same line-ups."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import wilcoxon
from threadpoolctl import threadpool_limits

from induction.evaluation import controls, lineup
from induction.evaluation.agreement import compute_agreement
from induction.evaluation.config import (
    CONTROLS,
    EVALUATED_METHODS,
    METHOD_SPECIFIC_PARAMETERS,
    SWEEP_GRID,
    EvaluationConfig,
    count_term_contexts,
)
from induction.evaluation.known_senses import KnownSenses
from induction.evaluation.labelled_contexts import LabelledContexts
from induction.evaluation.results import MIN_TERMS_FOR_COMPARISON, DataSets, Evaluation, Score
from induction.features.profile_words import get_profile_rows
from induction.features.term_vector import compute_term_vector
from induction.index import Index, Occurrences, find_occurrences
from induction.methods import InductionResult, load_method
from induction.pipeline.runner import MIN_OCCURRENCES
from induction.results import InsufficientDataError
from induction.settings import RunSettings
from induction.workspace import Workspace
from sensewright.errors import UserError
from sensewright.progress import ProgressCallback, ignore_progress
from sensewright.records import TermEntry

_CONTROL_FUNCTIONS = {
    "random-centroids": controls.induce_random_centroids,
    "target-vector": controls.induce_target_vector,
}
_MIN_WIN_RATE = 0.95
_SIGNIFICANCE_LEVEL = 0.05


def evaluate_lineup(
    index: Index, entries: Sequence[TermEntry], config: EvaluationConfig, progress: ProgressCallback = ignore_progress
) -> Evaluation:
    return _evaluate_grid(index, entries, config, {"k": config.ks}, progress)


def evaluate_sweep(
    index: Index, entries: Sequence[TermEntry], config: EvaluationConfig, progress: ProgressCallback = ignore_progress
) -> Evaluation:
    """Vary one parameter at a time from `config` and its first k, with fixed vectors and line-ups."""
    return _evaluate_grid(index, entries, config, SWEEP_GRID, progress)


def _evaluate_grid(
    index: Index,
    entries: Sequence[TermEntry],
    config: EvaluationConfig,
    grid: Mapping[str, Sequence[int]],
    progress: ProgressCallback,
) -> Evaluation:
    points = [(parameter, value) for parameter, values in grid.items() for value in values]
    scores: list[Score] = []
    stage_suffix = ""

    def report_progress(stage: str, completed: int, total: int) -> None:
        progress(stage + stage_suffix, completed, total)

    # BLAS results depend on the thread count, and later runs reuse the dictionaries learned here.
    with threadpool_limits(1):
        experiment = LineupExperiment(index, entries, config, report_progress)
        for number, (parameter, value) in enumerate(points, 1):
            stage_suffix = f" ({parameter} = {value}, {number} of {len(points)})" if len(points) > 1 else ""
            scores += experiment.compute_scores(parameter, value)
    return Evaluation(experiment.data, tuple(scores))


@dataclass(frozen=True)
class _TermCase:
    """The method-independent data for evaluating one term."""

    occurrences: Occurrences
    term_vector: np.ndarray
    labelled_contexts: LabelledContexts
    lineup_senses: np.ndarray  # the known senses in any of the term's line-ups
    lineups: np.ndarray  # (draws, 20) indices into `lineup_senses`
    is_true_sense: np.ndarray  # mask of the `lineup_senses` that belong to the term


@dataclass(frozen=True)
class _TermResult:
    centroids: np.ndarray  # (candidates, d), in review order
    agreement: tuple[float, float, float]


class LineupExperiment:
    def __init__(
        self, index: Index, entries: Sequence[TermEntry], config: EvaluationConfig, progress: ProgressCallback
    ) -> None:
        selected_indices = config.select_terms(count_term_contexts(entries))
        # Sorting makes a project and a file with the same terms draw the same line-ups.
        entries = sorted((entries[index] for index in selected_indices), key=lambda entry: entry.term.name)
        self._progress = progress
        self._workspace = Workspace(index, config.to_run_settings(), progress)
        self._known_senses = KnownSenses(self._workspace, entries, progress)
        self._result_cache: dict[RunSettings, list[_TermResult]] = {}

        self._cases, rare_terms = [], []
        for term_index, entry in enumerate(entries):
            progress("Finding the terms", term_index, len(entries))
            try:
                self._cases.append(self._build_case(term_index, entry, config.draws))
            except InsufficientDataError:
                rare_terms.append(entry.term.name)
        if not self._cases:
            raise UserError(f"None of the inventory's terms occurs {MIN_OCCURRENCES} times in this corpus.")
        self.data = DataSets(
            terms=len(self._cases),
            senses=sum(int(case.is_true_sense.sum()) for case in self._cases),
            labelled_contexts=sum(len(case.labelled_contexts.sense_indices) for case in self._cases),
            located_contexts=sum(int(case.labelled_contexts.is_in_corpus.sum()) for case in self._cases),
            documents=index.document_count,
            words=index.token_count,
            occurrences=sum(len(case.occurrences) for case in self._cases),
            left_out=tuple(rare_terms),
        )

    def compute_scores(self, parameter: str, value: int) -> Iterator[Score]:
        """Yield the score of every method and control with `parameter` set to `value`."""
        settings = replace(self._workspace.settings, **{parameter: value})  # type: ignore[arg-type]
        results, curves = {}, {}
        for method in EVALUATED_METHODS:
            results[method] = self._run_method(_reset_unused_settings(settings, method))
        for method in EVALUATED_METHODS:
            curves[method] = self._compute_curves(method, results[method], settings.k or 0)
        for method in EVALUATED_METHODS:
            precision, recall = curves[method].mean(axis=0).mean(axis=0)
            agreements = np.ma.masked_invalid([result.agreement for result in results[method]])
            ari, b_cubed, senses_found = agreements.mean(axis=0).filled(0).tolist()
            baselines = () if method in CONTROLS else CONTROLS
            yield Score(
                method=method,
                parameter=parameter,
                value=value,
                precision=tuple(precision.tolist()),
                recall=tuple(recall.tolist()),
                area=lineup.compute_area(precision, recall),
                spread=float(_compute_areas(curves[method].mean(axis=0)).std(ddof=1)),
                anchored_area=lineup.compute_anchored_area(precision, recall),
                ari=ari,
                b_cubed=b_cubed,
                senses_found=senses_found,
                not_above=tuple(name for name in baselines if not is_above_control(curves[method], curves[name])),
            )

    def _build_case(self, term_index: int, entry: TermEntry, draw_count: int) -> _TermCase:
        occurrences = find_occurrences(self._workspace.index, entry.term)
        if len(occurrences) < MIN_OCCURRENCES or term_index not in self._known_senses.term_indices:
            raise InsufficientDataError
        rng = self._workspace.create_rng(entry.term).spawn(1)[0]
        lineups = self._known_senses.draw_lineups(term_index, draw_count, rng)
        lineup_senses, sense_indices = np.unique(lineups, return_inverse=True)
        return _TermCase(
            occurrences,
            compute_term_vector(self._workspace, occurrences),
            LabelledContexts(self._workspace.index, entry, occurrences),
            lineup_senses,
            sense_indices.reshape(lineups.shape),
            self._known_senses.term_indices[lineup_senses] == term_index,
        )

    def _run_method(self, settings: RunSettings) -> list[_TermResult]:
        if settings not in self._result_cache:
            # A shallow copy shares the vectors, which a different seed would otherwise retrain.
            workspace = copy(self._workspace)
            workspace.settings = settings
            induce = self._load_induce_function(workspace)
            term_results = []
            for case_index, case in enumerate(self._cases):
                self._progress(f"Running {settings.method}", case_index, len(self._cases))
                term_results.append(_evaluate_term(workspace, induce, case))
            self._result_cache[settings] = term_results
        return self._result_cache[settings]

    def _load_induce_function(self, workspace: Workspace) -> Callable[[Workspace, Occurrences], InductionResult]:
        if workspace.settings.method in _CONTROL_FUNCTIONS:
            return _CONTROL_FUNCTIONS[workspace.settings.method]
        method = load_method(workspace.settings.method)
        if hasattr(method, "build_shared_data"):
            method.build_shared_data(workspace, self._progress)
        return method.induce_senses

    def _compute_curves(self, method: str, term_results: list[_TermResult], k: int) -> np.ndarray:
        """Return precision and recall, with shape (terms, draws, 2, 2k)."""
        # target-vector has one centroid, so it gets k times the picks or its curve would end early.
        pick_count = lineup.PICKS_PER_CENTROID * (k if method == "target-vector" else 1)
        curves = []
        for case_index, (case, term_result) in enumerate(zip(self._cases, term_results, strict=True)):
            self._progress("Holding the line-ups", case_index, len(term_results))
            sense_matrices = self._known_senses.matrices[case.lineup_senses]
            vocabulary_closeness = self._known_senses.vocabulary_closeness[case.lineup_senses]
            scores = lineup.compute_overlap_scores(
                term_result.centroids[:k], sense_matrices, case.term_vector, vocabulary_closeness
            )
            term_curves = []
            for senses in case.lineups:
                picks = lineup.pick_senses(scores[:, senses], pick_count)
                term_curves.append(lineup.compute_precision_recall(picks, case.is_true_sense[senses], 2 * k))
            curves.append(term_curves)
        return np.array(curves)


def is_above_control(curves: np.ndarray, control_curves: np.ndarray) -> bool:
    """Return whether the area of `curves` is larger both across draws and across terms.

    Both arrays have shape (terms, draws, 2, picks). Draws alone do not vary if there are few distractors.
    """
    draw_gains, term_gains = (
        _compute_areas(curves.mean(axis=axis)) - _compute_areas(control_curves.mean(axis=axis)) for axis in (0, 1)
    )
    if np.count_nonzero(term_gains) < MIN_TERMS_FOR_COMPARISON or (draw_gains > 0).mean() < _MIN_WIN_RATE:
        return False
    return bool(wilcoxon(term_gains, alternative="greater").pvalue < _SIGNIFICANCE_LEVEL)


def _compute_areas(curves: np.ndarray) -> np.ndarray:
    return np.array([lineup.compute_area(*curve) for curve in curves])


def _reset_unused_settings(settings: RunSettings, method: str) -> RunSettings:
    """Reset the settings that `method` ignores, so that a sweep reuses its cached results."""
    unused = [name for name, consumer in METHOD_SPECIFIC_PARAMETERS.items() if consumer != method]
    return replace(
        settings,
        method=method,
        # auto selects the number of senses itself; its first k enter the line-up.
        k=None if method in ("auto", "target-vector") else settings.k,
        window=RunSettings.window if method == "auto" else settings.window,
        **{name: getattr(RunSettings, name) for name in unused},
    )


def _evaluate_term(
    workspace: Workspace, induce: Callable[[Workspace, Occurrences], InductionResult], case: _TermCase
) -> _TermResult:
    try:
        induced = induce(workspace, case.occurrences)
    except InsufficientDataError:
        induced = InductionResult((), np.full(len(case.occurrences), -1), np.zeros(len(case.occurrences)))
    vectors = workspace.vector_matrix
    candidates, contexts = (*induced.candidates, *induced.unused_candidates), case.labelled_contexts
    profiles = get_profile_rows(workspace, [candidate.profile for candidate in candidates])
    centroids = [vectors[profile].mean(axis=0) for profile in profiles if len(profile)]
    return _TermResult(
        np.array(centroids, dtype=np.float32).reshape(-1, vectors.shape[1]),
        compute_agreement(contexts.sense_indices, *contexts.assign_candidates(workspace, induced)),
    )

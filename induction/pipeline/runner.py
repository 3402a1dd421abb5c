"""The steps of a run that are common to all induction methods."""

import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import lru_cache
from importlib import import_module

import numpy as np
from threadpoolctl import ThreadpoolController

from induction.document_filter import filter_occurrences
from induction.index import Index, Occurrences, find_occurrences, pack_occurrence_keys
from induction.methods import InductionResult, load_method
from induction.parallel.threads import throttle_callback
from induction.pipeline.term_workers import choose_worker_count, induce_in_processes
from induction.results import Assignments, Candidate, InsufficientDataError, TermResult
from induction.settings import RunSettings
from induction.workspace import Workspace
from sensewright.progress import ProgressCallback, ignore_progress
from sensewright.records import SenseEntry, TermEntry
from sensewright.terms import Term

# Modules that annotate the candidates of any method, in this order. Each defines `describe_candidates`, and
# optionally `build_shared_data(workspace, progress)`.
POSTPROCESSORS: tuple[str, ...] = ("induction.suggestions.common_profile", "induction.suggestions.names_and_matches")
MIN_OCCURRENCES = 5
_STAGE = "Finding senses"


def prepare_workspace(index: Index, settings: RunSettings, progress: ProgressCallback = ignore_progress) -> Workspace:
    """Build or load the data that all terms share. It is cached in the index directory."""
    modules = [load_method(settings.method), *map(import_module, POSTPROCESSORS)]
    workspace = Workspace(index, settings, progress)
    with _limit_blas_threads():
        _ = workspace.vector_matrix, workspace.is_profile_word
        for module in modules:
            if hasattr(module, "build_shared_data"):
                module.build_shared_data(workspace, progress)
    workspace.progress = ignore_progress
    return workspace


def induce_term(
    workspace: Workspace,
    term: Term,
    known_senses: Sequence[SenseEntry] = (),
    progress: ProgressCallback = ignore_progress,
    occurrence_keys: np.ndarray | None = None,
) -> TermResult:
    """Induce the senses of `term`. The result is independent of earlier calls and of the process.

    `occurrence_keys`, from `pack_occurrence_keys`, restricts it to those occurrences.
    """
    # Every method reads the index throughout, so reads serve as cancellation points for a slow term.
    with workspace.index.use_read_callback(throttle_callback(lambda: progress(_STAGE, 0, 1))):
        return _find_and_induce(workspace, term, known_senses, occurrence_keys)


def _find_and_induce(
    workspace: Workspace, term: Term, known_senses: Sequence[SenseEntry], occurrence_keys: np.ndarray | None
) -> TermResult:
    occurrences = filter_occurrences(workspace.index, find_occurrences(workspace.index, term), workspace.settings)
    if occurrence_keys is not None:
        occurrences = occurrences[
            np.isin(pack_occurrence_keys(occurrences.document, occurrences.start), occurrence_keys)
        ]
    if len(occurrences) < MIN_OCCURRENCES:
        return _build_leftover_result(occurrences)
    return induce_and_describe(
        workspace, occurrences, load_method(workspace.settings.method).induce_senses, known_senses
    )


def induce_and_describe(
    workspace: Workspace,
    occurrences: Occurrences,
    induce_senses: Callable[[Workspace, Occurrences], InductionResult],
    known_senses: Sequence[SenseEntry],
) -> TermResult:
    """Run `induce_senses`, then add profiles, names and matches with `known_senses` to its candidates."""
    with _limit_blas_threads():
        try:
            result = _build_result(occurrences, induce_senses(workspace, occurrences))
        except InsufficientDataError:
            return _build_leftover_result(occurrences)
        for module_name in POSTPROCESSORS:
            result = import_module(module_name).describe_candidates(workspace, occurrences, result, known_senses)
    return result


def induce_terms(
    workspace: Workspace,
    entries: Sequence[TermEntry],
    progress: ProgressCallback = ignore_progress,
    worker_count: int | None = None,
) -> Generator[TermResult, None, None]:
    """Yield the result of each of `entries` in order. The default `worker_count` depends on the workload."""
    completed_count = 0

    def report_progress(*_: object) -> None:
        progress(_STAGE, completed_count, len(entries))

    report_progress()
    worker_count = choose_worker_count(workspace, entries, worker_count)
    if worker_count == 1:
        results = (induce_term(workspace, entry.term, entry.senses, report_progress) for entry in entries)
    else:
        results = induce_in_processes(induce_term, workspace, entries, worker_count, report_progress)
    with closing(results):
        for result in results:
            yield result
            completed_count += 1
            report_progress()


def _build_leftover_result(occurrences: Occurrences) -> TermResult:
    empty_result = InductionResult((), np.full(len(occurrences), -1), np.zeros(len(occurrences)))
    return replace(_build_result(occurrences, empty_result), status="too-rare" if len(occurrences) else "absent")


def _build_result(occurrences: Occurrences, induced: InductionResult) -> TermResult:
    leftover_index = len(induced.candidates)
    candidate_indices = np.where(induced.candidate_indices < 0, leftover_index, induced.candidate_indices).astype(
        np.int32
    )
    sizes = np.bincount(candidate_indices, minlength=leftover_index + 1).tolist()
    candidates = [replace(candidate, size=size) for candidate, size in zip(induced.candidates, sizes, strict=False)]
    if sizes[leftover_index]:
        candidates.append(Candidate(sizes[leftover_index], leftover=True))
    probabilities = np.asarray(induced.probabilities, np.float32)
    assignments = Assignments(
        occurrences.document, occurrences.start, occurrences.end, candidate_indices, probabilities
    )
    return TermResult(occurrences.term, "found", tuple(candidates), assignments)


def _limit_blas_threads() -> AbstractContextManager[object]:
    """Use one BLAS thread: more would compete with the workers and change floating-point sums."""
    return _get_threadpool_controller(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _get_threadpool_controller(module_count: int) -> ThreadpoolController:
    """Cached by `module_count`: scanning for libraries is slow, and only an import can load a new one."""
    return ThreadpoolController()

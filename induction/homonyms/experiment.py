"""Toddenroth's experiment: each term and set of vectors, with and without stop words and punctuation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from induction.homonyms.bootstrap import draw_samples, score_out_of_bag
from induction.homonyms.config import HomonymExperimentConfig
from induction.homonyms.document_vectors import VectorTable, compute_document_vectors, load_vectors
from induction.homonyms.principal_components import project_on_principal_components
from induction.homonyms.results import TERMS_PER_PLOT, HomonymExperimentResult, SenseProjection, TermTrialResults, Trial
from induction.homonyms.roc import compute_mean_roc_curve, compute_pairwise_scores
from induction.index import Index
from induction.vectors import TRAINED_SOURCES
from sensewright.errors import UserError
from sensewright.progress import ProgressCallback, ignore_progress
from sensewright.records import TermEntry

MAX_POINTS_PER_TERM = 300


@dataclass(frozen=True, eq=False)
class TermDataset:
    """The labelled contexts of one term."""

    term: str
    senses: list[str]
    texts: list[str]
    labels: np.ndarray  # (rows,) an index into `senses`
    documents: np.ndarray  # (rows,) equal for rows of one document


def build_datasets(
    entries: Sequence[TermEntry], config: HomonymExperimentConfig
) -> tuple[list[TermDataset], list[str]]:
    """Return the datasets of the selected terms, and the names of terms with under two eligible senses."""
    term_indices = config.select_terms([entry.term.name for entry in entries])
    all_datasets = [_build_dataset(entries[index], config) for index in term_indices]
    datasets = [dataset for dataset in all_datasets if len(dataset.senses) >= 2]
    if not datasets:
        raise UserError(
            f"No {'chosen ' if config.terms else ''}term has two senses with labelled contexts from "
            f"{config.min_contexts} documents each, so add contexts or lower that minimum."
        )
    config.validate_classifier_count(len(datasets))
    return datasets, [dataset.term for dataset in all_datasets if len(dataset.senses) < 2]


def run_experiment(
    entries: Sequence[TermEntry],
    config: HomonymExperimentConfig,
    index: Index | None = None,
    progress: ProgressCallback = ignore_progress,
) -> HomonymExperimentResult:
    """`index` is the corpus that counts and skip-gram vectors are trained on."""
    datasets, excluded_terms = build_datasets(entries, config)
    results = [
        TermTrialResults(
            dataset.term, list(zip(dataset.senses, np.bincount(dataset.labels).tolist(), strict=True)), [], {}
        )
        for dataset in datasets
    ]
    # Load models and files first, so that a missing one fails before minutes of training.
    tables = {
        name: load_vectors(name, index, config.seed, progress)
        for name in sorted(config.vectors, key=lambda name: name in TRAINED_SOURCES)
    }
    for group_start in range(0, len(datasets), TERMS_PER_PLOT):
        group = slice(group_start, group_start + TERMS_PER_PLOT)
        for name, label in zip(config.vectors, config.vector_labels, strict=True):
            filtered_vectors = []
            for dataset, result in zip(datasets[group], results[group], strict=True):
                progress("Training on bootstrap samples", group_start, len(datasets))
                for filtered in (False, True):
                    vectors = _embed_contexts(dataset, tables[name], label, filtered)
                    result.trials.append(run_trial(dataset, vectors, config, label, filtered))
                filtered_vectors.append(vectors)
            ends = np.cumsum([len(matrix) for matrix in filtered_vectors])
            points = np.split(project_on_principal_components(np.concatenate(filtered_vectors)), ends[:-1])
            for dataset, result, coordinates in zip(datasets[group], results[group], points, strict=True):
                result.clouds[label] = _build_projections(dataset, coordinates)
    return HomonymExperimentResult(results, config.baseline, excluded_terms)


def run_trial(
    dataset: TermDataset, vectors: np.ndarray, config: HomonymExperimentConfig, label: str, filtered: bool
) -> Trial:
    """Bootstrap the AUC of `vectors`. A term's trials share their samples, so comparisons are paired."""
    vectors = vectors.astype(np.float64)

    def iter_samples() -> Iterator[np.ndarray]:
        rng = np.random.default_rng([config.seed, *dataset.term.encode()])
        return draw_samples(dataset.labels, dataset.documents, config.samples, rng)

    aucs = [score_out_of_bag(vectors, dataset.labels, draw_counts).auc for draw_counts in iter_samples()]
    median_index = int(np.argsort(aucs, kind="stable")[len(aucs) // 2])
    median_scores = score_out_of_bag(vectors, dataset.labels, next(islice(iter_samples(), median_index, None)))
    curve = compute_mean_roc_curve(compute_pairwise_scores(median_scores.scores, median_scores.true_columns))
    return Trial(label, filtered, np.round(aucs, 5).tolist(), _round_points(curve))


def _build_dataset(entry: TermEntry, config: HomonymExperimentConfig) -> TermDataset:
    """Collect the imported and checked contexts of `entry`. Method-assigned labels are not ground truth."""
    document_by_text: dict[str, int] = {}
    document_numbers: dict[str, int] = {}
    senses = []
    for sense in entry.senses:
        rows = []
        for context in sense.contexts:
            if context.origin != "assigned":
                number = document_numbers.setdefault(context.document or context.text, len(document_numbers))
                rows.append((context.text, document_by_text.setdefault(context.text, number)))
        if len({document for _, document in rows}) >= config.min_contexts:
            senses.append((sense.label or sense.id, rows))
    senses = sorted(senses, key=lambda sense: -len(sense[1]))[: config.senses]
    return TermDataset(
        entry.term.name,
        [name for name, _ in senses],
        [text for _, rows in senses for text, _ in rows],
        np.array([sense_index for sense_index, (_, rows) in enumerate(senses) for _ in rows]),
        np.array([document for _, rows in senses for _, document in rows]),
    )


def _embed_contexts(dataset: TermDataset, table: VectorTable, label: str, filtered: bool) -> np.ndarray:
    vectors = compute_document_vectors(dataset.texts, table, filtered)
    if not vectors.any():
        raise UserError(f"The vectors '{label}' have no word of the contexts of {dataset.term}.")
    return vectors


def _build_projections(dataset: TermDataset, coordinates: np.ndarray) -> list[SenseProjection]:
    projections, sample_size = [], MAX_POINTS_PER_TERM // len(dataset.senses)
    for sense in range(len(dataset.senses)):
        points = coordinates[dataset.labels == sense]
        sample = _round_points(np.random.default_rng(0).permutation(points)[:sample_size])
        projections.append(SenseProjection(sample, _round_points(points.mean(axis=0, keepdims=True))[0]))
    return projections


def _round_points(points: np.ndarray) -> list[tuple[float, float]]:
    return [(x, y) for x, y in points.round(4).tolist()]

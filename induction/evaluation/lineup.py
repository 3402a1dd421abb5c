"""The police line-up (Dong and Wang, 2.3), in which induced senses select known senses among distractors."""

from collections.abc import Sequence

import numpy as np

LINEUP_SIZE = 20
PICKS_PER_CENTROID = 2
_VOCABULARY_BATCH_SIZE = 64


def stack_sense_matrices(profiles: Sequence[np.ndarray], dimensions: int) -> np.ndarray:
    """Stacks each profile's vectors (words, d) as (senses, n, d). A zero row adds nothing to ‖Sv‖."""
    senses = np.zeros((len(profiles), max(map(len, profiles)), dimensions), dtype=np.float32)
    for matrix, profile in zip(senses, profiles, strict=True):
        matrix[: len(profile)] = profile
    return senses


def compute_closeness(senses: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """‖Sv‖ for every sense S in (senses, n, d) and v in (vectors, d), with shape (vectors, senses)."""
    sense_count, profile_length, dimensions = senses.shape
    products = (vectors @ senses.reshape(-1, dimensions).T).reshape(len(vectors), sense_count, profile_length)
    return np.sqrt(np.einsum("vsn,vsn->vs", products, products))


def compute_mean_closeness(senses: np.ndarray, vocabulary: np.ndarray) -> np.ndarray:
    """The mean of ‖Sv‖ over every word vector v, with shape (senses,)."""
    total = np.zeros(len(senses))
    for start in range(0, len(vocabulary), _VOCABULARY_BATCH_SIZE):
        total += compute_closeness(senses, vocabulary[start : start + _VOCABULARY_BATCH_SIZE]).sum(axis=0)
    return total / len(vocabulary)


def compute_overlap_scores(
    centroids: np.ndarray, senses: np.ndarray, target: np.ndarray, vocabulary_closeness: np.ndarray
) -> np.ndarray:
    """Equation 1, with shape (centroids, senses). `vocabulary_closeness` is from `compute_mean_closeness`."""
    centroid_closeness = compute_closeness(senses, centroids)
    target_closeness = compute_closeness(senses, target[None])
    mean_over_centroids = centroid_closeness.sum(axis=0) / max(len(centroids), 1)
    return (centroid_closeness - mean_over_centroids) + (target_closeness - vocabulary_closeness)


def pick_senses(scores: np.ndarray, pick_count: int = PICKS_PER_CENTROID) -> np.ndarray:
    """Algorithm 1: return the senses picked from `scores` (centroids, senses), by descending score.

    A sense picked twice keeps its higher score. Ties go to the lower index, so shuffle the line-up.
    """
    top_senses = np.argsort(-scores, axis=1, kind="stable")[:, :pick_count]
    best_scores = np.full(scores.shape[1], -np.inf)
    np.maximum.at(best_scores, top_senses, np.take_along_axis(scores, top_senses, axis=1))
    return np.argsort(-best_scores, kind="stable")[: np.isfinite(best_scores).sum()]


def compute_precision_recall(picked_senses: np.ndarray, is_true_sense: np.ndarray, max_picks: int) -> np.ndarray:
    """Return precision and recall of the top p picks for p = 1 to `max_picks`, with shape (2, max_picks).

    Both stay constant for p beyond the length of `picked_senses`.
    """
    pick_counts = np.minimum(np.arange(1, max_picks + 1), len(picked_senses))
    hit_counts = np.concatenate([[0], np.cumsum(is_true_sense[picked_senses])])[pick_counts]
    return np.array([hit_counts / np.maximum(pick_counts, 1), hit_counts / is_true_sense.sum()])


def compute_area(precision: np.ndarray, recall: np.ndarray) -> float:
    """Return the trapezoidal area under the curve. On two-sense terms a perfect method scores 0.5."""
    return float(np.diff(recall) @ (precision[1:] + precision[:-1]) / 2)


def compute_anchored_area(precision: np.ndarray, recall: np.ndarray) -> float:
    """Return the area with the first precision extended to recall 0. A perfect method scores 1."""
    return compute_area(precision, recall) + float(precision[0] * recall[0])

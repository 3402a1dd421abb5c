"""Agreement between induced candidates and labelled senses. Each array has one item per context."""

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix

_MAX_CANDIDATES = 20
_CONTEXTS_PER_CANDIDATE = 5
_MIN_SENSE_SIZE = 3


def compute_agreement(
    senses: np.ndarray, candidates: np.ndarray, probabilities: np.ndarray
) -> tuple[float, float, float]:
    """Return ARI, B-cubed and sense recall. `candidates` are numbered in review order; -1 is unassigned."""
    return (
        adjusted_rand_score(senses, candidates),
        compute_b_cubed(senses, candidates),
        compute_sense_recall(senses, candidates, probabilities),
    )


def compute_b_cubed(senses: np.ndarray, candidates: np.ndarray) -> float:
    contingency = contingency_matrix(senses, candidates)
    precision = (contingency**2 / contingency.sum(axis=0)).sum() / len(senses)
    recall = (contingency**2 / contingency.sum(axis=1, keepdims=True)).sum() / len(senses)
    return float(2 * precision * recall / (precision + recall))


def compute_sense_recall(senses: np.ndarray, candidates: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the fraction of senses with a majority (two or more) of some candidate's five top contexts.

    Only the first 20 candidates count. Senses with under three contexts are ignored; if all are, return NaN.
    """
    sense_sizes = np.bincount(senses)
    is_recalled = np.zeros(len(sense_sizes), dtype=bool)
    order = np.argsort(-probabilities, kind="stable")
    for candidate in np.unique(candidates[candidates >= 0])[:_MAX_CANDIDATES]:
        votes = np.bincount(senses[order[candidates[order] == candidate][:_CONTEXTS_PER_CANDIDATE]])
        is_recalled[votes.argmax()] |= votes.max() >= 2 and votes.max() > votes.sum() / 2
    is_eligible = sense_sizes >= _MIN_SENSE_SIZE
    return float(is_recalled[is_eligible].mean()) if is_eligible.any() else float("nan")

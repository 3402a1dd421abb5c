"""Receiver operating characteristic curves, and the area under them."""

from itertools import combinations

import numpy as np


def compute_auc(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """Return the probability that a positive row scores above a negative one. A tie counts half."""
    negatives, positives = np.sort(scores[~is_positive]), scores[is_positive]
    doubled_ranks = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(doubled_ranks.mean() / (2 * len(negatives)))


def compute_roc_curve(scores: np.ndarray, is_positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates from (0, 0) to (1, 1), with one point for each distinct score."""
    _, threshold_indices = np.unique(-scores, return_inverse=True)
    false_rates, true_rates = (
        np.append(0, np.bincount(threshold_indices, mask).cumsum()) for mask in (~is_positive, is_positive)
    )
    return false_rates / false_rates[-1], true_rates / true_rates[-1]


def compute_pairwise_scores(scores: np.ndarray, true_columns: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each pair of senses, return the score differences on their rows and a mask of the first sense.

    `scores` has shape (rows, senses), and `true_columns` (rows,) holds each row's true sense.
    """
    pairs = []
    for first, second in combinations(np.unique(true_columns), 2):
        rows = np.flatnonzero((true_columns == first) | (true_columns == second))
        pairs.append((scores[rows, first] - scores[rows, second], true_columns[rows] == first))
    return pairs


def compute_mean_roc_curve(pairs: list[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """Return the vertices (points, 2) of the mean ROC curve of `pairs`, whose area is their mean AUC."""
    curves = [compute_roc_curve(*pair) for pair in pairs]
    steps = np.unique(np.concatenate([false_rates for false_rates, _ in curves]))
    # A curve may be vertical at a step, so it is sampled just before and just after each.
    sample_points = (steps[:, None] + [-1e-12, 1e-12]).ravel()
    true_rates = np.mean([np.interp(sample_points, *curve) for curve in curves], axis=0).round(8)
    is_flat = np.diff(true_rates) == 0
    return np.column_stack([steps.repeat(2), true_rates])[np.r_[True, ~(is_flat[:-1] & is_flat[1:]), True]]

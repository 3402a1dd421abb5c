"""Selects the clusters that become candidates, and orders them."""

from dataclasses import dataclass

import numpy as np

from induction.methods.auto.clusters import Clusters
from induction.methods.auto.membership import build_sample_membership_pairs
from induction.methods.auto.merging import build_merge_pairs, predict_merge_probabilities
from induction.methods.auto.weights import Weights

MAX_CANDIDATES = 30
_MIN_SCORE = 0.1
_DUPLICATE_THRESHOLD = 0.6  # merge probability from which a candidate is a near-duplicate
_TOP_K = 5  # the top passages, which a reviewer sees first


@dataclass(frozen=True)
class CandidateSelection:
    """Arrays of shape (candidates,), in display order."""

    cluster_indices: np.ndarray
    duplicate_of: np.ndarray  # index of an earlier candidate, or -1


def select_candidates(clusters: Clusters, weights: Weights, max_count: int) -> CandidateSelection:
    """Select up to `max_count` clusters by the probability of a pure sense that no larger cluster has."""
    pairs = build_merge_pairs(clusters)
    merge_probability = predict_merge_probabilities(pairs, weights.same_sense)
    redundancy, partner = np.zeros(len(clusters)), np.full(len(clusters), -1)
    for pair in np.argsort(merge_probability, kind="stable"):
        redundancy[pairs.smaller[pair]] = merge_probability[pair]
        partner[pairs.smaller[pair]] = pairs.larger[pair]
    is_defined = clusters.defined_long_forms >= 0
    # The size factor breaks ties in favour of larger clusters.
    purity = np.where(is_defined, 1, _compute_purity(clusters, weights))
    scores = purity * (1 - redundancy) * (1 - 0.8 / clusters.sizes**0.5)
    is_eligible = ((clusters.sizes > 1) | is_defined) & (scores >= _MIN_SCORE)
    is_eligible |= clusters.sizes >= max(2, 0.05 * len(clusters.labels))
    scores[clusters.sizes.argmax()] = np.inf
    selected = np.flatnonzero(is_eligible)
    priority = scores + clusters.sizes / len(clusters.labels)
    selected = selected[np.argsort(-priority[selected], kind="stable")][:max_count]

    is_duplicate = (redundancy >= _DUPLICATE_THRESHOLD) & np.isin(partner, selected)
    while (is_chained := is_duplicate & is_duplicate[partner]).any():
        partner[is_chained] = partner[partner[is_chained]]
    selected = selected[np.argsort(is_duplicate[selected], kind="stable")]
    ranks = np.full(len(clusters), -1)
    ranks[selected] = np.arange(len(selected))
    return CandidateSelection(selected, np.where(is_duplicate[selected], ranks[partner[selected]], -1))


def _compute_purity(clusters: Clusters, weights: Weights) -> np.ndarray:
    """Return the mean membership probability of each cluster's top passages."""
    labels = clusters.labels
    probabilities = build_sample_membership_pairs(clusters).predict_probabilities(weights.belongs)
    membership = probabilities[np.arange(len(labels)), labels]
    order = np.lexsort((-membership, labels))
    top_passages = order[np.arange(len(labels)) - labels[order].searchsorted(labels[order]) < _TOP_K]
    return np.bincount(labels[top_passages], membership[top_passages]) / np.minimum(clusters.sizes, _TOP_K)

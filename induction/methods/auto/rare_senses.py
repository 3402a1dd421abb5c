"""Recovers small, cohesive clusters that were merged on weak evidence.

A redundant candidate costs a reviewer seconds, whereas a wrongly merged sense is lost.
"""

import numpy as np

from induction.methods.auto.clusters import Clusters
from induction.methods.auto.merging import build_merge_pairs, predict_merge_probabilities
from induction.methods.auto.weights import Network

_MERGE_THRESHOLD = 0.72  # merge probability from which a rare subcluster stays merged
_ROUNDS = 4


def split_rare_senses(clusters: Clusters, early_labels: np.ndarray, network: Network) -> Clusters:
    """Split `clusters` by `early_labels`, then merge back all but the rare, low-probability subclusters."""
    subclusters = Clusters.from_labels(clusters.sample, clusters.labels * len(early_labels) + early_labels)
    for _ in range(_ROUNDS):
        parents = np.empty(len(subclusters), np.int64)
        parents[subclusters.labels] = clusters.labels
        largest = np.where(parents[:, None] == parents, subclusters.sizes, 0).argmax(axis=1)
        pairs = build_merge_pairs(subclusters)
        merge_probability = np.zeros(len(subclusters))
        same_parent = parents[pairs.smaller] == parents[pairs.larger]
        np.maximum.at(merge_probability, pairs.smaller, predict_merge_probabilities(pairs, network) * same_parent)
        is_eligible = subclusters.is_rare & (subclusters.sizes > 1) & (subclusters.defined_long_forms < 0)
        is_separate = is_eligible & (merge_probability < _MERGE_THRESHOLD)
        subclusters = subclusters.merge_into(np.where(is_separate, np.arange(len(subclusters)), largest))
    # A passage with a conflicting definition always gets a separate cluster.
    conflicts = subclusters.find_conflicting_passages()
    labels = np.where(conflicts, -1 - clusters.sample.defined_long_forms, subclusters.labels)
    return Clusters.from_labels(clusters.sample, labels)

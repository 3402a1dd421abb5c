"""Agglomerative clustering of a passage sample, in rounds with a decreasing merge threshold."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from induction.methods.auto.clusters import Clusters
from induction.methods.auto.membership import detach_outlier_definitions
from induction.methods.auto.merging import merge_clusters
from induction.methods.auto.rare_senses import split_rare_senses
from induction.methods.auto.sample import COMBINED_LAYER, PassageSample
from induction.methods.auto.weights import Weights

_MAX_INITIAL_CLUSTERS = 300
# The merge probability threshold of each round, by stage. Outlier definitions are detached between stages.
_MERGE_THRESHOLDS = ((0.95, 0.93, 0.9), (0.88, 0.84, 0.8), (0.75, 0.65), (0.6, 0.5), (0.5, 0.45), (0.45,))


def cluster_passages(sample: PassageSample, weights: Weights) -> Clusters:
    return deque(iter_clustering_steps(sample, weights), maxlen=1)[0]


def iter_clustering_steps(sample: PassageSample, weights: Weights) -> Iterator[Clusters]:
    clusters = _build_initial_clusters(sample)
    yield clusters
    for stage, thresholds in enumerate(_MERGE_THRESHOLDS):
        if stage == 1:
            early_labels = clusters.labels
        if stage:
            clusters = detach_outlier_definitions(clusters, weights.belongs)
            yield clusters
        for threshold in thresholds:
            clusters = merge_clusters(clusters, weights.same_sense, threshold)
            yield clusters
    yield split_rare_senses(clusters, early_labels, weights.same_sense)


def _build_initial_clusters(sample: PassageSample) -> Clusters:
    """Build one cluster per defined long form, and average-linkage clusters of about two for the rest."""
    labels = -1 - sample.defined_long_forms.astype(np.int64)
    undefined = np.flatnonzero(sample.defined_long_forms < 0)
    if len(undefined) > 1:
        similarities = sample.similarities[:, COMBINED_LAYER][np.ix_(undefined, undefined)]
        distances = 2 - similarities[np.triu_indices(len(undefined), 1)]
        cluster_count = min(len(undefined) // 2 + 1, _MAX_INITIAL_CLUSTERS)
        labels[undefined] = fcluster(linkage(distances, "average"), cluster_count, "maxclust")
    return Clusters.from_labels(sample, labels)

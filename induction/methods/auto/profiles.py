"""Precise profiles: the words that distinguish each candidate."""

import numpy as np

from induction.features.mutual_information import PROFILE_SIZE
from induction.index.windows import get_window_words
from induction.methods.auto.clusters import Clusters
from induction.methods.auto.feature_views import NEAR_WINDOW, FeatureViewBuilder
from induction.workspace import Workspace


def build_precise_profiles(
    workspace: Workspace, view_builder: FeatureViewBuilder, clusters: Clusters, cluster_indices: np.ndarray
) -> list[tuple[str, ...]]:
    """Rank nearby words by idf times their frequency in the cluster minus their frequency outside it.

    A word must be shareable, and must occur in two passages if the cluster has more than four.
    """
    passages = clusters.sample.passages
    word_ids = get_window_words(workspace.index, passages.occurrences, NEAR_WINDOW)
    word_ids[~workspace.is_profile_word[word_ids] | view_builder.word_space.is_number[word_ids]] = -1
    tfidf = view_builder.compute_tfidf(
        word_ids.ravel(), passages.passage_indices.repeat(2 * NEAR_WINDOW), len(passages)
    )
    vocabulary, columns = np.unique(tfidf.indices, return_inverse=True)
    labels = np.repeat(clusters.labels, np.diff(tfidf.indptr))
    total_counts = np.bincount(columns)
    profiles = []
    for cluster in cluster_indices:
        counts = np.bincount(columns[labels == cluster], minlength=len(vocabulary))
        size = clusters.sizes[cluster]
        other_frequency = (total_counts - counts) / (len(passages) - size + 1)
        is_recurring = counts >= (2 if size > 4 else 1)
        scores = (counts / size - other_frequency) * view_builder.word_space.idf[vocabulary] * is_recurring
        top_indices = np.argsort(-scores, kind="stable")[:PROFILE_SIZE]
        profiles.append(tuple(workspace.index.words.take(vocabulary[top_indices[scores[top_indices] > 0]])))
    return profiles

"""Scores pairs of clusters and merges those that have the same sense."""

from dataclasses import dataclass

import numpy as np

from induction.expansion.name_overlap import MIN_NAME_OVERLAP
from induction.methods.auto.clusters import Clusters
from induction.methods.auto.sample import COMBINED_LAYER, RIDGE_LAYER
from induction.methods.auto.weights import Network, compute_signed_sqrt

_TOP_K = 4  # nearest larger clusters scored per cluster
# Prior mean cosine within a cluster, and its pseudo-count: one or two passages give no reliable estimate.
_PRIOR_COHESION, _PRIOR_PAIR_COUNT = 0.3, 2
_RARE_THRESHOLD, _FINAL_THRESHOLD, _MIXING_THRESHOLD = 0.72, 0.7, 0.6
_DOMINANT_FRACTION, _MAX_SMALL_SIZE = 0.85, 15
_SYNONYM_PROBABILITY = 0.85  # minimum merge probability for definitions with nearly the same words


@dataclass(frozen=True)
class MergePairs:
    smaller: np.ndarray
    larger: np.ndarray
    features: np.ndarray
    cannot_link: np.ndarray  # the clusters have unrelated definitions
    is_synonym: np.ndarray  # their definitions have nearly the same words


def build_merge_pairs(clusters: Clusters) -> MergePairs:
    """Pair each cluster with its most similar larger clusters, and compute the features of each pair."""
    sizes, passage_count = clusters.sizes, len(clusters.labels)
    pair_counts = sizes * (sizes - 1)
    cohesion = clusters.within_sums[:, COMBINED_LAYER] / np.maximum(pair_counts, 1)
    combined_sums = clusters.similarity_sums[:, COMBINED_LAYER]
    # Estimate the cosine of the true centroids from mean pairwise cosines, which have no size bias.
    norms = sizes * np.sqrt(
        np.abs(clusters.within_sums[:, COMBINED_LAYER] + _PRIOR_COHESION * _PRIOR_PAIR_COUNT)
        / (pair_counts + _PRIOR_PAIR_COUNT)
    )
    similarity = combined_sums / np.outer(norms, norms)
    np.fill_diagonal(similarity, -1)
    rank = np.argsort(np.argsort(sizes, kind="stable"))
    smaller, larger = select_top_k_per_row(np.where(rank[:, None] < rank, similarity, -np.inf), _TOP_K)

    max_similarity = similarity.max(axis=1)
    external_sums = clusters.similarity_sums.sum(axis=2) - clusters.within_sums
    external_means = external_sums / (sizes * np.maximum(passage_count - sizes, 1))[:, None]
    form_probabilities = clusters.long_form_probabilities
    cluster_features = np.column_stack(
        [
            compute_signed_sqrt(cohesion),
            compute_signed_sqrt(np.delete(external_means, RIDGE_LAYER, axis=1)),
            clusters.within_sums[:, RIDGE_LAYER] / sizes,
            max_similarity,
            np.log(sizes),
            sizes == 1,
            np.sqrt(sizes / passage_count),
            form_probabilities.max(axis=1, initial=0),
            np.sqrt(clusters.definition_counts / sizes),
        ]
    )
    between_means = clusters.similarity_sums[smaller, :, larger] / (sizes[smaller] * sizes[larger])[:, None]
    smaller_form, larger_form = clusters.defined_long_forms[smaller], clusters.defined_long_forms[larger]
    both_defined, overlap = (smaller_form >= 0) & (larger_form >= 0), np.zeros(len(smaller))
    form_pairs = smaller_form[both_defined].tolist(), larger_form[both_defined].tolist()
    overlap[both_defined] = list(map(clusters.sample.compute_long_form_overlap, *form_pairs))
    features = np.column_stack(
        [
            similarity[smaller, larger],
            compute_signed_sqrt(np.delete(between_means, RIDGE_LAYER, axis=1)),
            compute_signed_sqrt(clusters.similarity_sums[smaller, RIDGE_LAYER, larger] / sizes[larger]),
            compute_signed_sqrt(clusters.similarity_sums[larger, RIDGE_LAYER, smaller] / sizes[smaller]),
            np.sqrt((form_probabilities[smaller] * form_probabilities[larger]).sum(axis=1)),
            np.sqrt(form_probabilities[smaller] * form_probabilities[larger]).sum(axis=1),
            both_defined,
            overlap,
            cluster_features[smaller],
            cluster_features[larger],
            np.full(len(smaller), clusters.sample.is_abbreviation),
        ]
    )
    is_reliable = _has_reliable_definition(clusters)
    both_defined = is_reliable[smaller] & is_reliable[larger]
    cannot_link, is_synonym = both_defined & (overlap < MIN_NAME_OVERLAP), both_defined & (overlap == 1)
    return MergePairs(smaller, larger, features.astype(np.float32), cannot_link, is_synonym)


def _has_reliable_definition(clusters: Clusters) -> np.ndarray:
    """Return a mask that excludes large clusters with a single definition, which may be an outlier."""
    return (clusters.definition_counts > 1) | (clusters.definition_counts * 4 >= clusters.sizes)


def select_top_k_per_row(scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the row and column indices of up to `k` highest finite `scores` in each row."""
    k = min(k, scores.shape[1])
    columns = np.argpartition(-scores, k - 1, axis=1)[:, :k].ravel()
    rows = np.repeat(np.arange(len(scores)), k)
    is_finite = np.isfinite(scores[rows, columns])
    return rows[is_finite], columns[is_finite]


def predict_merge_probabilities(pairs: MergePairs, network: Network) -> np.ndarray:
    return np.maximum(network(pairs.features) * ~pairs.cannot_link, pairs.is_synonym * _SYNONYM_PROBABILITY)


def merge_clusters(clusters: Clusters, network: Network, threshold: float) -> Clusters:
    """Merge each cluster into its best larger partner above `threshold`, unless the partner moves too."""
    pairs = build_merge_pairs(clusters)
    merge_probability = predict_merge_probabilities(pairs, network)
    thresholds = np.maximum(threshold, _get_merge_thresholds(clusters, pairs))
    accepted = np.flatnonzero(merge_probability > thresholds)
    if not len(accepted):
        return clusters
    accepted = accepted[np.argsort(-merge_probability[accepted], kind="stable")]
    targets, is_defined = np.arange(len(clusters)), clusters.defined_long_forms >= 0
    fixed_sources, blocked_targets = set(), set()
    for smaller, larger in zip(pairs.smaller[accepted].tolist(), pairs.larger[accepted].tolist(), strict=True):
        if smaller not in fixed_sources and larger not in blocked_targets:
            targets[smaller] = larger
            fixed_sources.add(larger)
            # A cluster that gains a definition must be rescored, or it could gain a conflicting one.
            blocked_targets |= {smaller, larger} if is_defined[smaller] and not is_defined[larger] else {smaller}
        fixed_sources.add(smaller)
    return clusters.merge_into(targets)


def _get_merge_thresholds(clusters: Clusters, pairs: MergePairs) -> np.ndarray:
    """Return higher thresholds for the merges in which an error loses a sense.

    These absorb a rare cluster, leave a single sense, dilute a very small cluster, or may mix two senses of
    an abbreviation, which are unrelated, unlike the senses of a word.
    """
    smaller_size, larger_size = clusters.sizes[pairs.smaller], clusters.sizes[pairs.larger]
    passage_count = len(clusters.labels)
    is_rare = (smaller_size > 1) & clusters.is_rare[pairs.smaller] & (larger_size > 3 * smaller_size)
    is_dominant = smaller_size + larger_size > _DOMINANT_FRACTION * passage_count
    is_final = is_dominant & (smaller_size > (1 - _DOMINANT_FRACTION) * passage_count)
    is_mixing = (larger_size <= _MAX_SMALL_SIZE) | ((smaller_size > 1) & clusters.sample.is_abbreviation)
    return np.select([is_rare, is_final, is_mixing], [_RARE_THRESHOLD, _FINAL_THRESHOLD, _MIXING_THRESHOLD])

"""Probability that a passage belongs to each cluster."""

from dataclasses import dataclass

import numpy as np

from induction.methods.auto.clusters import Clusters
from induction.methods.auto.long_forms import compute_softmax_with_null
from induction.methods.auto.merging import select_top_k_per_row
from induction.methods.auto.sample import COMBINED_LAYER, RIDGE_LAYER
from induction.methods.auto.weights import Network, compute_signed_sqrt

_TOP_K = 4  # nearest clusters scored per passage
_OUTLIER_THRESHOLD = 0.6
_MAX_OUTLIER_COUNT = 3


@dataclass(frozen=True)
class MembershipPairs:
    passage_indices: np.ndarray
    cluster_indices: np.ndarray
    features: np.ndarray
    shape: tuple[int, int]

    def predict_probabilities(self, network: Network) -> np.ndarray:
        """Return shape (passages, clusters), with 0 for pairs that were not scored."""
        probabilities = np.zeros(self.shape, np.float32)
        probabilities[self.passage_indices, self.cluster_indices] = network(self.features)
        return probabilities


def build_membership_pairs(
    clusters: Clusters, subset: np.ndarray, sums: np.ndarray, is_member: np.ndarray, logits: np.ndarray
) -> MembershipPairs:
    """Build features for each passage and its nearest clusters in `subset`, leaving the passage out.

    `sums` (passages, layers, subset) holds similarities summed over a cluster's other passages.
    `is_member` has shape (passages, subset).
    """
    other_counts = clusters.sizes[subset] - is_member
    squared_norms = clusters.within_sums[subset].T + (other_counts[:, None] - 2 * sums * is_member[:, None])
    cosines = sums / np.sqrt(np.abs(squared_norms) + 1e-3 * other_counts[:, None] ** 2 + 1e-6)
    cosines[:, RIDGE_LAYER] = sums[:, RIDGE_LAYER]
    rows, columns = select_top_k_per_row(np.where(other_counts > 0, cosines[:, COMBINED_LAYER], -np.inf), _TOP_K)

    pair_cosines, count = cosines[rows, :, columns], other_counts[rows, columns]
    top_cosines = np.zeros((len(sums), _TOP_K, sums.shape[1]), np.float32)
    top_cosines[rows, np.arange(len(rows)) - rows.searchsorted(rows)] = pair_cosines
    top_cosines.sort(axis=1)
    best, second_best = top_cosines[rows, -1], top_cosines[rows, -2]
    features = np.column_stack(
        [
            pair_cosines[:, [COMBINED_LAYER, RIDGE_LAYER]],
            compute_signed_sqrt(pair_cosines[:, :RIDGE_LAYER]),
            pair_cosines - np.where(pair_cosines >= best, second_best, best),
            compute_signed_sqrt(sums[rows, COMBINED_LAYER, columns] / count),
            compute_signed_sqrt(
                (squared_norms[rows, COMBINED_LAYER, columns] - count) / np.maximum(count * (count - 1), 1)
            ),
            np.log(count),
            np.sqrt(count / len(clusters.labels)),
            count == 1,
            clusters.defined_long_forms[subset][columns] >= 0,
            clusters.long_form_probabilities.max(axis=1, initial=0)[subset][columns],
            compute_softmax_with_null(logits).max(axis=1, initial=0)[rows],
            np.full(len(rows), clusters.sample.is_abbreviation),
        ]
    )
    return MembershipPairs(rows, columns, features.astype(np.float32), (len(sums), len(subset)))


def build_sample_membership_pairs(clusters: Clusters) -> MembershipPairs:
    indices = np.arange(len(clusters))
    is_member, logits = clusters.labels[:, None] == indices, clusters.sample.long_form_logits
    return build_membership_pairs(clusters, indices, clusters.passage_sums, is_member, logits)


def detach_outlier_definitions(clusters: Clusters, network: Network) -> Clusters:
    """Move conflicting or isolated low-probability definitions out, so they cannot misname a cluster."""
    labels, forms, rows = clusters.labels, clusters.sample.defined_long_forms, np.arange(len(clusters.labels))
    probabilities = build_sample_membership_pairs(clusters).predict_probabilities(network)
    form_counts = np.bincount(forms + 1)[forms + 1]
    mean_membership = np.bincount(forms + 1, probabilities[rows, labels])[forms + 1] / form_counts
    is_isolated = clusters.sizes[labels] > _MAX_OUTLIER_COUNT * form_counts
    is_outlier = (mean_membership < _OUTLIER_THRESHOLD) & (form_counts <= _MAX_OUTLIER_COUNT) & is_isolated
    is_detached = (forms >= 0) & (is_outlier | clusters.find_conflicting_passages())
    return Clusters.from_labels(clusters.sample, np.where(is_detached, -1 - forms, labels))

"""Assigns each occurrence a candidate and a probability, in batches."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from induction.index import Occurrences
from induction.index.windows import get_window_words
from induction.methods.auto.clusters import Clusters
from induction.methods.auto.feature_views import (
    NEAR_WINDOW,
    FeatureViewBuilder,
    FeatureViews,
    WeightedRowSums,
    compute_row_dot_products,
)
from induction.methods.auto.long_forms import build_long_form_view
from induction.methods.auto.membership import build_membership_pairs
from induction.methods.auto.passages import Passages, group_into_passages
from induction.methods.auto.sample import COMBINED_LAYER, RIDGE_LAYER, VIEW_WEIGHT_VECTOR, VIEW_WEIGHTS
from induction.methods.auto.weights import Weights

_BATCH_SIZE = 4000  # occurrences
_MIN_SCORE = 0.25  # below this, an occurrence is unassigned


@dataclass(frozen=True)
class OccurrenceEvidence:
    """Inputs of the occurrence network. Each array has shape (occurrences, candidates)."""

    passage_probability: np.ndarray  # from all occurrences in the passage
    local_probability: np.ndarray  # from the occurrence's own context
    is_member: np.ndarray  # the passage is in the candidate's cluster
    has_same_definition: np.ndarray  # the document and the cluster define the same long form
    has_other_definition: np.ndarray
    cluster_size: np.ndarray

    def build_features(self) -> np.ndarray:
        columns = [
            self.is_member,
            self.is_member / self.cluster_size,
            self.has_same_definition,
            self.has_other_definition,
            self.cluster_size**-0.5,
        ]
        for probabilities in (self.passage_probability, self.local_probability):
            others = probabilities.sum(axis=1, keepdims=True) - probabilities
            columns += [probabilities, np.sqrt(probabilities), others]
        return np.stack(columns, axis=-1, dtype=np.float32)


@dataclass(frozen=True)
class OccurrenceAssigner:
    view_builder: FeatureViewBuilder
    clusters: Clusters
    candidate_clusters: np.ndarray  # the cluster index of each candidate
    weights: Weights
    _centroids: dict[str, WeightedRowSums] = field(default_factory=dict)

    def assign_occurrences(self, occurrences: Occurrences, defined_forms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each occurrence's candidate index (or -1) and the probability that it is correct."""
        labels, confidences = np.empty(len(occurrences), np.int32), np.empty(len(occurrences), np.float32)
        for batch in iter_batch_slices(len(occurrences)):
            evidence = self.compute_evidence(occurrences[batch], defined_forms[batch])
            probabilities = self.weights.occurrence(evidence.build_features())
            # A definition determines the candidate, and a rare cluster keeps its own passages.
            is_rare_member = evidence.is_member & self.clusters.is_rare[self.candidate_clusters]
            score_offsets = 3 * evidence.has_same_definition - evidence.has_other_definition + is_rare_member
            best = (probabilities + score_offsets).argmax(axis=1)
            rows = np.arange(len(best))
            is_assigned = (probabilities + score_offsets)[rows, best] >= _MIN_SCORE
            labels[batch] = np.where(is_assigned, best, -1)
            unassigned_probability = (1 - probabilities.sum(axis=1)).clip(0)
            confidences[batch] = np.where(is_assigned, probabilities[rows, best], unassigned_probability)
        return labels, confidences

    def compute_evidence(self, occurrences: Occurrences, defined_forms: np.ndarray) -> OccurrenceEvidence:
        index = self.view_builder.index
        passages = group_into_passages(index, occurrences)
        sample_indices, sums, logits = self.compare_passages(passages, defined_forms)
        is_member = self._get_membership_mask(sample_indices)
        passage_probability = self._predict_membership(sums, is_member, logits)[passages.passage_indices]
        local_probability = passage_probability.copy()
        repeated = np.flatnonzero(np.bincount(passages.passage_indices)[passages.passage_indices] > 1)
        if len(repeated):
            subset, rows = occurrences[repeated], passages.passage_indices[repeated]
            near_views = self.view_builder.build_near_views(
                subset, get_window_words(index, subset, NEAR_WINDOW), np.arange(len(subset)), len(subset)
            )
            local_sums = self._update_similarity_sums(near_views, sample_indices[rows], sums[rows])
            local_probability[repeated] = self._predict_membership(local_sums, is_member[rows], logits[rows])
        has_same_definition = self._get_definition_clusters(defined_forms)[:, None] == self.candidate_clusters
        is_defined_cluster = self.clusters.defined_long_forms[self.candidate_clusters] >= 0
        has_other_definition = (defined_forms >= 0)[:, None] & ~has_same_definition & is_defined_cluster
        sizes = np.broadcast_to(self.clusters.sizes[self.candidate_clusters], passage_probability.shape)
        is_member = is_member[passages.passage_indices]
        return OccurrenceEvidence(
            passage_probability, local_probability, is_member, has_same_definition, has_other_definition, sizes
        )

    def compute_best_membership(self, occurrences: Occurrences, defined_forms: np.ndarray) -> np.ndarray:
        """Return for each occurrence its passage's highest membership probability over all candidates."""
        probabilities = []
        for batch in iter_batch_slices(len(occurrences)):
            passages = group_into_passages(self.view_builder.index, occurrences[batch])
            sample_indices, sums, logits = self.compare_passages(passages, defined_forms[batch])
            membership = self._predict_membership(sums, self._get_membership_mask(sample_indices), logits)
            probabilities.append(membership.max(axis=1)[passages.passage_indices])
        return np.concatenate(probabilities)

    def compare_passages(
        self, passages: Passages, defined_forms: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each passage's sample index (or -1), similarity sums per candidate, and long form logits."""
        sample = self.clusters.sample
        sample_starts = sample.passages.start_positions
        sample_indices = sample_starts.searchsorted(passages.start_positions).clip(max=len(sample) - 1)
        is_new = sample_starts[sample_indices] != passages.start_positions
        sums = self.clusters.passage_sums[:, :, self.candidate_clusters][sample_indices]
        logits = sample.long_form_logits[sample_indices]
        sample_indices[is_new] = -1
        if is_new.any():
            new_occurrences = passages.occurrences[is_new[passages.passage_indices]]
            views = self.view_builder.build_views(group_into_passages(self.view_builder.index, new_occurrences))
            new_forms = defined_forms[passages.first_occurrences[is_new]]
            logits[is_new] = sample.long_form_model.compute_logits(views, new_forms)
            views["long form"] = build_long_form_view(logits[is_new])
            sums[is_new] = self._update_similarity_sums(views, sample_indices[is_new], sums[is_new])
            sums[is_new, RIDGE_LAYER] = sum(
                coefficients.compute_dot_products(views[name])
                for name, coefficients in self._ridge_coefficients.items()
            )
        return sample_indices, sums, logits

    def _update_similarity_sums(self, views: FeatureViews, sample_indices: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Write the sums for `views` into `sums`, excluding each passage's similarity to itself."""
        rows, candidates = np.nonzero(self._get_membership_mask(sample_indices))
        for name, view in views.items():
            view_sums = self._get_centroids(name).compute_dot_products(view)
            sample_rows = self.clusters.sample.views[name][sample_indices[rows]]
            view_sums[rows, candidates] -= compute_row_dot_products(view[rows], sample_rows)
            sums[:, list(VIEW_WEIGHTS).index(name)] = view_sums
        sums[:, COMBINED_LAYER] = VIEW_WEIGHT_VECTOR @ sums[:, :RIDGE_LAYER]
        return sums

    def _predict_membership(self, sums: np.ndarray, is_member: np.ndarray, logits: np.ndarray) -> np.ndarray:
        pairs = build_membership_pairs(self.clusters, self.candidate_clusters, sums, is_member, logits)
        return pairs.predict_probabilities(self.weights.belongs)

    def _get_centroids(self, name: str) -> WeightedRowSums:
        """Return the sum of each candidate's passage vectors in the view `name`."""
        if name not in self._centroids:
            self._centroids[name] = WeightedRowSums(self.clusters.sample.views[name], self._membership_matrix)
        return self._centroids[name]

    @cached_property
    def _membership_matrix(self) -> np.ndarray:
        return (self.clusters.labels[:, None] == self.candidate_clusters).astype(np.float32)

    @cached_property
    def _ridge_coefficients(self) -> dict[str, WeightedRowSums]:
        """The ridge regression coefficients of each candidate, by view."""
        sample = self.clusters.sample
        duals = sample.inverse_kernel @ self._membership_matrix
        return {name: WeightedRowSums(sample.views[name], weight * duals) for name, weight in VIEW_WEIGHTS.items()}

    def _get_membership_mask(self, sample_indices: np.ndarray) -> np.ndarray:
        labels = np.append(self.clusters.labels, np.int64(-1))
        return labels[sample_indices][:, None] == self.candidate_clusters

    def _get_definition_clusters(self, defined_forms: np.ndarray) -> np.ndarray:
        sample_forms = self.clusters.sample.defined_long_forms
        cluster_by_form = np.full(max(defined_forms.max(), sample_forms.max()) + 2, -1)
        cluster_by_form[sample_forms] = self.clusters.labels
        cluster_by_form[-1] = -1
        return cluster_by_form[defined_forms]


def iter_batch_slices(count: int) -> Iterator[slice]:
    return (slice(start, start + _BATCH_SIZE) for start in range(0, count, _BATCH_SIZE))

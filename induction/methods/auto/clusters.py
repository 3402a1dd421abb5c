"""Clusters of passages, stored as similarity sums so that a merge needs no passage-level computation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from induction.expansion.name_overlap import MIN_NAME_OVERLAP
from induction.methods.auto.long_forms import compute_softmax_with_null
from induction.methods.auto.sample import PassageSample

_MAX_RARE_SIZE, _MAX_RARE_FRACTION = 4, 0.05


@dataclass(frozen=True)
class Clusters:
    labels: np.ndarray  # (passages,)
    similarity_sums: np.ndarray  # (clusters, layers, clusters): summed over pairs of distinct passages
    sample: PassageSample

    @classmethod
    def from_labels(cls, sample: PassageSample, labels: np.ndarray) -> "Clusters":
        labels = np.unique(labels, return_inverse=True)[1]
        return cls(labels, sum_by_cluster(sum_by_cluster(sample.similarities, labels), labels), sample)

    def merge_into(self, targets: np.ndarray) -> "Clusters":
        targets = np.unique(targets, return_inverse=True)[1]
        sums = sum_by_cluster(sum_by_cluster(self.similarity_sums, targets), targets)
        return Clusters(targets[self.labels], sums, self.sample)

    def __len__(self) -> int:
        return len(self.similarity_sums)

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels).astype(np.float32)

    @cached_property
    def is_rare(self) -> np.ndarray:
        """Whether each cluster is small enough to be a rare sense."""
        return self.sizes <= max(_MAX_RARE_SIZE, _MAX_RARE_FRACTION * len(self.labels))

    @cached_property
    def within_sums(self) -> np.ndarray:
        """Shape (clusters, layers): the similarity sums within each cluster."""
        indices = np.arange(len(self))
        return self.similarity_sums[indices, :, indices]

    @cached_property
    def passage_sums(self) -> np.ndarray:
        """Shape (passages, layers, clusters): summed similarities to each cluster's other passages."""
        return sum_by_cluster(self.sample.similarities, self.labels)

    @cached_property
    def defined_long_forms(self) -> np.ndarray:
        """The most frequently defined long form of each cluster, or -1."""
        is_defined = self.sample.defined_long_forms >= 0
        forms, columns = np.unique(self.sample.defined_long_forms[is_defined], return_inverse=True)
        counts = np.zeros((len(self), len(forms) + 1))
        np.add.at(counts, (self.labels[is_defined], columns + 1), 1)
        return np.append(np.int64(-1), forms)[counts.argmax(axis=1)]

    def find_conflicting_passages(self) -> np.ndarray:
        """Return a mask of the passages whose definition is unrelated to their cluster's."""
        passage_forms, cluster_forms = self.sample.defined_long_forms, self.defined_long_forms[self.labels]
        conflicts = (passage_forms >= 0) & (passage_forms != cluster_forms)
        form_pairs = passage_forms[conflicts].tolist(), cluster_forms[conflicts].tolist()
        overlaps = list(map(self.sample.compute_long_form_overlap, *form_pairs))
        conflicts[conflicts] = np.less(overlaps, MIN_NAME_OVERLAP)
        return conflicts

    @cached_property
    def definition_counts(self) -> np.ndarray:
        """The number of passages with a definition in each cluster."""
        return np.bincount(self.labels, self.sample.defined_long_forms >= 0)

    @cached_property
    def long_form_probabilities(self) -> np.ndarray:
        """Shape (clusters, long forms). The softmax temperature decreases with cluster size."""
        sizes = self.sizes[:, None]
        mean_logits = build_membership_matrix(self.labels) @ self.sample.long_form_logits / sizes
        # The temperature affects only the ratios between long forms, not their total probability.
        inverse_temperature = 1.6 - 0.6 * sizes**-0.5
        odds = np.exp((mean_logits - mean_logits.max(axis=1, keepdims=True, initial=-30)) * inverse_temperature)
        total_probability = compute_softmax_with_null(mean_logits).sum(axis=1, keepdims=True)
        return odds / (odds.sum(axis=1, keepdims=True) + 1e-9) * total_probability


def build_membership_matrix(labels: np.ndarray) -> sparse.csr_matrix:
    """Return the one-hot matrix of `labels`, with shape (clusters, items)."""
    bounds = np.append(0, np.cumsum(np.bincount(labels)))
    ones, columns = np.ones(len(labels), np.float32), np.argsort(labels, kind="stable")
    return sparse.csr_matrix((ones, columns, bounds), (len(bounds) - 1, len(labels)))


def sum_by_cluster(tensor: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Sum the first axis of `tensor` by `labels`, then swap it with the last axis."""
    sums = build_membership_matrix(labels) @ tensor.reshape(len(tensor), -1)
    return sums.reshape(-1, *tensor.shape[1:]).transpose(2, 1, 0)

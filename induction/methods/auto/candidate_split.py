"""Splits one candidate in two, at a reviewer's request."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

from induction.index import Occurrences
from induction.methods import InductionResult
from induction.methods.auto.assignment import OccurrenceAssigner
from induction.methods.auto.clusters import Clusters
from induction.methods.auto.profiles import build_precise_profiles
from induction.methods.auto.term_inducer import RANDOM_SAMPLE_SIZE, TermInducer
from induction.methods.auto.weights import load_weights
from induction.results import Candidate, InsufficientDataError
from induction.workspace import Workspace


def split_candidate(workspace: Workspace, occurrences: Occurrences) -> InductionResult:
    """Split `occurrences` into two candidates. The larger comes first and gets unassigned occurrences.

    The merge network has already joined these passages, so it is not used. Ward linkage always splits, and
    unlike average linkage it does not just separate an outlier.
    """
    inducer = TermInducer(workspace, occurrences, load_weights())
    selected = inducer.select_random_passages(np.arange(len(occurrences)), RANDOM_SAMPLE_SIZE)
    sample = inducer.build_sample(selected)
    if len(sample) < 2:
        raise InsufficientDataError
    cosines = sample.similarities[:, -1][np.triu_indices(len(sample), 1)]
    labels = cut_tree(linkage(np.sqrt((2 - 2 * cosines).clip(0)), "ward"), 2).ravel()
    clusters = Clusters.from_labels(sample, labels if 2 * labels.sum() <= len(labels) else 1 - labels)
    cluster_indices = np.arange(2)
    assigner = OccurrenceAssigner(inducer.view_builder, clusters, cluster_indices, inducer.weights)
    assignments, probabilities = assigner.assign_occurrences(occurrences, inducer.expansions.defined_long_forms)
    probabilities[assignments < 0], assignments = 0, assignments.clip(0)
    assignments[selected] = clusters.labels[sample.passages.passage_indices]
    profiles = build_precise_profiles(workspace, inducer.view_builder, clusters, cluster_indices)
    return InductionResult([Candidate(0, profile) for profile in profiles], assignments, probabilities)

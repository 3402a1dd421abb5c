"""Two baselines that induce no senses. A method's score is evidence only if it exceeds theirs."""

from induction.features.profile_words import find_nearest_profiles
from induction.features.term_vector import compute_term_vector
from induction.index import Occurrences
from induction.methods import InductionResult
from induction.methods.dong_wang.profile_assignment import (
    assign_contexts_to_profiles,
    get_context_rows,
    get_sense_count,
)
from induction.workspace import Workspace


def induce_random_centroids(workspace: Workspace, occurrences: Occurrences) -> InductionResult:
    """Return k random directions, each profiled by its nearest words like a real centroid."""
    shape = get_sense_count(workspace), workspace.vector_matrix.shape[1]
    centroids = workspace.create_rng(occurrences.term).standard_normal(shape)
    profiles = find_nearest_profiles(workspace, occurrences.term, centroids)
    return assign_contexts_to_profiles(workspace, get_context_rows(workspace, occurrences), profiles)


def induce_target_vector(workspace: Workspace, occurrences: Occurrences) -> InductionResult:
    """Return one sense, whose centroid is the term's vector."""
    profiles = find_nearest_profiles(workspace, occurrences.term, compute_term_vector(workspace, occurrences)[None])
    return assign_contexts_to_profiles(workspace, get_context_rows(workspace, occurrences), profiles)

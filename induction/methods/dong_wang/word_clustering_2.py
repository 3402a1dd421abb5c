"""Word clustering II: k-means on the term's N nearest neighbours in the vector space (Dong and Wang, 2.2)."""

import numpy as np

from induction.features.profile_words import find_nearest_profiles, get_profile_row_mask, select_top_rows
from induction.features.term_vector import compute_term_vector
from induction.index import Occurrences
from induction.methods import InductionResult
from induction.methods.dong_wang.k_means import fit_k_means
from induction.methods.dong_wang.profile_assignment import (
    assign_contexts_to_profiles,
    get_context_rows,
    get_sense_count,
)
from induction.workspace import Workspace


def induce_senses(workspace: Workspace, occurrences: Occurrences) -> InductionResult:
    term, vectors = occurrences.term, workspace.vector_matrix
    cosines = vectors @ compute_term_vector(workspace, occurrences)
    allowed_rows = np.flatnonzero(get_profile_row_mask(workspace, term))
    neighbours = select_top_rows(cosines, allowed_rows, workspace.settings.neighbours)
    centroids = fit_k_means(vectors[neighbours], get_sense_count(workspace), workspace.create_rng(term))
    profiles = find_nearest_profiles(workspace, term, centroids)
    return assign_contexts_to_profiles(workspace, get_context_rows(workspace, occurrences), profiles)

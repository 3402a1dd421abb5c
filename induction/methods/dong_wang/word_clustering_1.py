"""Word clustering I: k-means on the vectors of the words in a term's windows (Dong and Wang, 2.2)."""

import numpy as np

from induction.features.profile_words import find_nearest_profiles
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
    term, contexts = occurrences.term, get_context_rows(workspace, occurrences)
    # Weight words by frequency: the windows of a frequent term cover nearly the whole vocabulary.
    rows, counts = np.unique(contexts[contexts >= 0], return_counts=True)
    centroids = fit_k_means(
        workspace.vector_matrix[rows], get_sense_count(workspace), workspace.create_rng(term), counts
    )
    return assign_contexts_to_profiles(workspace, contexts, find_nearest_profiles(workspace, term, centroids))

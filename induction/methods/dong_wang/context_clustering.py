"""Context clustering: k-means on the tf-idf vectors of a term's windows (Dong and Wang, 2.2)."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer

from induction.features.mutual_information import PROFILE_SIZE
from induction.features.profile_words import get_profile_row_mask, select_top_rows
from induction.index import Occurrences
from induction.methods import InductionResult
from induction.methods.dong_wang.k_means import fit_k_means
from induction.methods.dong_wang.profile_assignment import (
    assign_contexts_to_profiles,
    get_context_rows,
    get_sense_count,
)
from induction.results import InsufficientDataError
from induction.workspace import Workspace

# More contexts do not change the centroids. All contexts are still assigned.
_MAX_SAMPLE_SIZE = 30_000


def induce_senses(workspace: Workspace, occurrences: Occurrences) -> InductionResult:
    rng = workspace.create_rng(occurrences.term)
    contexts = get_context_rows(workspace, occurrences)
    sample = contexts[rng.permutation(len(contexts))[:_MAX_SAMPLE_SIZE]]
    rows, counts = _count_words(sample[(sample >= 0).any(axis=1)])
    if not len(rows):
        raise InsufficientDataError
    centroids = fit_k_means(TfidfTransformer().fit_transform(counts), get_sense_count(workspace), rng)
    allowed_mask = get_profile_row_mask(workspace, occurrences.term)[rows]
    profiles = [
        rows[select_top_rows(weights, np.flatnonzero(allowed_mask & (weights > 0)), PROFILE_SIZE)]
        for weights in centroids
    ]
    return assign_contexts_to_profiles(workspace, contexts, profiles)


def _count_words(contexts: np.ndarray) -> tuple[np.ndarray, csr_matrix]:
    """Return the distinct vector rows in `contexts` and a count matrix of shape (contexts, rows)."""
    context_indices, window_indices = np.nonzero(contexts >= 0)
    rows, columns = np.unique(contexts[context_indices, window_indices], return_inverse=True)
    ones = np.ones(len(context_indices), dtype=np.float32)
    return rows, csr_matrix((ones, (context_indices, columns)), shape=(len(contexts), len(rows)))

"""Sparse coding: a term's senses are the k atoms that encode its vector (Dong and Wang, 2.2)."""

import numpy as np

from induction.features.profile_words import find_nearest_profiles
from induction.features.term_vector import compute_term_vector
from induction.index import Occurrences
from induction.methods import InductionResult
from induction.methods.dong_wang.k_svd import learn_dictionary, prune_most_used_atoms
from induction.methods.dong_wang.omp import encode_vectors
from induction.methods.dong_wang.profile_assignment import (
    assign_contexts_to_profiles,
    get_context_rows,
    get_sense_count,
)
from induction.results import InsufficientDataError
from induction.workspace import Workspace
from sensewright.errors import UserError
from sensewright.progress import ProgressCallback, ignore_progress

# The vectors of rarer words are mostly noise, and slow down training.
_MAX_TRAINING_WORDS = 50_000
# Time is quadratic in k, and above half the dimensions a code is no longer sparse.
_MAX_K = 50


def build_shared_data(workspace: Workspace, progress: ProgressCallback) -> None:
    _get_dictionary(workspace, progress)


def induce_senses(workspace: Workspace, occurrences: Occurrences) -> InductionResult:
    dictionary = _get_dictionary(workspace)
    if not len(dictionary):
        raise InsufficientDataError
    codes = encode_vectors(compute_term_vector(workspace, occurrences)[None], dictionary, get_sense_count(workspace))
    atoms, weights = codes.atoms[0], codes.weights[0]
    # An atom's sign is arbitrary, so orient it by the sign of its coefficient.
    centroids = (dictionary[atoms] * np.sign(weights)[:, None])[weights != 0]
    profiles = find_nearest_profiles(workspace, occurrences.term, centroids)
    return assign_contexts_to_profiles(workspace, get_context_rows(workspace, occurrences), profiles)


def _get_dictionary(workspace: Workspace, progress: ProgressCallback = ignore_progress) -> np.ndarray:
    settings, k = workspace.settings, get_sense_count(workspace)
    if k > _MAX_K:
        raise UserError(f"'k' ({k}) must be {_MAX_K} or less for the sparse-coding method.")

    def build_arrays() -> dict[str, np.ndarray]:
        vectors = np.asarray(workspace.vector_matrix[:_MAX_TRAINING_WORDS])
        if not len(vectors):
            return {"all": vectors, "pruned": vectors}
        dictionary = learn_dictionary(vectors, settings.atoms, k, settings.seed, progress)
        return {"all": dictionary, "pruned": prune_most_used_atoms(dictionary, vectors, k)}

    arrays = workspace.get_or_build_arrays(
        "dictionary", build_arrays, workspace.vectors_key, settings.atoms, k, settings.seed, 1
    )
    return np.asarray(arrays["pruned" if settings.prune_atoms else "all"])

"""Approximate K-SVD: learns a dictionary for sparse coding of word vectors (Arora et al. 2018)."""

import numpy as np

from induction.methods.dong_wang.omp import SparseCodes, encode_vectors
from sensewright.progress import ProgressCallback, ignore_progress

ITERATIONS = 25
# With fewer words per atom, atoms copy single words and a term is encoded by its own vector.
_MIN_WORDS_PER_ATOM = 10
_PRUNED_FRACTION = 0.1


def learn_dictionary(
    vectors: np.ndarray, max_atoms: int, k: int, seed: int, progress: ProgressCallback = ignore_progress
) -> np.ndarray:
    """Return at most `max_atoms` unit rows, learnt from float32 unit `vectors` (words, d) at sparsity `k`."""
    atom_count = min(max_atoms, len(vectors), max(k, len(vectors) // _MIN_WORDS_PER_ATOM))
    dictionary = vectors[np.random.default_rng(seed).choice(len(vectors), atom_count, replace=False)]
    for iteration in range(ITERATIONS):
        progress("Learning the sparse dictionary", iteration, ITERATIONS)
        update_atoms(dictionary, encode_vectors(vectors, dictionary, k), vectors)
    return dictionary


def update_atoms(dictionary: np.ndarray, codes: SparseCodes, vectors: np.ndarray) -> None:
    """Update each atom of `dictionary` and the residual of `codes` in place, by one power iteration."""
    words, slots = np.nonzero(codes.weights)
    atom_indices = codes.atoms[words, slots]
    order = np.argsort(atom_indices, kind="stable")
    bounds = np.searchsorted(atom_indices[order], np.arange(len(dictionary) + 1))
    words, weights = words[order], codes.weights[words, slots][order]
    residual = codes.residual

    for atom in np.flatnonzero(np.diff(bounds)):
        rows, coefficients = words[bounds[atom] : bounds[atom + 1]], weights[bounds[atom] : bounds[atom + 1]]
        error = residual[rows] + coefficients[:, None] * dictionary[atom]
        direction = coefficients @ error
        dictionary[atom] = direction / np.sqrt(direction @ direction)
        residual[rows] = error - (error @ dictionary[atom])[:, None] * dictionary[atom]

    unused_atoms = np.flatnonzero(np.diff(bounds) == 0)
    if len(unused_atoms):
        by_residual = np.argsort(-np.einsum("wd,wd->w", residual, residual), kind="stable")
        dictionary[unused_atoms] = vectors[by_residual[: len(unused_atoms)]]


def prune_most_used_atoms(dictionary: np.ndarray, vectors: np.ndarray, k: int) -> np.ndarray:
    """Return `dictionary` without its most used atoms, which tend to encode syntax or noise."""
    codes = encode_vectors(vectors, dictionary, k)
    usage_counts = np.bincount(codes.atoms[codes.weights != 0], minlength=len(dictionary))
    retained_count = len(dictionary) - int(_PRUNED_FRACTION * len(dictionary))
    return dictionary[np.sort(np.argsort(usage_counts, kind="stable")[:retained_count])]

"""Randomized SVD (Halko, Martinsson and Tropp 2011) of a sparse matrix stored as blocks of rows.

Blocks are multiplied in threads and summed in a fixed order, so the result is independent of the core count.
"""

from functools import partial

import numpy as np
from scipy import sparse

from induction.parallel.threads import map_in_threads
from sensewright.progress import ProgressCallback

OVERSAMPLING = 28
POWER_STEPS = 2
_STAGE = "Making word vectors"
_MIN_RELATIVE_EIGENVALUE = 1e-10


def compute_left_singular_vectors(
    blocks: list[sparse.csr_matrix], dimensions: int, seed: int, progress: ProgressCallback
) -> np.ndarray:
    """Return U * sqrt(S), with shape (rows, dimensions). Columns beyond the matrix rank are zero."""
    shape = (blocks[0].shape[1], dimensions + OVERSAMPLING)
    basis = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for step in range(POWER_STEPS):
        total = np.zeros_like(basis)
        for block_number, product in enumerate(map_in_threads(partial(_multiply_by_gram_matrix, basis), blocks)):
            progress(_STAGE, step * len(blocks) + block_number, (POWER_STEPS + 1) * len(blocks))
            total += product
        right_vectors, singular_values = _compute_svd_from_gram(total.astype(np.float64))
        basis = total @ (right_vectors / singular_values).astype(np.float32)
    projected = np.vstack(list(map_in_threads(lambda block: block @ basis, blocks)))
    progress(_STAGE, 1, 1)
    right_vectors, singular_values = _compute_svd_from_gram(projected)
    vectors = projected @ (right_vectors / np.sqrt(singular_values))[:, :dimensions].astype(np.float32)
    return np.pad(vectors, ((0, 0), (0, dimensions - vectors.shape[1])))


def _multiply_by_gram_matrix(basis: np.ndarray, block: sparse.csr_matrix) -> np.ndarray:
    return block.T @ (block @ basis)


def _compute_svd_from_gram(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the right singular vectors and singular values of a tall `matrix`, largest first."""
    eigenvalues, right_vectors = np.linalg.eigh((matrix.T @ matrix).astype(np.float64))
    order = np.flatnonzero(eigenvalues > _MIN_RELATIVE_EIGENVALUE * eigenvalues.max(initial=0))[::-1]
    return right_vectors[:, order], np.sqrt(eigenvalues[order])

"""Batch orthogonal matching pursuit (Rubinstein, Zibulevsky and Elad), vectorized over blocks of words.

Only the first step multiplies by the dictionary. Later steps combine a few rows of its Gram matrix.
Blocks are independent, so the result does not depend on the number of cores.
"""

from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from induction.parallel.threads import map_in_threads

# At this size, a block's correlations with 2,000 atoms fit in the CPU cache.
_BLOCK_SIZE = 192
_BLOCKS_PER_TASK = 16
# An atom closer than this to the span of the selected atoms adds only rounding error.
_MIN_ORTHOGONAL_NORM = 1e-3
_MIN_CORRELATION = 1e-5


@dataclass(frozen=True)
class SparseCodes:
    """`vectors[i]` is the sum over j of `weights[i, j] * dictionary[atoms[i, j]]`, plus `residual[i]`."""

    atoms: np.ndarray  # (words, k)
    weights: np.ndarray  # (words, k); 0 where fewer than k atoms explain a vector
    residual: np.ndarray  # (words, d)


def encode_vectors(vectors: np.ndarray, dictionary: np.ndarray, k: int) -> SparseCodes:
    """Encode `vectors` (words, d) with up to `k` unit rows of `dictionary` (m, d). Both are float32."""
    word_count = len(vectors)
    codes = SparseCodes(np.empty((word_count, k), np.int32), np.empty((word_count, k), np.float32), vectors.copy())
    gram, transposed = dictionary @ dictionary.T, dictionary.T.copy()

    def encode_blocks(first_row: int) -> None:
        buffer = np.empty((k + 1, min(_BLOCK_SIZE, word_count), len(dictionary)), np.float32)
        for start in range(first_row, min(first_row + _BLOCKS_PER_TASK * _BLOCK_SIZE, word_count), _BLOCK_SIZE):
            block = slice(start, start + _BLOCK_SIZE)
            residual = codes.residual[block]
            rows = buffer[:, : len(residual)]
            np.matmul(residual, transposed, out=rows[0])
            codes.atoms[block], codes.weights[block] = _encode_block(residual, dictionary, gram, rows)

    with threadpool_limits(1):
        list(map_in_threads(encode_blocks, range(0, word_count, _BLOCKS_PER_TASK * _BLOCK_SIZE)))
    return codes


def _encode_block(
    residual: np.ndarray, dictionary: np.ndarray, gram: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Reduce a block of vectors to its `residual` in place, and return its atoms and weights.

    `rows` has shape (k + 1, words, m). On entry, `rows[0]` holds the words' correlations with the atoms.
    """
    k, word_count = len(rows) - 1, len(residual)
    atoms = np.empty((word_count, k), np.int32)
    # `rows[1:]` receives the selected atoms' Gram rows, so `mixture @ rows` is the residual's `correlations`.
    mixture = np.zeros((word_count, k + 1), np.float32)
    mixture[:, 0] = 1
    correlations = rows[k]
    # An orthonormal basis of each word's selected atoms, and each basis vector's coefficients on those atoms.
    basis = np.empty((k, *residual.shape), np.float32)
    basis_weights = np.zeros((k, word_count, k), np.float32)

    for step in range(k):
        if step:
            gram.take(atoms[:, step - 1], axis=0, out=rows[step], mode="clip")  # "raise" would copy twice
            np.matmul(mixture[:, None, : step + 1], rows[: step + 1].swapaxes(0, 1), out=correlations[:, None])
        atoms[:, step] = np.abs(correlations if step else rows[0], out=correlations).argmax(axis=1)

        direction = dictionary[atoms[:, step]]
        projections = np.einsum("swd,wd->sw", basis[:step], direction)
        direction -= np.einsum("sw,swd->wd", projections, basis[:step])
        norm = np.sqrt(np.einsum("wd,wd->w", direction, direction))
        gain = np.einsum("wd,wd->w", direction, residual)
        is_accepted = (norm > _MIN_ORTHOGONAL_NORM) & (np.abs(gain) > _MIN_CORRELATION)
        scale = (is_accepted / np.maximum(norm, _MIN_ORTHOGONAL_NORM))[:, None]

        np.multiply(direction, scale, out=basis[step])
        basis_weights[step] = -np.einsum("sw,swk->wk", projections, basis_weights[:step])
        basis_weights[step, :, step] = 1
        basis_weights[step] *= scale
        step_size = gain[:, None] * scale
        residual -= step_size * basis[step]
        mixture[:, 1:] -= step_size * basis_weights[step]
    return atoms, -mixture[:, 1:]

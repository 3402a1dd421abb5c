"""p(y|x): the probability of sense y in context x, from the senses' profile words (Dong and Wang, 2.4)."""

from collections.abc import Sequence

import numpy as np

_BATCH_SIZE = 4096


def compute_relatedness(contexts: np.ndarray, profiles: Sequence[np.ndarray], vectors: np.ndarray) -> np.ndarray:
    """Return r(x, y), shape (n, senses): the sum over profile y of each word's maximum cosine with context x.

    `contexts` (n, window) and `profiles` hold rows of the unit `vectors`. In `contexts`, -1 is padding.
    """
    rows, row_indices = np.unique(contexts, return_inverse=True)
    cosines = vectors[rows] @ vectors[np.concatenate(profiles)].T
    cosines[rows < 0] = -1
    max_cosines = np.full((len(contexts), cosines.shape[1]), -1, dtype=cosines.dtype)
    for column in row_indices.reshape(contexts.shape).T:
        np.maximum(max_cosines, cosines[column], out=max_cosines)
    return np.add.reduceat(max_cosines, np.cumsum([0, *map(len, profiles[:-1])]), axis=1)


def predict_senses(
    contexts: np.ndarray, profiles: Sequence[np.ndarray], vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each context's most probable sense and its p(y|x). An empty context gets -1 and 0."""
    sense_indices, probabilities = np.empty(len(contexts), np.int32), np.empty(len(contexts), np.float32)
    for start in range(0, len(contexts), _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        relatedness = compute_relatedness(contexts[batch], profiles, vectors)
        sense_indices[batch] = relatedness.argmax(axis=1)
        probabilities[batch] = 1 / np.exp(relatedness - relatedness.max(axis=1, keepdims=True)).sum(axis=1)
    is_empty = (contexts < 0).all(axis=1)
    sense_indices[is_empty], probabilities[is_empty] = -1, 0
    return sense_indices, probabilities

"""Aligns word vectors with the vocabulary of a corpus."""

from collections.abc import Sequence

import numpy as np

from induction.index import Index
from induction.vectors.word_vectors import WordVectors
from sensewright.errors import UserError


def restrict_to_corpus(
    index: Index, source_name: str, keys: Sequence[str], rows: np.ndarray, matrix: np.ndarray
) -> WordVectors:
    """Keep the `keys` in `index`, preferring lower-case ones. `keys[i]` has the vector `matrix[rows[i]]`."""
    lower_case_first = np.argsort([key != key.lower() for key in keys], kind="stable")
    words, first_indices = np.unique(index.get_word_ids(list(keys))[lower_case_first], return_index=True)
    vectors = sort_by_frequency(index, words[words >= 0], matrix[rows[lower_case_first[first_indices[words >= 0]]]])
    if not len(vectors):
        raise UserError(f"{source_name} has a vector for no word of this corpus.")
    return vectors


def sort_by_frequency(index: Index, words: np.ndarray, matrix: np.ndarray) -> WordVectors:
    """Return unit vectors for the word ids `words`, most frequent first, without zero or non-finite rows."""
    norms = np.linalg.norm(matrix, axis=1)
    order = np.lexsort((words, -index.word_counts[words].astype(np.int64)))
    order = order[np.isfinite(norms[order]) & (norms[order] > 0)]
    return WordVectors(index.words.take(words[order]), (matrix[order] / norms[order, None]).astype(np.float32))

"""Vectors for terms, including out-of-vocabulary terms.

`yellow fever` has no row, and the row of `ALL` belongs to `all`. Such a term's vector is inferred à la carte
(Khodak et al. 2018): a linear map, fitted on the corpus's words, transforms its mean context vector.
"""

import numpy as np
from scipy.sparse import csr_array

from induction.index import Occurrences
from induction.index.windows import compute_window_positions, get_window_words
from induction.results import InsufficientDataError
from induction.workspace import Workspace

_MIN_TERM_FRACTION = 0.5
_WINDOW = 5
_MAX_TRAINING_WORDS = 5000
_MAX_CONTEXTS_PER_WORD = 100
_MAX_CONTEXTS_PER_TERM = 20_000
_RIDGE_ALPHA = 1e-3


def compute_term_vector(workspace: Workspace, occurrences: Occurrences) -> np.ndarray:
    """Return a unit vector: trained if the term accounts for most uses of its words, else inferred."""
    word_ids, counts = np.unique(workspace.index.get_words_at(occurrences.first), return_counts=True)
    rows = workspace.vector_rows[word_ids]
    is_single_word = (occurrences.stop - occurrences.first == 1).all()
    if is_single_word and counts[rows >= 0].sum() >= _MIN_TERM_FRACTION * workspace.index.word_counts[word_ids].sum():
        vector = counts[rows >= 0] @ workspace.vector_matrix[rows[rows >= 0]]
    else:
        vector = infer_term_vector(workspace, occurrences)
    if not vector.any():
        raise InsufficientDataError
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def infer_term_vector(workspace: Workspace, occurrences: Occurrences) -> np.ndarray:
    sample = occurrences[_get_subsample_slice(len(occurrences), _MAX_CONTEXTS_PER_TERM)]
    word_ids = get_window_words(workspace.index, sample, _WINDOW).ravel()
    mean_context = _compute_mean_contexts(workspace, word_ids, np.zeros(len(word_ids), dtype=np.intp), 1)[0]
    arrays = workspace.get_or_build_arrays(
        "a-la-carte", lambda: _fit_transform_matrix(workspace), workspace.vectors_key, 1
    )
    return np.append(mean_context, mean_context.any()) @ arrays["map"]


def _fit_transform_matrix(workspace: Workspace) -> dict[str, np.ndarray]:
    """Fit a ridge regression, with intercept, from a word's mean context vector to its word vector."""
    rows = np.flatnonzero(workspace.is_content_word[workspace.row_word_ids])[:_MAX_TRAINING_WORDS]
    positions = [workspace.index.find_word_positions(word) for word in workspace.row_word_ids[rows]]
    positions = [
        word_positions[_get_subsample_slice(len(word_positions), _MAX_CONTEXTS_PER_WORD)]
        for word_positions in positions
    ]
    index, first = workspace.index, np.concatenate([np.empty(0, dtype=np.int64), *positions])
    spans = index.get_document_numbers(first), first, first + 1
    word_ids = index.get_words_at(compute_window_positions(index.document_bounds, *spans, (_WINDOW, _WINDOW)))
    group_indices = np.repeat(np.arange(len(rows)), [2 * _WINDOW * len(word_positions) for word_positions in positions])
    means = _compute_mean_contexts(workspace, word_ids.ravel(), group_indices, len(rows))
    contexts = np.column_stack([means, np.ones(len(rows))])
    gram = contexts.T @ contexts + _RIDGE_ALPHA * np.eye(contexts.shape[1])
    return {"map": np.linalg.solve(gram, contexts.T @ workspace.vector_matrix[rows])}


def _compute_mean_contexts(
    workspace: Workspace, word_ids: np.ndarray, group_indices: np.ndarray, group_count: int
) -> np.ndarray:
    """Return the mean vector of each group's content words, with shape (`group_count`, d)."""
    rows = workspace.vector_rows[word_ids]
    content_word_mask = (rows >= 0) & workspace.is_content_word[word_ids]
    ones = np.ones(content_word_mask.sum(), dtype=np.float32)
    shape = group_count, len(workspace.vector_matrix)
    word_counts = csr_array((ones, (group_indices[content_word_mask], rows[content_word_mask])), shape=shape)
    return (word_counts @ workspace.vector_matrix) / np.maximum(word_counts.sum(axis=1), 1)[:, None]


def _get_subsample_slice(size: int, max_count: int) -> slice:
    return slice(None, None, max(1, -(-size // max_count)))

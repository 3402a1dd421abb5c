"""Bag-of-words vectors of context groups, used to compare a candidate with a long form or a known sense."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from induction.features.word_space import get_word_space
from induction.index import Index, Punctuation, split_words
from induction.index.tokens import tokenize_texts
from induction.index.windows import compute_window_positions
from induction.vectors import normalize_rows
from induction.workspace import Workspace
from sensewright.records import LabelledContext
from sensewright.snippets import split_window
from sensewright.terms import Term

PUNCTUATION_SURPRISAL, BIGRAM_SURPRISAL = 3, 4  # punctuation is about as informative as a stop word
_ADJACENT_FEATURE_COUNT, _HASH_MULTIPLIER = 262_139, 1_000_003
_CHARACTERS_PER_WORD = 12  # generous, so that the text read fills the window


@dataclass(frozen=True)
class ContextWindows:
    """Token windows sorted by group. A word id is -1 outside the text, or if the corpus lacks the word."""

    group_indices: np.ndarray  # (contexts,)
    word_ids: np.ndarray  # (contexts, 2, width): left and right side, nearest token first
    marks: np.ndarray  # (contexts, 2): the punctuation on each side of the term


def read_context_windows(
    index: Index, group_indices: np.ndarray, starts: np.ndarray, stops: np.ndarray, width: int
) -> ContextWindows:
    """Read `width` tokens on each side of the token spans from `starts` to `stops`."""
    documents = index.get_document_numbers(starts)
    positions = _compute_side_positions(index.document_bounds, documents, starts, stops, width)
    punctuation = index.get_punctuation_at(np.column_stack([starts, stops]) - 1)
    return ContextWindows(group_indices, index.get_words_at(positions), punctuation)


def tokenize_labelled_contexts(
    index: Index, context_groups: Sequence[Sequence[LabelledContext]], width: int
) -> ContextWindows:
    """Convert labelled contexts into windows of `width` tokens, using the word ids of `index`."""
    char_count = width * _CHARACTERS_PER_WORD
    windows = [
        split_window(context.text, context.start, context.end, char_count, char_count)
        for group in context_groups
        for context in group
    ]
    texts = [f"{left}x{right}" for left, _, right in windows]
    tokens = tokenize_texts(pa.array(texts, pa.string()))
    text_indices = np.arange(len(texts))
    # Offsets restart in each text, so shift each text into a disjoint range.
    offset_stride = 2 * char_count + 2
    token_offsets = tokens.starts + np.repeat(text_indices * offset_stride, np.diff(tokens.document_bounds))
    term_offsets = text_indices * offset_stride + [len(left) for left, _, _ in windows]
    starts = token_offsets.searchsorted(term_offsets, side="right") - 1
    word_ids = np.append(index.get_word_ids(tokens.forms.to_pylist())[tokens.form_ids], np.int64(-1))
    positions = _compute_side_positions(tokens.document_bounds, text_indices, starts, starts + 1, width)
    group_indices = np.repeat(np.arange(len(context_groups)), [len(group) for group in context_groups])
    punctuation = tokens.punctuation[np.column_stack([starts - 1, starts])]
    return ContextWindows(group_indices, word_ids[positions], punctuation)


def _compute_side_positions(
    bounds: np.ndarray, documents: np.ndarray, starts: np.ndarray, stops: np.ndarray, width: int
) -> np.ndarray:
    positions = compute_window_positions(bounds, documents, starts, stops, (width, width), nearest_first=True)
    return positions.reshape(len(starts), 2, width)


class ContextVectorizer:
    """Builds sparse matrices with one L2-normalized row per group and one column per feature."""

    def __init__(self, workspace: Workspace, term: Term) -> None:
        self.workspace, self.term = workspace, term
        # The term's words occur in every context, so they are excluded.
        self.term_word_ids = set(workspace.index.get_word_ids(split_words(" ".join(term.spellings))).tolist())
        self.word_space = get_word_space(workspace)

    def vectorize_words(
        self, group_indices: np.ndarray, word_ids: np.ndarray, weights: np.ndarray, group_count: int
    ) -> sparse.csr_matrix:
        """Return tf-idf rows from three parallel arrays that are sorted by `group_indices`."""
        idf = self.word_space.idf[word_ids]
        content_mask = idf > 0
        for word_id in self.term_word_ids:
            content_mask &= word_ids != word_id
        values, shape = (weights * idf**2)[content_mask], (group_count, len(self.word_space.idf))
        return _build_normalized_matrix(group_indices[content_mask], word_ids[content_mask], values, shape)

    def vectorize_windows(
        self, contexts: ContextWindows, group_count: int, width: int, decay: float = 0.5
    ) -> sparse.csr_matrix:
        """Return tf-idf rows in which a word at distance d <= `width` has weight d ** -`decay`."""
        word_ids = contexts.word_ids[:, :, :width]
        weights = np.tile(np.arange(1, width + 1, dtype=np.float32) ** -decay, 2 * len(word_ids))
        group_indices = np.repeat(contexts.group_indices, 2 * width)
        return self.vectorize_words(group_indices, word_ids.ravel(), weights, group_count)

    def vectorize_adjacent_tokens(self, contexts: ContextWindows, group_count: int) -> sparse.csr_matrix:
        """Return hashed unigrams and bigrams next to the term, including stop words and punctuation."""
        is_punctuation = (contexts.marks != 0) & (contexts.marks != Punctuation.JOINED)
        adjacent = np.where(is_punctuation, -1 - contexts.marks.astype(np.int64), contexts.word_ids[:, :, 0])
        surprisal = np.where(adjacent < 0, PUNCTUATION_SURPRISAL, self.word_space.surprisal[adjacent.clip(-1)])
        bigram_keys = [
            adjacent * _HASH_MULTIPLIER + contexts.word_ids[:, :, 1],
            adjacent[:, :1] * _HASH_MULTIPLIER + adjacent[:, 1:],
        ]
        keys = np.hstack([adjacent, *bigram_keys])
        columns = (keys * 8 + np.arange(keys.shape[1])) % _ADJACENT_FEATURE_COUNT
        weights = np.hstack([surprisal, np.full((len(keys), keys.shape[1] - 2), BIGRAM_SURPRISAL)])
        group_indices = np.repeat(contexts.group_indices, keys.shape[1])
        return _build_normalized_matrix(
            group_indices, columns.ravel(), weights.ravel() ** 2, (group_count, _ADJACENT_FEATURE_COUNT)
        )

    def compute_embeddings(self, matrix: sparse.csr_matrix) -> np.ndarray:
        """Return the L2-normalized weighted mean word vector of each row of `matrix`."""
        vectors = self.word_space.vectors
        rows = self.word_space.vector_rows[matrix.indices] % len(vectors)
        weights = sparse.csr_matrix((matrix.data, rows, matrix.indptr), (matrix.shape[0], len(vectors)))
        return normalize_rows(weights @ vectors)


def compute_cosines(queries: sparse.csr_matrix, targets: sparse.csr_matrix) -> np.ndarray:
    """Return cosines of shape (queries, targets), densifying only the columns that `queries` uses."""
    used_columns, compact_columns = np.unique(queries.indices, return_inverse=True)
    column_map = np.zeros(queries.shape[1], np.int32)
    column_map[used_columns] = np.arange(1, len(used_columns) + 1)
    dense = np.zeros((len(used_columns) + 1, queries.shape[0]), np.float32)
    dense[compact_columns + 1, np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))] = queries.data
    shape = targets.shape[0], len(dense)
    return (sparse.csr_matrix((targets.data, column_map[targets.indices], targets.indptr), shape) @ dense).T


def _build_normalized_matrix(
    group_indices: np.ndarray, columns: np.ndarray, weights: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_matrix:
    """Sum `weights` per cell and take square roots, so that repeated words count sublinearly."""
    row_bounds = group_indices.searchsorted(np.arange(shape[0] + 1))
    matrix = sparse.csr_matrix((weights.astype(np.float32), columns, row_bounds), shape, copy=True)
    matrix.sum_duplicates()
    row_totals = np.bincount(group_indices, weights, shape[0]).astype(np.float32)
    matrix.data = np.sqrt(matrix.data / np.repeat(row_totals, np.diff(matrix.indptr)))
    return matrix

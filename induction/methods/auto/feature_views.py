"""Feature views of passages. Each view is a matrix with one row of norm at most 1 per passage."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from induction.features.context_vectorizer import BIGRAM_SURPRISAL, PUNCTUATION_SURPRISAL
from induction.features.word_space import WordSpace, get_word_space
from induction.index import Index, Occurrences, Punctuation, split_words
from induction.index.lexicon import concatenate_ranges
from induction.index.windows import get_window_words
from induction.methods.auto.passages import Passages
from induction.methods.auto.slots import SlotVectors, get_slot_vectors
from induction.workspace import Workspace
from sensewright.terms import Term

Matrix = Any  # ndarray or csr_matrix
FeatureViews = dict[str, Matrix]

NEAR_WINDOW, WIDE_WINDOW = 10, 30  # words on each side
# Sparse views hash into this many columns, so that their cost does not grow with the vocabulary.
_HASH_SIZE = 1 << 17
_DISTANCES = np.r_[WIDE_WINDOW:0:-1, 1 : WIDE_WINDOW + 1].astype(np.float32)
_NEAR_COLUMNS = slice(WIDE_WINDOW - NEAR_WINDOW, WIDE_WINDOW + NEAR_WINDOW)

_MAX_HEADING_WORDS = 5
_SLOT_SMOOTHING = 5  # the surprisal of a very frequent word
_UNIT_WEIGHT = np.ones(1, np.float32)


@dataclass(frozen=True)
class FeatureViewBuilder:
    """Builds the feature views for one term."""

    index: Index
    word_space: WordSpace
    slot_vectors: SlotVectors
    term_word_ids: np.ndarray
    term_letter_mask: np.ndarray  # (27,): the letters of the term; all False for an ordinary word

    @classmethod
    def from_term(cls, workspace: Workspace, term: Term, is_abbreviation: bool) -> "FeatureViewBuilder":
        index = workspace.index
        word_ids = index.get_word_ids([word for spelling in term.spellings for word in split_words(spelling)])
        letters = [is_abbreviation and letter in term.name.lower() for letter in "abcdefghijklmnopqrstuvwxyz"]
        letter_mask = np.array([*letters, False])
        return cls(index, get_word_space(workspace), get_slot_vectors(workspace), np.unique(word_ids), letter_mask)

    def build_views(self, passages: Passages) -> FeatureViews:
        local_views = self.build_local_views(passages.occurrences, passages.passage_indices, len(passages))
        return local_views | self.build_topic_views(passages)

    def build_local_views(self, occurrences: Occurrences, rows: np.ndarray, row_count: int) -> FeatureViews:
        """Build the window views. `rows` gives the output row that each of `occurrences` is added to."""
        word_ids = get_window_words(self.index, occurrences, WIDE_WINDOW)
        tfidf = self.compute_tfidf(word_ids, rows, row_count, _DISTANCES**-0.5)
        near_views = self.build_near_views(occurrences, word_ids[:, _NEAR_COLUMNS], rows, row_count)
        return near_views | {"window words": hash_features(tfidf), "wide embedding": self.compute_embeddings(tfidf)}

    def build_near_views(
        self, occurrences: Occurrences, word_ids: np.ndarray, rows: np.ndarray, row_count: int
    ) -> FeatureViews:
        """Build the views that vary most within a passage. `word_ids` has `NEAR_WINDOW` ids per side."""
        previous_positions = np.where(word_ids[:, NEAR_WINDOW - 1] < 0, -1, occurrences.first - 1)
        marks = self.index.get_punctuation_at(np.column_stack([previous_positions, occurrences.stop - 1]))
        # Adjacent punctuation replaces the adjacent word, encoded as an id below -1.
        is_punctuation = (marks != 0) & (marks != Punctuation.JOINED)
        adjacent_ids = np.where(
            is_punctuation, -1 - marks.astype(np.int32), word_ids[:, NEAR_WINDOW - 1 : NEAR_WINDOW + 1]
        )
        left, right = (self.compute_tfidf(side.clip(-1), rows, row_count) for side in adjacent_ids.T)
        return {
            "adjacent words": self._build_adjacent_view(
                adjacent_ids, word_ids[:, [NEAR_WINDOW - 2, NEAR_WINDOW + 1]], rows, row_count
            ),
            "near embedding": self.compute_embeddings(
                self.compute_tfidf(word_ids, rows, row_count, 1 / _DISTANCES[_NEAR_COLUMNS])
            ),
            "left embedding": self.compute_embeddings(left),
            "right embedding": self.compute_embeddings(right),
            "slot": self._build_slot_view(adjacent_ids.clip(-1), rows, row_count),
        }

    def build_topic_views(self, passages: Passages) -> FeatureViews:
        positions = concatenate_ranges(passages.start_positions, passages.stop_positions)
        word_ids = self.index.get_words_at(positions)
        rows = np.repeat(np.arange(len(passages)), passages.stop_positions - passages.start_positions)
        tfidf = self.compute_tfidf(word_ids, rows, len(passages))
        # A text on arachidonic acid tends to hold "arachidonate" or "acids", even if it never spells out AA.
        initial_tfidf = tfidf.copy()
        initial_tfidf.data *= self.term_letter_mask[self.word_space.initial_letters[tfidf.indices]]
        initial_tfidf.eliminate_zeros()
        return {
            "passage words": hash_features(tfidf),
            "passage embedding": self.compute_embeddings(tfidf),
            "initial words": hash_features(initial_tfidf),
            "initial embedding": self.compute_embeddings(initial_tfidf),
            "section": self._build_section_view(passages, positions, word_ids),
            "capitals": self._build_case_view(passages),
        }

    def compute_tfidf(
        self, word_ids: np.ndarray, rows: np.ndarray, row_count: int, weights: np.ndarray = _UNIT_WEIGHT
    ) -> Matrix:
        """Return tf-idf by word id. Row i of `word_ids` is added to `rows[i]`, with column `weights`."""
        idf = self.word_space.idf
        content_mask = idf.take(word_ids) > 0
        for word_id in self.term_word_ids:
            content_mask &= word_ids != word_id
        content_indices = np.flatnonzero(content_mask)
        row, column = np.divmod(content_indices, len(weights))
        tfidf = _build_csr_matrix(
            weights.take(column), rows.take(row), word_ids.take(content_indices), (row_count, len(idf))
        )
        tfidf.data = np.log1p(tfidf.data) * idf[tfidf.indices]
        return tfidf

    def compute_embeddings(self, tfidf: sparse.csr_matrix) -> np.ndarray:
        vectors = self.word_space.vectors
        rows = self.word_space.vector_rows[tfidf.indices] % len(vectors)
        weights = sparse.csr_matrix((tfidf.data, rows, tfidf.indptr), (tfidf.shape[0], len(vectors)))
        sums = weights @ vectors
        return sums / np.sqrt(np.einsum("ij,ij->i", sums, sums) + 1e-12)[:, None]

    def _build_adjacent_view(
        self, adjacent_ids: np.ndarray, outer_ids: np.ndarray, rows: np.ndarray, row_count: int
    ) -> Matrix:
        """Hash the two adjacent tokens, including stop words, and the three bigrams that contain them."""
        (left, right), (outer_left, outer_right) = adjacent_ids.T, outer_ids.T
        keys = [_hash_tokens(1, left), _hash_tokens(2, right), _hash_tokens(3, left, right)]
        keys += [_hash_tokens(4, left, outer_left), _hash_tokens(5, right, outer_right)]
        weights = np.full((len(keys), len(rows)), BIGRAM_SURPRISAL, np.float32)
        surprisal = self.word_space.surprisal[adjacent_ids.clip(-1)]
        weights[:2] = np.where(adjacent_ids < 0, PUNCTUATION_SURPRISAL, surprisal).T
        view = _build_csr_matrix(
            weights.ravel() ** 2, np.tile(rows, len(keys)), np.concatenate(keys), (row_count, _HASH_SIZE)
        )
        view.data **= 0.5
        return hash_features(view)

    def _build_slot_view(self, adjacent_ids: np.ndarray, rows: np.ndarray, row_count: int) -> np.ndarray:
        """Sum the slot vectors per row. Uninformative neighbours such as "the" give a smaller norm."""
        columns = np.arange(len(rows))
        aggregation = _build_csr_matrix(np.ones(len(rows), np.float32), rows, columns, (row_count, len(rows)))
        sums = aggregation @ self.slot_vectors.embed_slots(*adjacent_ids.T)
        return sums / np.sqrt(np.einsum("ij,ij->i", sums, sums) + _SLOT_SMOOTHING**2)[:, None]

    def _build_case_view(self, passages: Passages) -> np.ndarray:
        """Encode the fraction of uppercase occurrences: for a case-insensitive term, ICE is rarely ice."""
        is_uppercase = self.word_space.is_uppercase[self.index.get_forms_at(passages.occurrences.first)]
        fractions = np.bincount(passages.passage_indices, is_uppercase) / np.bincount(passages.passage_indices)
        return np.sqrt(np.column_stack([fractions, 1 - fractions]), dtype=np.float32)

    def _build_section_view(self, passages: Passages, positions: np.ndarray, word_ids: np.ndarray) -> Matrix:
        """Encode the last word of the heading that precedes each occurrence.

        A heading is a few words at the start of a line or sentence. It ends in a colon, or it is
        uppercase and ends the line.
        """
        marks = self.index.get_punctuation_at(positions)
        boundaries = np.flatnonzero(marks & (Punctuation.LINE | Punctuation.SENTENCE | Punctuation.COLON))
        heading_ends = boundaries[np.diff(boundaries, prepend=-1) <= _MAX_HEADING_WORDS]
        heading_ends = heading_ends[
            (marks[heading_ends] & (Punctuation.LINE | Punctuation.COLON) > 0)
            & (self.word_space.idf[word_ids[heading_ends]] > 0)
        ]
        is_uppercase = self.word_space.is_uppercase[self.index.get_forms_at(positions[heading_ends])]
        heading_ends = heading_ends[is_uppercase | (marks[heading_ends] & Punctuation.COLON > 0)]
        preceding = positions[heading_ends].searchsorted(passages.occurrences.first) - 1
        heading_positions = np.append(positions[heading_ends], np.int64(-1))[preceding]
        has_heading = heading_positions >= passages.start_positions[passages.passage_indices]
        heading_ids = word_ids[heading_ends[preceding[has_heading]]]
        rows = passages.passage_indices[has_heading]
        return hash_features(self.compute_tfidf(heading_ids, rows, len(passages)))


def hash_features(tfidf: sparse.csr_matrix) -> sparse.csr_matrix:
    """L2-normalize the rows of `tfidf` and hash its columns into `_HASH_SIZE` buckets."""
    lengths = np.diff(tfidf.indptr)
    rows = np.repeat(np.arange(len(lengths)), lengths)
    data = tfidf.data / np.sqrt(np.bincount(rows, tfidf.data**2)).astype(np.float32)[rows]
    return sparse.csr_matrix((data, tfidf.indices & (_HASH_SIZE - 1), tfidf.indptr), (len(lengths), _HASH_SIZE))


def transpose_view(view: Matrix) -> Matrix:
    """Transpose `view`, keeping the CSR format for fast matrix products."""
    return view.T.tocsr() if sparse.issparse(view) else view.T


def to_dense(product: Matrix) -> np.ndarray:
    return product.toarray() if sparse.issparse(product) else product


class WeightedRowSums:
    """Weighted sums of a view's rows, stored compactly for fast dot products with other rows."""

    def __init__(self, view: Matrix, weights: np.ndarray) -> None:
        """`weights` has shape (rows, sums)."""
        if sparse.issparse(view):
            is_used = np.bincount(view.indices, minlength=_HASH_SIZE) > 0
            # Unused columns map to a zero row.
            self._column_map = np.cumsum(is_used, dtype=np.int32) * is_used
            self._column_count = is_used.sum() + 1
        self._sums = self._compact_columns(view).T @ weights

    def compute_dot_products(self, view: Matrix) -> np.ndarray:
        return self._compact_columns(view) @ self._sums

    def _compact_columns(self, view: Matrix) -> Matrix:
        if not sparse.issparse(view):
            return view
        shape = view.shape[0], self._column_count
        return sparse.csr_matrix((view.data, self._column_map[view.indices], view.indptr), shape)


def compute_row_dot_products(left: Matrix, right: Matrix) -> np.ndarray:
    return left.multiply(right).sum(axis=1).A1 if sparse.issparse(left) else np.einsum("ij,ij->i", left, right)


def _build_csr_matrix(weights: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Matrix:
    return sparse.csr_matrix((weights, (rows, columns)), shape)


def _hash_tokens(kind: int, *word_ids: np.ndarray) -> np.ndarray:
    key = np.full(len(word_ids[0]), kind, np.int64)
    for word in word_ids:
        key = (key * 1_000_003 + word.astype(np.int64) * 7919) % 2_147_483_647
    return key % _HASH_SIZE

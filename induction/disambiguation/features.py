"""Feature extraction. Each view of an occurrence is a unit vector times the root of the view's weight.

The dot product of two occurrences' features is therefore a weighted sum of cosines.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from induction.disambiguation.term_finder import TermMatches, TextBatch
from induction.disambiguation.vocabulary import Vocabulary, apply_tf_idf
from induction.index.windows import compute_window_positions

# Weights of the views shared by a term's occurrences in one text: bags of words, then mean word vectors.
SHARED_BAG_WEIGHTS = {"text": 0.5, "stems": 0.6}
SHARED_VECTOR_WEIGHTS = {"text": 0.4, "windows": 0.3, "opening": 0.2}
# Weights of the views local to one occurrence, which allow two senses of a term in one text.
LOCAL_VECTOR_WEIGHT = 0.2  # the mean vector of the window
LOCAL_BAG_WEIGHTS = {"window": 0.1, "before": 0.06, "after": 0.05, "spelling": 0.15}
# Each sparse view has one column per word, then one per combination of punctuation or letter case flags.
FLAG_COLUMN_COUNT = 256
_WINDOW_WEIGHTS = 1 / np.sqrt(np.arange(1, 11, dtype=np.float32))
_NEAR_WINDOW_WEIGHTS = 3 / np.arange(1, 7, dtype=np.float32)
_OPENING_WEIGHTS = np.minimum(np.arange(20, 0, -1, dtype=np.float32) / 10, 1)  # about a title's length


@dataclass(frozen=True)
class Features:
    """A group is one term in one text. `local_bags` and `shared_bags` use disjoint columns of one space."""

    local_bags: sparse.csr_matrix  # (occurrences, columns)
    local_vectors: np.ndarray  # (occurrences, dimensions)
    group_indices: np.ndarray  # (occurrences,) ascending
    shared_bags: sparse.csr_matrix  # (groups, columns)
    shared_vectors: np.ndarray  # (groups, vector views * dimensions)

    def select_occurrences(self, occurrences: np.ndarray) -> "Features":
        """Return the features of `occurrences`, each in a separate group."""
        group_indices = self.group_indices[occurrences]
        return Features(
            self.local_bags[occurrences],
            self.local_vectors[occurrences],
            np.arange(len(group_indices)),
            self.shared_bags[group_indices],
            self.shared_vectors[group_indices],
        )


def count_sparse_columns(vocabulary: Vocabulary) -> int:
    return (len(SHARED_BAG_WEIGHTS) + len(LOCAL_BAG_WEIGHTS)) * (len(vocabulary) + FLAG_COLUMN_COUNT)


class FeatureExtractor:
    def __init__(self, batch: TextBatch, matches: TermMatches, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._tokens, self._text_indices = vocabulary, batch.tokens, matches.text_indices
        self._form_word_ids = vocabulary.get_word_ids(batch.folded_forms)
        # As above, but also -1 for stop words and numbers.
        is_content = np.append(vocabulary.weights, np.float32(0))[self._form_word_ids] > 0
        self._content_word_ids = np.where(is_content, self._form_word_ids, -1)
        self._first_tokens = batch.find_token_positions(matches.text_indices, matches.starts)
        self._stop_tokens = batch.find_token_positions(matches.text_indices, matches.ends)
        bounds = batch.tokens.document_bounds
        self._text_starts, self._text_stops = bounds[matches.text_indices], bounds[matches.text_indices + 1]
        self.marks_before, self.marks_after = self._get_adjacent_marks().T
        is_new_term = np.diff(matches.term_indices, prepend=-1) != 0
        is_group_start = is_new_term | (np.diff(matches.text_indices, prepend=-1) != 0)
        self.group_indices = np.cumsum(is_group_start) - 1
        text_indices, group_text_rows = np.unique(matches.text_indices[is_group_start], return_inverse=True)
        starts, stops = bounds[text_indices], bounds[text_indices + 1]
        group_bounds = np.append(np.flatnonzero(is_group_start), len(matches))
        self.window_bags, window_counts = self._build_window_bags(group_bounds)
        text_counts = self._count_text_words(starts, stops)
        opening_counts = self._count_opening_words(starts, stops)
        word_to_stem = _build_one_hot_matrix(vocabulary.stems)
        text_stem_counts = (text_counts + opening_counts) @ word_to_stem
        stem_counts = text_stem_counts[group_text_rows] + window_counts @ word_to_stem
        # Per shared view: its bag-of-words matrix, and each group's row in that matrix.
        self.shared_views: dict[str, tuple[sparse.csr_matrix, np.ndarray | slice]] = {
            "text": (self._apply_tf_idf(text_counts), group_text_rows),
            "opening": (self._apply_tf_idf(opening_counts), group_text_rows),
            "windows": (self._apply_tf_idf(window_counts), slice(None)),
            "stems": (self._apply_tf_idf(stem_counts), slice(None)),
        }

    def build_features(self) -> Features:
        dimensions = self.vocabulary.vectors.shape[1]
        vectors = np.empty((self.group_indices[-1] + 1, len(SHARED_VECTOR_WEIGHTS), dimensions), np.float32)
        for view_index, (name, view_weight) in enumerate(SHARED_VECTOR_WEIGHTS.items()):
            bags, rows = self.shared_views[name]
            vectors[:, view_index] = self._compute_mean_vectors(bags, view_weight)[rows]
        local_views = {
            "window": self.window_bags,
            "before": self._encode_adjacent_word(self._first_tokens - 1, self.marks_before),
            "after": self._encode_adjacent_word(self._stop_tokens, self.marks_after),
            "spelling": self._encode_spelling(),
        }
        shared_views = {name: self.shared_views[name][0][self.shared_views[name][1]] for name in SHARED_BAG_WEIGHTS}
        return Features(
            self._stack_views(local_views, LOCAL_BAG_WEIGHTS, len(SHARED_BAG_WEIGHTS)),
            self._compute_mean_vectors(self.window_bags, LOCAL_VECTOR_WEIGHT),
            self.group_indices,
            self._stack_views(shared_views, SHARED_BAG_WEIGHTS, 0),
            vectors.reshape(len(vectors), -1),
        )

    def _compute_mean_vectors(self, bags: sparse.csr_matrix, view_weight: float) -> np.ndarray:
        sums = bags @ self.vocabulary.vectors
        squared_norms = np.einsum("ij,ij->i", sums, sums)
        sums *= np.sqrt(view_weight / np.where(squared_norms > 0, squared_norms, 1))[:, None]
        return sums

    def _is_in_text(self, positions: np.ndarray) -> np.ndarray:
        return ((self._text_starts <= positions.T) & (self._text_stops > positions.T)).T

    def _get_word_ids(self, positions: np.ndarray, is_valid: np.ndarray, form_to_word: np.ndarray) -> np.ndarray:
        form_ids = _take_masked(self._tokens.form_ids, positions, is_valid, 0)
        return _take_masked(form_to_word, form_ids, is_valid, -1)

    def _get_adjacent_marks(self) -> np.ndarray:
        """Return the punctuation flags on both sides, with shape (occurrences, 2); 0 at a text's edge."""
        gaps = np.stack([self._first_tokens, self._stop_tokens], axis=1) - 1
        is_valid, marks = self._is_in_text(gaps), np.zeros(gaps.shape, np.uint8)
        marks[is_valid] = self._tokens.get_punctuation_after(gaps[is_valid])
        return marks

    def _build_window_bags(self, group_bounds: np.ndarray) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
        """Return each occurrence's tf-idf window, and each group's weighted counts of nearby words."""
        offsets, column_count = np.arange(len(_WINDOW_WEIGHTS)), len(self.vocabulary)
        positions = compute_window_positions(
            self._tokens.document_bounds,
            self._text_indices,
            self._first_tokens,
            self._stop_tokens,
            (len(offsets), len(offsets)),
            nearest_first=True,
        )
        word_ids = self._get_word_ids(positions, positions >= 0, self._content_word_ids)
        window = _build_sparse_rows(word_ids, np.tile(_WINDOW_WEIGHTS, 2), column_count)
        is_near = np.tile(offsets < len(_NEAR_WINDOW_WEIGHTS), 2)
        near_window = _build_sparse_rows(word_ids[:, is_near], np.tile(_NEAR_WINDOW_WEIGHTS, 2), column_count)
        csr_arrays = (near_window.data, near_window.indices, near_window.indptr[group_bounds])
        group_counts = sparse.csr_matrix(csr_arrays, (len(group_bounds) - 1, column_count))
        return self._apply_tf_idf(_merge_duplicates(window)), _merge_duplicates(group_counts)

    def _count_opening_words(self, starts: np.ndarray, stops: np.ndarray) -> sparse.csr_matrix:
        positions = starts[:, None] + np.arange(len(_OPENING_WEIGHTS))
        word_ids = self._get_word_ids(positions, positions < stops[:, None], self._content_word_ids)
        return _merge_duplicates(_build_sparse_rows(word_ids, _OPENING_WEIGHTS, len(self.vocabulary)))

    def _count_text_words(self, starts: np.ndarray, stops: np.ndarray) -> sparse.csr_matrix:
        spans = zip(starts.tolist(), stops.tolist(), strict=True)
        forms = np.concatenate([self._tokens.form_ids[start:stop] for start, stop in spans])
        word_ids = self._content_word_ids.take(forms)
        valid_indices = np.flatnonzero(word_ids >= 0)
        bounds = np.searchsorted(valid_indices, np.append(0, np.cumsum(stops - starts)))
        csr_arrays = (np.ones(len(valid_indices), np.float32), word_ids.take(valid_indices), bounds)
        return _merge_duplicates(sparse.csr_matrix(csr_arrays, (len(starts), len(self.vocabulary))))

    def _apply_tf_idf(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return apply_tf_idf(counts, self.vocabulary.weights)

    def _encode_adjacent_word(self, positions: np.ndarray, marks: np.ndarray) -> sparse.csr_matrix:
        """Encode the word at `positions`, even a stop word, and the punctuation `marks` that separate it."""
        word_ids = self._get_word_ids(positions, self._is_in_text(positions), self._form_word_ids)
        return self._encode_word_and_flags(word_ids, marks)

    def _encode_spelling(self) -> sparse.csr_matrix:
        """Encode each occurrence's surface form, which distinguishes ICE from ice and eggs from egg."""
        is_valid = self._stop_tokens > self._first_tokens
        first_forms = _take_masked(self._tokens.form_ids, self._first_tokens, is_valid, 0)
        forms, form_indices = np.unique(first_forms, return_inverse=True)
        spellings = self._tokens.forms.take(forms).to_pylist() if is_valid.any() else [""]
        case_flags = np.array([form.isupper() + 2 * form.islower() + 4 * form.istitle() for form in spellings])
        word_ids = self._get_word_ids(self._stop_tokens - 1, is_valid, self._form_word_ids)
        return self._encode_word_and_flags(word_ids, case_flags[form_indices] * is_valid)

    def _encode_word_and_flags(self, word_ids: np.ndarray, flags: np.ndarray) -> sparse.csr_matrix:
        columns = np.stack([word_ids, flags.astype(np.int32) + len(self.vocabulary)], axis=1)
        weights = np.full(2, 0.5**0.5, np.float32)
        return _build_sparse_rows(columns, weights, len(self.vocabulary) + FLAG_COLUMN_COUNT)

    def _stack_views(
        self, views: dict[str, sparse.csr_matrix], view_weights: dict[str, float], first_view_index: int
    ) -> sparse.csr_matrix:
        column_count = len(self.vocabulary) + FLAG_COLUMN_COUNT
        shape = (next(iter(views.values())).shape[0], column_count)
        blocks = [
            sparse.csr_matrix((views[name].data * scale**0.5, views[name].indices, views[name].indptr), shape)
            for name, scale in view_weights.items()
        ]
        stacked = sparse.hstack(blocks, format="csr")
        csr_arrays = (stacked.data, stacked.indices + first_view_index * column_count, stacked.indptr)
        return sparse.csr_matrix(csr_arrays, (stacked.shape[0], count_sparse_columns(self.vocabulary)))


def _build_one_hot_matrix(columns: np.ndarray) -> sparse.csr_matrix:
    csr_arrays = (np.ones(len(columns), np.float32), columns, np.arange(len(columns) + 1, dtype=np.int32))
    return sparse.csr_matrix(csr_arrays, (len(columns), len(columns)))


def _merge_duplicates(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """Sum duplicate entries in each row. Unlike `sum_duplicates`, a matrix product avoids sorting."""
    return counts @ sparse.identity(counts.shape[1], np.float32, "csr")


def _take_masked(values: np.ndarray, positions: np.ndarray, is_valid: np.ndarray, fill_value: int) -> np.ndarray:
    if not len(values):
        return np.full(positions.shape, fill_value)
    return np.where(is_valid, values.take(positions, mode="clip"), fill_value)


def _build_sparse_rows(columns: np.ndarray, weights: np.ndarray, column_count: int) -> sparse.csr_matrix:
    """Build a CSR matrix with `weights[j]` at (i, `columns[i, j]`). A column of -1 is skipped."""
    valid_indices = np.flatnonzero(columns >= 0)
    bounds = np.searchsorted(valid_indices, np.arange(len(columns) + 1) * columns.shape[1])
    csr_arrays = (weights.take(valid_indices % columns.shape[1]), columns.take(valid_indices), bounds)
    return sparse.csr_matrix(csr_arrays, (len(columns), column_count))

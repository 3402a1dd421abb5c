"""Passages (the unit of clustering), and filters that exclude occurrences from clustering."""

from dataclasses import dataclass

import numpy as np

from induction.features.word_space import WordSpace
from induction.index import Index, Occurrences, fold_case
from induction.index.windows import get_window_positions, get_window_words
from induction.stop_words import STOP_WORDS
from sensewright.terms import Term

# A passage is a whole abstract or note, or this many tokens of a longer document.
PASSAGE_TOKENS = 1000
# Two occurrences are duplicates if their contexts share a run of this many words.
_SHINGLE_SIZE = 10
_UPPERCASE_WINDOW = 6
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Passages:
    """Occurrences grouped by the passage that contains them."""

    occurrences: Occurrences
    passage_indices: np.ndarray  # (occurrences,), non-decreasing
    first_occurrences: np.ndarray  # (passages,): index into `occurrences`
    start_positions: np.ndarray  # (passages,): token positions
    stop_positions: np.ndarray

    def __len__(self) -> int:
        return len(self.start_positions)


def group_into_passages(index: Index, occurrences: Occurrences) -> Passages:
    offsets = occurrences.first - index.document_bounds[occurrences.document]
    starts, first_occurrences, passage_indices = np.unique(
        occurrences.first - offsets % PASSAGE_TOKENS, return_index=True, return_inverse=True
    )
    stops = np.minimum(starts + PASSAGE_TOKENS, index.document_bounds[occurrences.document[first_occurrences] + 1])
    return Passages(occurrences, passage_indices, first_occurrences, starts, stops)


def find_duplicate_contexts(index: Index, word_space: WordSpace, occurrences: Occurrences) -> np.ndarray:
    """Return a mask of `occurrences` that repeat an earlier context. All numbers compare equal."""
    word_ids = get_window_words(index, occurrences, _SHINGLE_SIZE)
    codes = np.where(word_space.is_number[word_ids], 0, word_ids + 2).astype(np.uint64)
    is_word = (word_ids >= 0) & ~word_space.is_number[word_ids]
    is_duplicate = np.zeros(len(occurrences), bool)
    for start in range(_SHINGLE_SIZE + 1):
        shingle = slice(start, start + _SHINGLE_SIZE)
        # Ignore runs that consist mostly of padding or numbers.
        is_duplicate |= _find_duplicate_rows(codes[:, shingle]) & (2 * is_word[:, shingle].sum(axis=1) > _SHINGLE_SIZE)
    return is_duplicate | _find_duplicate_rows(codes)


def _find_duplicate_rows(rows: np.ndarray) -> np.ndarray:
    hashes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        hashes = (hashes + column) * _HASH_MULTIPLIER
    is_duplicate = np.ones(len(rows), bool)
    is_duplicate[np.unique(hashes, return_index=True)[1]] = False
    return is_duplicate


def is_mostly_ordinary_word(index: Index, word_space: WordSpace, term: Term) -> bool:
    """Return whether an uppercase `term`, such as OR, is more often an ordinary word in the corpus."""
    word_id = index.get_word_id(term.name)
    if word_id < 0 or not (term.match_case and term.name.isupper()):
        return False
    forms = index.get_word_forms(word_id)
    uppercase_count = index.form_counts[forms] @ word_space.is_uppercase[forms]
    other_count = index.word_counts[word_id] - uppercase_count
    return bool(other_count > (0 if fold_case(term.name) in STOP_WORDS else uppercase_count))


def find_uppercase_contexts(index: Index, word_space: WordSpace, occurrences: Occurrences) -> np.ndarray:
    """Return a mask of `occurrences` in uppercase text, where the term's case is uninformative."""
    positions = get_window_positions(index, occurrences, _UPPERCASE_WINDOW)
    forms = index.get_forms_at(positions)
    is_uppercase = word_space.is_uppercase[forms]
    word_counts = ((forms >= 0) & ~word_space.is_number[index.form_word_ids[forms]]).sum(axis=1)
    is_mostly_uppercase = (is_uppercase.sum(axis=1) >= 0.8 * word_counts) & (word_counts >= 2)
    # Also detect an uppercase sentence in a mixed-case note: three consecutive words including the term.
    near_columns = slice(_UPPERCASE_WINDOW - 2, _UPPERCASE_WINDOW + 2)
    gap_positions = np.insert(positions[:, near_columns], 2, occurrences.stop - 1, axis=1)[:, :-1]
    is_linked = is_uppercase[:, near_columns] & (index.get_punctuation_at(gap_positions) == 0)
    return is_mostly_uppercase | (is_linked[:, :-1] & is_linked[:, 1:]).any(axis=1)

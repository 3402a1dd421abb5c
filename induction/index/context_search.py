"""Filters and sorts occurrences by their context words."""

import numpy as np
import pyarrow.compute as pc

from induction.index import Index, Occurrences, fold_case, split_words
from induction.index.windows import compute_window_positions, get_window_words
from sensewright.errors import UserError

SEARCH_WINDOW = 12  # words on each side, about the width of a concordance line
MAX_QUERY_WORDS = 8
SORT_WORD_COUNT = 2
_BATCH_SIZE = 50_000


def match_context_words(index: Index, occurrences: Occurrences, query: str) -> np.ndarray:
    """Return whether each occurrence has, for every word of `query`, a context word with that prefix."""
    words = list(dict.fromkeys(map(fold_case, split_words(query))))
    if len(words) > MAX_QUERY_WORDS:
        raise UserError(f"Search for at most {MAX_QUERY_WORDS} words.")
    # One bit per query word. The last element is for the word id -1 (no word).
    bits = np.zeros(len(index.words) + 1, np.uint8)
    for bit_index, word in enumerate(words):
        bits[:-1][pc.starts_with(index.words.array, word).to_numpy(zero_copy_only=False)] |= 1 << bit_index
    is_match = np.ones(len(occurrences), bool)
    for batch_start in range(0, len(occurrences) if words else 0, _BATCH_SIZE):
        batch = occurrences[batch_start : batch_start + _BATCH_SIZE]
        context_bits = np.bitwise_or.reduce(bits[get_window_words(index, batch, SEARCH_WINDOW)], axis=1)
        is_match[batch_start : batch_start + _BATCH_SIZE] = (
            context_bits | bits[index.get_words_at(batch.first)] == (1 << len(words)) - 1
        )
    return is_match


def get_adjacent_words(index: Index, occurrences: Occurrences, side: str) -> tuple[list[str], np.ndarray]:
    """Return a word list, and indices into it for `side` ("left" or "right"): nearest first, or -1."""
    widths = (SORT_WORD_COUNT, 0) if side == "left" else (0, SORT_WORD_COUNT)
    spans = occurrences.document, occurrences.first, occurrences.stop
    word_ids = index.get_words_at(compute_window_positions(index.document_bounds, *spans, widths, nearest_first=True))
    is_used = np.zeros(len(index.words) + 1, bool)
    is_used[word_ids] = True
    used_ids = np.flatnonzero(is_used[:-1])
    return index.words.take(used_ids), np.where(word_ids < 0, -1, np.cumsum(is_used)[word_ids] - 1)

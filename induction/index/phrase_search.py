"""Batch search for word sequences, starting from the postings of each sequence's rarest word."""

from collections.abc import Sequence

import numpy as np

from induction.index.shard import Shard


class PhraseSearch:
    """Matches ignore punctuation between words, and never cross a document boundary."""

    def __init__(self, phrases: Sequence[Sequence[int] | np.ndarray], word_counts: np.ndarray) -> None:
        """A phrase that is empty or contains the word id -1 never matches."""
        self._phrase_indices = np.array(
            [phrase_index for phrase_index, words in enumerate(phrases) if min(words, default=-1) >= 0], np.int64
        )
        self._lengths = np.array([len(phrases[phrase_index]) for phrase_index in self._phrase_indices], np.int64)
        self._words = np.full((len(self._phrase_indices), self._lengths.max(initial=1)), -1)
        for row, phrase_index in zip(self._words, self._phrase_indices, strict=True):
            row[: len(phrases[phrase_index])] = phrases[phrase_index]
        self._anchor_offsets = np.where(self._words >= 0, word_counts[self._words], np.inf).argmin(axis=1)
        self._anchor_words = self._words[np.arange(len(self._words)), self._anchor_offsets]

    def search_shard(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """Return the phrase index and start position of each match in `shard`, sorted in that order."""
        rows, positions = shard.find_word_positions(self._anchor_words)
        if len(positions) and self._words.shape[1] > 1:
            positions = positions - self._anchor_offsets[rows]
            bounds = shard.get_document_bounds()
            is_match = (positions >= 0) & (positions + self._lengths[rows] <= bounds[-1])
            rows, positions = rows[is_match], positions[is_match]
            for offset, expected_words in enumerate(self._words.T):
                is_match = (expected_words[rows] < 0) | (
                    shard.get_words(np.minimum(positions + offset, bounds[-1] - 1)) == expected_words[rows]
                )
                rows, positions = rows[is_match], positions[is_match]
            is_match = positions + self._lengths[rows] <= bounds[np.searchsorted(bounds, positions, "right")]
            rows, positions = rows[is_match], positions[is_match]
        return self._phrase_indices[rows], positions

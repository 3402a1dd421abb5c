"""Table of the corpus's recurring phrases, sorted by initials for binary search.

A phrase has one to five words and no punctuation except hyphens. A connector such as "of" may occur between
two words, and contributes no initial.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np

from induction.expansion.phrase_tokens import (
    BEFORE_BRACKET,
    LEFT_BOUNDARY,
    MIN_PHRASE_DOCUMENTS,
    RIGHT_BOUNDARY,
    PhraseTokens,
    encode_word_letters,
    read_phrase_tokens,
)
from induction.index import Index
from induction.parallel.threads import map_in_threads
from induction.workspace import Workspace

MAX_PHRASE_WORDS = 5
MAX_SAMPLED_MENTIONS = 30  # per phrase, at most one per document
_INDEX_BITS = np.uint64(26)
_INDEX_MASK = np.uint64((1 << 26) - 1)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LETTER_SHIFTS = 5 * np.arange(MAX_PHRASE_WORDS)[::-1]
_VERSION = 4


@dataclass(frozen=True)
class PhraseTable:
    """Field names are the stored array names. Shapes are (phrases,), except for `sites` and `site_bounds`."""

    initials: np.ndarray  # sorted; see `_encode_initials`
    documents: np.ndarray
    repeats: np.ndarray  # mean mentions per document that contains it
    tokens: np.ndarray  # length, including connector words
    inner_letters: np.ndarray  # bitmask of the non-initial letters
    part_letters: np.ndarray  # bitmask of letters that start part of a compound: the S of "ultrasound"
    rarest_word: np.ndarray  # document frequency of its rarest word
    opens: np.ndarray  # fraction of mentions after punctuation or a stop word
    closes: np.ndarray  # fraction of mentions before punctuation or a stop word
    bracket: np.ndarray  # fraction of mentions before an opening bracket
    site_bounds: np.ndarray  # (phrases, 2): its range in `sites`
    sites: np.ndarray  # start positions of the sampled mentions

    def find_rows_by_initials(self, letters: str) -> np.ndarray:
        code = np.int32(_encode_initials(letters))
        return np.arange(self.initials.searchsorted(code), self.initials.searchsorted(code, side="right"))


def _encode_initials(letters: str) -> int:
    """Encode `letters` (a to z) as an order-preserving base-32 integer."""
    return sum((ord(letter) - 96) << shift for letter, shift in zip(letters, _LETTER_SHIFTS.tolist(), strict=False))


def get_phrase_table(workspace: Workspace) -> PhraseTable:
    return PhraseTable(**workspace.get_or_build_arrays("phrases", lambda: _build_arrays(workspace.index), _VERSION))


def sample_ranges_evenly(starts: np.ndarray, counts: np.ndarray, max_count: int) -> np.ndarray:
    """Return up to `max_count` evenly spaced integers from each range [start, start + count)."""
    sample_sizes = np.minimum(counts, max_count)
    rank = np.arange(sample_sizes.sum()) - np.repeat(np.cumsum(sample_sizes) - sample_sizes, sample_sizes)
    strides = np.repeat(counts / np.maximum(sample_sizes, 1), sample_sizes)
    return np.repeat(starts, sample_sizes) + (rank * strides).astype(np.int64)


def _build_arrays(index: Index) -> dict[str, np.ndarray]:
    initial, inner_letters, part_letters = encode_word_letters(index)
    build_table = partial(_build_letter_table, index, read_phrase_tokens(index, initial), inner_letters, part_letters)
    tables = list(map_in_threads(build_table, range(1, 27)))
    del build_table
    return _concatenate_tables(tables)


def _concatenate_tables(tables: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    for table, offset in zip(tables, accumulate((len(table["sites"]) for table in tables), initial=0), strict=False):
        table["site_bounds"] += offset
    return {name: np.concatenate([table.pop(name) for table in tables]) for name in list(tables[0])}


def _build_letter_table(
    index: Index, tokens: PhraseTokens, inner_letters: np.ndarray, part_letters: np.ndarray, letter: int
) -> dict[str, np.ndarray]:
    """Build the table of the phrases whose first initial is `letter`."""
    tables = []
    for length, (document_counts, mention_counts, token_indices) in enumerate(
        _iter_recurring_phrases(tokens, letter), start=1
    ):
        sample_sizes = np.minimum(document_counts, MAX_SAMPLED_MENTIONS)
        ends = np.cumsum(sample_sizes)
        starts = ends - sample_sizes
        word_tokens = token_indices[starts] + np.arange(length)[:, None]  # (length, phrases)
        words = tokens.word[word_tokens]
        first_flags, last_flags = tokens.flags[token_indices], tokens.flags[token_indices + (length - 1)]
        flag_columns = {
            "opens": first_flags & LEFT_BOUNDARY,
            "closes": last_flags & RIGHT_BOUNDARY,
            "bracket": last_flags & BEFORE_BRACKET,
        }
        tables.append(
            {
                "initials": (tokens.initial[word_tokens] << _LETTER_SHIFTS[:length, None]).sum(axis=0, dtype=np.int32),
                "documents": document_counts.astype(np.int32),
                "repeats": (mention_counts / document_counts).astype(np.float32),
                "tokens": (tokens.position[word_tokens[-1]] - tokens.position[word_tokens[0]] + 1).astype(np.uint8),
                "inner_letters": np.bitwise_or.reduce(inner_letters[words]),
                "part_letters": np.bitwise_or.reduce(part_letters[words]),
                "rarest_word": index.document_frequency[words].min(axis=0).astype(np.int32),
                **{name: _compute_flag_fraction(flags, starts, sample_sizes) for name, flags in flag_columns.items()},
                "site_bounds": np.column_stack([starts, ends]).astype(np.int32),
                "sites": tokens.position[token_indices],
            }
        )
    table = _concatenate_tables(tables)
    order = np.argsort(table["initials"], kind="stable")
    return {name: array if name == "sites" else array[order] for name, array in table.items()}


def _compute_flag_fraction(flags: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return (np.add.reduceat((flags > 0).view(np.uint8), starts, dtype=np.uint8) / counts).astype(np.float16)


def _iter_recurring_phrases(tokens: PhraseTokens, letter: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield document counts, mention counts and sampled token indices for each phrase length from 1.

    The phrase hash and the token index are packed into one integer, so one sort groups the mentions.
    """
    token_indices = np.flatnonzero(tokens.initial == letter)
    keys = np.zeros(len(token_indices), dtype=np.uint64)
    for offset in range(MAX_PHRASE_WORDS):
        keys += tokens.word[offset:].take(token_indices).astype(np.uint64) << np.uint64(4)
        keys *= _HASH_MULTIPLIER
        keys &= ~_INDEX_MASK
        keys |= token_indices.view(np.uint64)
        keys.sort()
        token_indices = (keys & _INDEX_MASK).view(np.int64)
        keys >>= _INDEX_BITS
        is_new_phrase = _mark_run_starts(keys)
        first_per_document = np.flatnonzero(is_new_phrase | _mark_run_starts(tokens.document.take(token_indices)))
        starts = np.flatnonzero(is_new_phrase[first_per_document])
        document_counts = np.diff(starts, append=len(first_per_document))
        mention_counts = np.diff(first_per_document[starts], append=len(token_indices))
        is_recurring = document_counts >= MIN_PHRASE_DOCUMENTS
        sample = first_per_document[
            sample_ranges_evenly(starts[is_recurring], document_counts[is_recurring], MAX_SAMPLED_MENTIONS)
        ]
        yield document_counts[is_recurring], mention_counts[is_recurring], token_indices[sample]

        link = tokens.link[offset:].take(token_indices)
        extendable = np.flatnonzero(np.repeat(is_recurring, mention_counts) & (link > 0))
        token_indices = token_indices[extendable]
        keys = keys[extendable] * _HASH_MULTIPLIER + link[extendable]


def _mark_run_starts(values: np.ndarray) -> np.ndarray:
    is_run_start = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=is_run_start[1:])
    return is_run_start

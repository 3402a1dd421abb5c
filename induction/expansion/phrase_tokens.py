"""Reads the tokens that can be part of a phrase from an index."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from induction.index import Index, Punctuation, Shard
from induction.parallel.threads import map_in_threads
from induction.stop_words import STOP_WORDS

MIN_PHRASE_DOCUMENTS = 2
LEFT_BOUNDARY, RIGHT_BOUNDARY, BEFORE_BRACKET = np.uint8(1), np.uint8(2), np.uint8(4)

_MAX_TOKENS = 48_000_000  # a larger corpus is sampled in evenly spaced chunks
_CHUNK_SIZE = 1 << 18
_CONNECTORS = ("of", "and", "s", "in", "for", "to")
_OF_CODE, _OF_THE_CODE = np.uint8(2), np.uint8(15)


class PhraseTokens(NamedTuple):
    """Each array has shape (tokens,)."""

    position: np.ndarray
    document: np.ndarray
    word: np.ndarray
    initial: np.ndarray
    link: np.ndarray  # to the next token: 0 for none, 1 for a space or hyphen, above 1 for a connector word
    # A boundary is punctuation or a stop word.
    flags: np.ndarray  # LEFT_BOUNDARY | RIGHT_BOUNDARY | BEFORE_BRACKET


def read_phrase_tokens(index: Index, word_initials: np.ndarray) -> PhraseTokens:
    is_stop_word = np.zeros(len(word_initials) + 1, dtype=bool)
    is_stop_word[index.get_word_ids(sorted(STOP_WORDS - {"t"}))] = True  # "T cell"
    link_codes = np.zeros(len(word_initials) + 1, dtype=np.uint8)
    link_codes[index.get_word_ids(_CONNECTORS)] = np.arange(len(_CONNECTORS)) + _OF_CODE
    the_id, s_id = index.get_word_ids(["the", "s"])
    initials = word_initials.astype(np.uint8)
    read_chunk = partial(_read_chunk, index, initials, is_stop_word, link_codes, the_id, s_id)
    empty_tokens = PhraseTokens(*(np.zeros(0, np.uint8) for _ in PhraseTokens._fields))
    columns = list(zip(empty_tokens, *map_in_threads(read_chunk, _iter_chunks(index)), strict=True))
    # Concatenate one column at a time, to limit peak memory.
    return PhraseTokens(*(np.concatenate(columns.pop(0)) for _ in PhraseTokens._fields))


def _iter_chunks(index: Index) -> Iterator[tuple[Shard, slice]]:
    sampling_rate, token_budget = _MAX_TOKENS / max(index.token_count, 1), 0.0
    ends = [*(shard.first_position for shard in index.shards), index.token_count][1:]
    for shard, end in zip(index.shards, ends, strict=True):
        for start in range(0, end - shard.first_position, _CHUNK_SIZE):
            size = min(_CHUNK_SIZE, end - shard.first_position - start)
            token_budget += sampling_rate * size
            if token_budget > 0:
                token_budget -= size
                yield shard, slice(start, start + size)


def _read_chunk(
    index: Index,
    word_initials: np.ndarray,
    is_stop_word: np.ndarray,
    link_codes: np.ndarray,
    the_id: int,
    s_id: int,
    chunk: tuple[Shard, slice],
) -> PhraseTokens:
    shard, span = chunk
    words, marks = shard.get_words(span).astype(np.intp), shard.get_punctuation(span)
    initials, is_stop = word_initials.take(words), is_stop_word.take(words)
    is_continued = (marks == 0) | (marks == Punctuation.JOINED)
    is_s_prefix = (words == s_id) & (marks == Punctuation.JOINED)  # "S-adenosylmethionine"
    is_eligible = (initials > 0) & (~is_stop | is_s_prefix)
    connectors = link_codes.take(words) * is_continued

    def shift_left(values: np.ndarray, offset: int) -> np.ndarray:
        return np.append(values[offset:], np.zeros(min(offset, len(values)), values.dtype))

    is_the = (words == the_id) & is_continued
    is_of_the = (shift_left(connectors, 1) == _OF_CODE) & shift_left(is_the, 2) & shift_left(is_eligible, 3)
    connector_link = shift_left(connectors * ~is_eligible, 1) * shift_left(is_eligible, 2)
    link = (shift_left(is_eligible, 1) + connector_link + _OF_THE_CODE * is_of_the) * is_continued
    flags = LEFT_BOUNDARY * np.roll(is_stop | ~is_continued, 1)
    flags |= RIGHT_BOUNDARY * (~is_continued | shift_left(is_stop, 1))
    flags |= BEFORE_BRACKET * (marks & Punctuation.OPEN > 0)

    offsets, chunk_start = np.flatnonzero(is_eligible), shard.first_position + span.start
    first_document, last_document = index.get_document_numbers([chunk_start, chunk_start + len(words) - 1])
    counts = np.diff(offsets.searchsorted(index.document_bounds[first_document : last_document + 2] - chunk_start))
    return PhraseTokens(
        (offsets + chunk_start).astype(np.min_scalar_type(index.token_count)),
        np.repeat(np.arange(first_document, last_document + 1, dtype=np.int32), counts),
        words.take(offsets).astype(np.uint32),
        *(column.take(offsets) for column in (initials, link, flags)),
    )


def encode_word_letters(index: Index) -> tuple[np.ndarray, ...]:
    """Return per word its initial (1 to 26, or 0 if ineligible) and two letter bitmasks."""
    word_initials, inner_letters, part_letters = np.zeros((3, len(index.words)), dtype=np.int32)
    word_ids = np.flatnonzero(index.document_frequency[: len(word_initials)] >= MIN_PHRASE_DOCUMENTS)
    strings = index.words.array.take(word_ids)
    is_alphabetic = pc.match_substring_regex(strings, r"^[a-z]\pL*$").to_numpy(zero_copy_only=False)
    word_ids, strings = word_ids[is_alphabetic], strings.filter(is_alphabetic)
    encoded = np.array([word.encode() for word in strings.to_pylist()], dtype="S24").view(np.uint8)
    letters = encoded.reshape(-1, 24).astype(np.int32) - 96
    bits = np.where((letters > 0) & (letters <= 26), 1 << letters.clip(0, 26), 0)
    word_initials[word_ids] = letters[:, 0]
    inner_letters[word_ids] = np.bitwise_or.reduce(bits[:, 1:], axis=1)

    lengths = pc.utf8_length(strings).to_numpy()
    splits = [(offset, np.flatnonzero(lengths >= offset + 4)) for offset in range(2, 14)]
    suffixes = pa.chunked_array([pc.utf8_slice_codeunits(strings.take(rows), offset) for offset, rows in splits])
    frequent_words = strings.filter(index.document_frequency[word_ids] >= 5)
    is_word = pc.is_in(suffixes, value_set=frequent_words).to_numpy()
    for offset, rows in splits:
        after_o = (letters[rows, offset - 1] == ord("o") - 96) & (offset > 3)  # as in "cardio-" and "osteo-"
        compounds, is_word = rows[is_word[: len(rows)] | after_o], is_word[len(rows) :]
        part_letters[word_ids[compounds]] |= bits[compounds, offset]
    return word_initials, inner_letters, part_letters

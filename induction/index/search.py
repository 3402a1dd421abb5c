from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from induction.index.index import Index
from induction.index.occurrences import Occurrences
from induction.index.phrase_search import PhraseSearch
from induction.index.shard import Shard
from induction.index.tokens import find_placeholder_spans, split_words
from sensewright.terms import Term


def find_occurrences(index: Index, term: Term) -> Occurrences:
    """Return the matches of `term.pattern` in all documents, outside de-identification placeholders."""
    if all(spelling.isalnum() for spelling in term.spellings):
        return _find_single_tokens(index, term)
    phrases = PhraseSearch(
        [index.get_word_ids(split_words(spelling)) for spelling in term.spellings], index.word_counts
    )
    matches = [rows for shard in index.shards for rows in _match_texts(shard, term, phrases)]
    return Occurrences(term, *np.concatenate([np.zeros((5, 0), np.int64), *matches], axis=1))


def _find_single_tokens(index: Index, term: Term) -> Occurrences:
    """Find a term whose spellings are single tokens, from the postings alone."""
    words = [word for word in np.unique(index.get_word_ids(term.spellings)).tolist() if word >= 0]
    forms = np.concatenate([np.zeros(0, np.int64), *map(index.get_word_forms, words)])
    forms.sort()
    lengths = np.array([len(form) if term.pattern.fullmatch(form) else 0 for form in index.forms.take(forms)], np.int64)
    matches = [np.zeros((3, 0), np.int64)]
    for shard in index.shards if words else ():
        positions = np.sort(shard.find_word_positions(np.array(words))[1])
        if len(positions):
            length = lengths[np.searchsorted(forms, shard.get_forms(positions))]
            positions, length = positions[length > 0], length[length > 0]
            matches.append(np.stack([positions + shard.first_position, shard.get_offsets(positions), length]))
    first, start, length = np.concatenate(matches, axis=1)
    return Occurrences(term, index.get_document_numbers(first), start, start + length, first, first + 1)


def _match_texts(shard: Shard, term: Term, phrases: PhraseSearch) -> Iterator[np.ndarray]:
    """Run the pattern of `term` on the documents of `shard` that contain the words of a spelling."""
    bounds = shard.get_document_bounds()
    candidate_documents = [np.searchsorted(bounds, phrases.search_shard(shard)[1], "right") - 1]
    for spelling in term.spellings:
        if not split_words(spelling):
            contains_spelling = pc.match_substring(shard.read_texts(), spelling.split()[0], ignore_case=True)
            candidate_documents.append(np.flatnonzero(contains_spelling.to_numpy(zero_copy_only=False)))
    documents = np.unique(np.concatenate(candidate_documents))
    if not len(documents):
        return
    starts = shard.get_offsets()
    for document, text in zip(documents.tolist(), shard.read_values("text", documents), strict=True):
        spans = np.array(_find_spans(term, text), np.int64).reshape(-1, 2).T
        token_starts = starts[bounds[document] : bounds[document + 1]]
        tokens = np.searchsorted(token_starts, spans) + bounds[document] + shard.first_position
        yield np.vstack([np.full(spans.shape[1], document + shard.first_document), spans, tokens])


def _find_spans(term: Term, text: str) -> list[tuple[int, int]]:
    spans = [match.span() for match in term.pattern.finditer(text)]
    encoded = text.encode()
    if placeholders := find_placeholder_spans(encoded):
        is_placeholder = np.zeros(len(encoded), bool)
        for start, end in placeholders:
            is_placeholder[start:end] = True
        is_placeholder = is_placeholder[np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80]
        return [(start, end) for start, end in spans if not is_placeholder[start:end].any()]
    return spans

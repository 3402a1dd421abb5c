"""The definitions of one term in an indexed corpus."""

from dataclasses import dataclass

import numpy as np

from induction.expansion.definitions import find_long_form_at
from induction.expansion.phrase_ranking import is_possible_abbreviation
from induction.index import Index, Occurrences, Punctuation, find_occurrences
from sensewright.terms import Term

_BATCH_SIZE = 2000  # texts in memory at once


@dataclass(frozen=True)
class CorpusDefinitions:
    """Definitions in corpus order."""

    document_indices: np.ndarray
    token_positions: np.ndarray  # of the short form
    long_forms: list[str]
    sampled_fraction: float  # of the occurrences next to an opening bracket


def find_corpus_definitions(index: Index, term: Term, sample_size: int | None = None) -> CorpusDefinitions:
    """Find definitions of `term` or its plural, in at most `sample_size` evenly spaced occurrences."""
    documents, positions, long_forms, sampled_fraction = [], [], [], 1.0
    if is_possible_abbreviation(term):
        plurals = [f"{spelling}s" for spelling in term.spellings if term.match_case]
        occurrences = find_occurrences(
            index, Term(term.name, tuple(dict.fromkeys([*term.spellings, *plurals])), term.match_case)
        )
        before, after = (index.get_punctuation_at(edge - 1) for edge in (occurrences.first, occurrences.stop))
        marks = before | after
        occurrences = occurrences[marks & int(Punctuation.OPEN) > 0]
        if sample_size and len(occurrences) > sample_size:
            sampled_fraction = sample_size / len(occurrences)
            occurrences = occurrences[np.linspace(0, len(occurrences) - 1, sample_size).astype(np.int64)]
        for offset in range(0, len(occurrences), _BATCH_SIZE):
            batch = occurrences[offset : offset + _BATCH_SIZE]
            columns = (column.tolist() for column in (batch.document, batch.first, batch.start, batch.end))
            for text, document, position, start, end in zip(index.read_texts(batch.document), *columns, strict=True):
                if long_form := find_long_form_at(text, start, end):
                    documents.append(document)
                    positions.append(position)
                    long_forms.append(long_form)
    return CorpusDefinitions(
        np.array(documents, dtype=np.int64), np.array(positions, dtype=np.int64), long_forms, sampled_fraction
    )


def match_definitions_to_occurrences(definitions: CorpusDefinitions, occurrences: Occurrences) -> np.ndarray:
    """Return the index of each occurrence's last preceding definition in its document.

    Without one, use the document's first definition, or -1 if it has none.
    """
    documents = np.append(definitions.document_indices, np.int64(-1))
    preceding = definitions.token_positions.searchsorted(occurrences.first, side="right") - 1
    following = np.where(documents[preceding + 1] == occurrences.document, preceding + 1, -1)
    return np.where(documents[preceding] == occurrences.document, preceding, following)

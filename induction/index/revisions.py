"""Maps an occurrence in a superseded PubMed record to the record's current edition."""

import numpy as np

from induction.index.index import Index, IntSequence

_UNCHANGED_CHARACTERS = 30  # on each side of the term


def resolve_documents(index: Index, documents: IntSequence, starts: IntSequence, ends: IntSequence) -> np.ndarray:
    """Return `documents` with each superseded one replaced by its current edition, where that still
    has the same context at `starts` to `ends`. All arrays have shape (occurrences,).
    """
    resolved = np.array(documents, np.int64)
    empty_indices = np.flatnonzero(index.document_bounds[resolved] == index.document_bounds[resolved + 1])
    pmids = index.read_column("pmid", resolved[empty_indices])
    if not any(pmids):
        return resolved
    editions = index.find_documents_by_field("pmid", list(filter(None, pmids)))
    editions = editions[index.document_bounds[editions] < index.document_bounds[editions + 1]]
    editions_by_pmid = {
        pmid: (number, text)
        for pmid, number, text in zip(
            index.read_column("pmid", editions), editions, index.read_texts(editions), strict=True
        )
    }
    old_texts = index.read_column("retained_text", resolved[empty_indices])
    for position, pmid, old_text in zip(empty_indices, pmids, old_texts, strict=True):
        if old_text and pmid in editions_by_pmid:
            number, new_text = editions_by_pmid[pmid]
            if _is_context_unchanged(old_text, new_text, int(starts[position]), int(ends[position])):
                resolved[position] = number
    return resolved


def _is_context_unchanged(old_text: str, new_text: str, start: int, end: int) -> bool:
    left = max(start - _UNCHANGED_CHARACTERS, 0)
    is_word_extended = end == len(old_text) and new_text[end : end + 1].isalnum()
    return new_text.startswith(old_text[left : end + _UNCHANGED_CHARACTERS], left) and not is_word_extended

"""Sampling the unlabelled text from which the vocabulary is built."""

import heapq
from collections.abc import Iterable, Iterator
from zlib import crc32

from sensewright.records import Document, Inventory

MAX_SAMPLE_DOCUMENTS = 20_000


def sample_documents(documents: Iterable[Document], inventory: Inventory) -> list[Document]:
    """Return the documents referenced by `inventory`, plus a hash-based sample of the rest."""
    referenced_ids = {
        context.document for entry in inventory.terms for sense in entry.senses for context in sense.contexts
    }
    referenced_documents = []

    def iter_unreferenced() -> Iterator[Document]:
        for document in documents:
            if document.id in referenced_ids:
                referenced_documents.append(document)
            else:
                yield document

    sample = heapq.nsmallest(
        MAX_SAMPLE_DOCUMENTS, iter_unreferenced(), key=lambda document: crc32(document.text.encode())
    )
    return referenced_documents + sample

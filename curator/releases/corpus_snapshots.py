"""Reading a corpus as it was when a release was made."""

import numpy as np

from induction.index import Index
from induction.index.index import IntSequence
from inventory.models import Corpus
from inventory.release_format import CorpusSnapshot, ReleaseReferences
from sensewright.records import Document


def take_snapshot(corpus: Corpus) -> CorpusSnapshot:
    index = Index(corpus.directory)
    is_changed = np.ones(index.document_count, bool)
    is_changed[index.find_documents_by_field("retained_id", [""])] = False
    return CorpusSnapshot(index.document_count, np.packbits(is_changed).tobytes().rstrip(b"\0"))


class ReleasedCorpus:
    """The documents of `corpus` with the ids and texts that they had when `references` were stored.

    Patient ids are the current ones, so that the privacy rules use the latest information.
    """

    def __init__(self, corpus: Corpus, references: ReleaseReferences) -> None:
        self.index = Index(corpus.directory)
        self.document_count = self.index.document_count
        changed_mask = b""
        if references.snapshots is not None:
            is_released = references.corpora.get(corpus.pk) == corpus.key
            snapshot = references.snapshots[corpus.pk] if is_released else CorpusSnapshot(0, b"")
            self.document_count, changed_mask = snapshot.document_count, snapshot.changed_mask
        self._changed_mask = np.frombuffer(changed_mask + b"\0", np.uint8)

    def read_documents(self, numbers: IntSequence) -> list[Document]:
        """Return the documents `numbers` as released. A deleted document has no text."""
        numbers = np.asarray(numbers, np.int64)
        was_changed = self._changed_mask.take(numbers // 8, mode="clip") & (128 >> numbers % 8)
        return [
            document if is_current else document.get_original()
            for document, is_current in zip(self.index.read_documents(numbers), was_changed, strict=True)
        ]

    def count_readable(self, numbers: IntSequence) -> int:
        """Return how many of `numbers` have current or retained text."""
        numbers, bounds = np.asarray(numbers, np.int64), self.index.document_bounds
        empty_numbers = numbers[bounds[numbers] == bounds[numbers + 1]]
        return len(numbers) - self.index.read_column("retained_id", empty_numbers).count("")

"""Applying PubMed's revisions and deletions to a corpus that may contain other editions of the same records.

Cards, verdicts and releases refer to text by offset, so new text never reuses a document number. The old
document becomes a tombstone (no text) that records its edition, so that an old file cannot restore it, and
that retains its id and text for releases.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from zlib import crc32

from induction.index import DocumentMatcher, Index
from induction.index.shard_writing import DOCUMENT_COLUMNS
from sensewright.formats.revisions import Edition
from sensewright.formats.text import format_counts
from sensewright.records import Document

_BATCH_SIZE = 10_000
_REPLACED = "Records in the corpus replaced by a later version"
_DELETED = "Records in the corpus deleted by an update file"
_OUTDATED = "Records left out, since the corpus has a later version or deletion"

EditionHistory = dict[int, Document]  # the stored documents of one PMID, by document number


class PubmedUpdates:
    def __init__(self, index: Index, matcher: DocumentMatcher) -> None:
        self._index, self._matcher = index, matcher
        self._counts: Counter[str] = Counter()
        self._unmatched_deletions: list[Document] = []
        self._replacements: dict[int, Document] = {}  # replacements of stored documents, by number

    @property
    def deleted_count(self) -> int:
        return self._counts[_DELETED]

    def filter_additions(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield the `documents` to append. The matcher's `updates` are complete once this is exhausted."""
        yield from self._matcher.filter_new(self._filter_latest(iter(documents)))
        yield from self._unmatched_deletions

    def build_notes(self) -> list[str]:
        notes = format_counts({label: self._counts[label] for label in (_REPLACED, _DELETED, _OUTDATED)})
        if self._counts[_REPLACED] or self._counts[_DELETED]:
            notes.append(
                "Releases keep the earlier text. Cards keep the contexts that are unchanged, "
                "and a new run reads the revised text."
            )
        return notes

    def _filter_latest(self, documents: Iterator[Document]) -> Iterator[Document]:
        while batch := list(islice(documents, _BATCH_SIZE)):
            histories = self._load_histories([record.pmid for record in batch if record.pmid])
            for document in batch:
                if not document.pmid:
                    yield document
                elif not document.text:
                    self._apply_deletion(document, histories[document.pmid])
                elif self._apply_revision(document, histories[document.pmid]):
                    yield document

    def _load_histories(self, pmids: list[str]) -> dict[str, EditionHistory]:
        histories: dict[str, EditionHistory] = defaultdict(dict)
        numbers = self._index.find_documents_by_field("pmid", pmids).tolist() if pmids else []
        for number, stored in zip(numbers, self._index.read_documents(numbers), strict=True):
            histories[stored.pmid][number] = self._replacements.get(number, stored)
        return histories

    def _apply_deletion(self, deletion: Document, history: EditionHistory) -> None:
        edition = Edition.from_document(deletion)
        same_version = {
            key: document
            for key, document in history.items()
            if Edition.from_document(document).version == edition.version
        }
        tombstones = (Edition.from_document(document) for document in same_version.values() if not document.text)
        if any(not tombstone.digest and tombstone.file_number >= edition.file_number for tombstone in tombstones):
            return  # already applied
        number, stored = _find_current_edition(same_version)
        if stored is None:
            self._unmatched_deletions.append(deletion)
        elif edition.compare_recency(Edition.from_document(stored)) >= 0:
            self._replace_with_tombstone(
                number, history, edition._replace(revised=Edition.from_document(stored).revised), _DELETED
            )

    def _apply_revision(self, record: Document, history: EditionHistory) -> bool:
        """Apply `record` to `history`, and return whether it must be appended."""
        number, stored = _find_current_edition(history)
        is_outdated = any(_is_outdated(record, document) for document in history.values())
        if stored and stored.text == record.text:
            # All offsets are still valid, so the document keeps its number and contexts.
            is_changed = (stored.date, Edition.from_document(stored).version) != (
                record.date,
                Edition.from_document(record).version,
            )
            if is_changed and not is_outdated:
                self._replacements[number] = replace(stored, date=record.date, edition=record.edition)
                self._matcher.updates[number] |= {"date": record.date, "edition": record.edition}
            return False
        if is_outdated:
            self._counts[_OUTDATED] += 1
        elif stored:
            self._replace_with_tombstone(
                number, history, Edition.from_document(stored)._replace(digest=_compute_digest(stored)), _REPLACED
            )
        return not is_outdated

    def _replace_with_tombstone(self, number: int, history: EditionHistory, edition: Edition, count_label: str) -> None:
        original = history[number]
        tombstone = replace(
            edition.build_tombstone(original.pmid), retained_id=original.id, retained_text=original.text
        )
        self._replacements[number] = history[number] = tombstone
        self._matcher.exclude_document(number)
        self._matcher.updates[number] = {name: getattr(tombstone, name) for name in DOCUMENT_COLUMNS}
        self._counts[count_label] += 1


def _find_current_edition(history: EditionHistory) -> tuple[int, Document | None]:
    return next(((number, document) for number, document in history.items() if document.text), (-1, None))


def _is_outdated(record: Document, stored: Document) -> bool:
    new_edition, stored_edition = Edition.from_document(record), Edition.from_document(stored)
    if not stored.text and new_edition.version != stored_edition.version:
        return False
    if order := new_edition.compare_recency(stored_edition):
        return order < 0
    # With no order between the editions, `record` wins unless it was replaced or deleted before.
    return not stored.text and stored_edition.digest in ("", _compute_digest(record))


def _compute_digest(record: Document) -> str:
    return f"{crc32(record.text.encode()):x}"

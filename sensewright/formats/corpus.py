"""Reads documents from files of any supported format."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from sensewright.formats.catalogue import build_no_records_error, read_files
from sensewright.formats.options import DEFAULT_READ_OPTIONS, ReadOptions, ReadReport
from sensewright.formats.revisions import Revision, RevisionStore
from sensewright.records import Document

__all__ = ["ReadOptions", "ReadReport", "read_corpus"]


def read_corpus(
    paths: Sequence[Path],
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    report: ReadReport | None = None,
    *,
    for_matching: bool = False,
) -> Iterator[Document]:
    """Yield documents with unique ids. PubMed XML comes last, since a later file may revise it.

    With `for_matching`, the caller decides which documents are the same: repeats and ids are left as read,
    `has_generated_id` is set, and a blank document stands for each record that the files delete.
    """
    report = report or ReadReport()
    deduplicator = _Deduplicator(report, is_enabled=not for_matching)
    document_count = 0
    with closing(RevisionStore(report)) as revisions:
        for source, file_report, records in read_files(paths, "corpus", options, report):
            for record in records:
                if isinstance(record, Revision):
                    revisions.add_revision(record, source.stem, file_report)
                elif document := deduplicator.deduplicate_document(record):
                    file_report.documents += 1
                    document_count += 1
                    if for_matching and _is_generated(document.id, source.stem):
                        document = replace(document, has_generated_id=True)
                    yield document
        for file_report, record in revisions.iter_final_revisions():
            if not record.id:
                if for_matching:
                    document_count += 1
                    yield record
            elif document := deduplicator.deduplicate_document(record, store_id=False):
                file_report.documents += 1
                document_count += 1
                yield document
    if not document_count:
        raise build_no_records_error(paths, "document with text", report)


def _is_generated(id: str, file_stem: str) -> bool:
    stem, _, position = id.rpartition(":")
    return stem == file_stem and position.isdecimal()


class _Deduplicator:
    """Drops empty and duplicate documents, and gives a new id to a different text whose id is in use."""

    def __init__(self, report: ReadReport, is_enabled: bool) -> None:
        self._report, self._is_enabled = report, is_enabled
        self._hash_by_id: dict[str, int] = {}  # id -> content hash of its first document
        self._renamed_hashes: set[tuple[str, int]] = set()
        self._last_suffix: dict[str, int] = {}

    def deduplicate_document(self, document: Document, store_id: bool = True) -> Document | None:
        if not document.text or document.text.isspace():
            self._report.empty += 1
            return None
        if not self._is_enabled:
            return document
        id, content_hash = document.id, hash((document.text, document.patient, document.date))
        if id not in self._hash_by_id:
            if store_id:
                self._hash_by_id[id] = content_hash
            return document
        if self._hash_by_id[id] == content_hash or (id, content_hash) in self._renamed_hashes:
            self._report.duplicates += 1
            return None
        self._renamed_hashes.add((id, content_hash))
        suffix = self._last_suffix.get(id, 1) + 1
        while f"{id}~{suffix}" in self._hash_by_id:
            suffix += 1
        self._last_suffix[id] = suffix
        self._hash_by_id[f"{id}~{suffix}"] = content_hash
        self._report.renamed += 1
        return replace(document, id=f"{id}~{suffix}")

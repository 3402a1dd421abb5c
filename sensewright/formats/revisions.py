"""Applies PubMed's updates and deletions, in a temporary database so that memory stays constant."""

import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from sensewright.formats.options import FileReport, ReadReport
from sensewright.records import Document

_NLM_FILE = re.compile(r"(?:pubmed|medline)(\d\d)n(\d{4})", re.IGNORECASE)


class Revision(NamedTuple):
    """One version of a citation, or its deletion, as read from one file."""

    pmid: str
    version: int
    text: str | None  # None marks a deletion
    date: str = ""
    revised: str = ""  # YYYYMMDD


class Edition(NamedTuple):
    """The revision metadata that a corpus stores, to decide whether a later import supersedes it."""

    version: int
    file_number: int  # NLM's year and sequence number, or 0 if the file name has none
    revised: str = ""
    digest: str = ""  # hash of the text, set after the text is replaced

    @classmethod
    def from_document(cls, document: Document) -> "Edition":
        version, file_number, revised, digest = document.edition.split(" ")
        return cls(int(version), int(file_number), revised, digest)

    def __str__(self) -> str:
        return f"{self.version} {self.file_number} {self.revised} {self.digest}"

    def compare_recency(self, other: "Edition") -> int:
        """Return a positive number if `self` is later than `other`, a negative one if earlier, or else 0."""
        if self.version != other.version:
            return self.version - other.version
        if self.file_number and other.file_number and self.file_number != other.file_number:
            return self.file_number - other.file_number
        return int(self.revised) - int(other.revised) if self.revised and other.revised else 0

    def build_tombstone(self, pmid: str) -> Document:
        """Return the empty document that marks `pmid` as deleted."""
        return Document("", "", pmid=pmid, edition=str(self))


class RevisionStore:
    def __init__(self, report: ReadReport) -> None:
        self._report = report
        self._file_reports: list[FileReport] = []
        self._rank = self._file_number = 0
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE revision (pmid, version, rank, file, text, date, number, revised)")

    def add_revision(self, revision: Revision, file_name: str, file_report: FileReport) -> None:
        if not self._file_reports or self._file_reports[-1] is not file_report:
            self._file_reports.append(file_report)
            # NLM file numbers define the order. A file without one ranks as the latest so far.
            match = _NLM_FILE.search(file_name)
            self._file_number = int(match[1] + match[2]) if match else 0
            self._rank = max(self._rank, self._file_number)
        pmid, version, text, date, revised = revision
        revised = revised if len(revised) == 8 and revised.isdecimal() else ""
        rank, file_index = self._file_number or self._rank, len(self._file_reports) - 1
        row = (pmid, version, rank, file_index, text, date, self._file_number, revised)
        self._database.execute("INSERT INTO revision VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def iter_final_revisions(self) -> Iterator[tuple[FileReport, Document]]:
        """Yield a tombstone per deleted version, then each PMID's highest remaining one, in read order."""
        if not self._file_reports:
            return
        self._database.executescript("""
            CREATE TABLE final_revision AS SELECT entry, pmid, version, live, had_text FROM (
                SELECT rowid AS entry, pmid, version, text IS NOT NULL AS live,
                    count(typeof(text) = 'text' OR NULL) OVER (PARTITION BY pmid, version) AS had_text,
                    row_number() OVER (PARTITION BY pmid, version ORDER BY rank DESC, rowid DESC) AS age
                FROM revision) WHERE age = 1;
            CREATE TABLE latest AS SELECT entry, max(version) FROM final_revision WHERE live GROUP BY pmid;
        """)
        count_query = "SELECT total(had_text), total(had_text AND NOT live), (SELECT count(*) FROM latest)"
        read_count, deleted_count, latest_count = self._database.execute(
            f"{count_query} FROM final_revision"
        ).fetchone()
        self._report.deleted += int(deleted_count)
        self._report.replaced += int(read_count - deleted_count - latest_count)
        for subquery in ("SELECT entry FROM final_revision WHERE NOT live", "SELECT entry FROM latest"):
            columns = "file, pmid, text, date, version, number, revised"
            query = f"SELECT {columns} FROM revision WHERE rowid IN ({subquery}) ORDER BY rowid"
            for file_index, pmid, text, date, *edition_fields in self._database.execute(query):
                edition = Edition(*edition_fields)
                if text is None:
                    yield self._file_reports[file_index], edition.build_tombstone(pmid)
                else:
                    yield (
                        self._file_reports[file_index],
                        Document(pmid, text, date=date, pmid=pmid, edition=str(edition)),
                    )

    def close(self) -> None:
        self._database.close()

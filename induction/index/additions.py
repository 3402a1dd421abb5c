"""Document identity: which incoming documents are new, and which complete a stored one.

Two documents are the same if their texts are equal, their ids are equal or one has no id of its own,
and their patients are equal or one has none. A temporary database keeps memory use constant.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from induction.index.index import Index
from sensewright.progress import ProgressCallback, ignore_progress
from sensewright.records import DUPLICATE_ID_SUFFIX, Document

FieldUpdates = dict[int, dict[str, str]]  # document number -> field of `Document` -> new value

_REPEAT_MARK = re.compile(DUPLICATE_ID_SUFFIX)
# An index does not store whether an id was generated, so stored ids are recognised by this form: FILE:ROW.
_GENERATED_ID = re.compile(r".+:\d+", re.DOTALL)
_SCHEMA = """
    PRAGMA cache_size = -64000;
    CREATE TABLE document (
        number INTEGER PRIMARY KEY, id, patient, date, kind, is_generated, base_id, text_hash
    );
    CREATE TABLE repeat (base_id PRIMARY KEY, last_suffix);
    CREATE TABLE matched (number INTEGER PRIMARY KEY);
"""
_INDEXES = """
    CREATE INDEX by_id ON document (id);
    CREATE INDEX by_base_id ON document (text_hash, base_id, patient);
    CREATE INDEX by_patient ON document (text_hash, is_generated, patient);
"""
_INSERT = "INSERT INTO document VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_SAME_ID, _GENERATED, _NOT_GENERATED = "base_id = :base_id", "is_generated = 1", "is_generated = 0"


class _Row(NamedTuple):
    number: int
    id: str
    patient: str
    date: str
    kind: str
    is_generated: bool
    base_id: str  # `id` without a suffix such as ~2
    text_hash: int


class DocumentMatcher:
    """Matches documents against `index` and against those that `filter_new` has already yielded.

    Yielded documents are numbered from `index.document_count`, so they must all be appended in order.
    """

    def __init__(
        self,
        index: Index | None = None,
        progress: ProgressCallback = ignore_progress,
        is_rejected: Callable[[Document], bool] = lambda _: False,
    ) -> None:
        """`is_rejected` is called for each new document, and those for which it is true are left out."""
        self._is_rejected = is_rejected
        self.rejected_count = 0
        self.stored_count = self._next_number = index.document_count if index else 0
        self.updates: FieldUpdates = defaultdict(dict)  # complete once `filter_new` is exhausted
        self.repeated_count = 0  # incoming documents that match an earlier incoming one
        self.renamed_count = 0  # new documents stored as ID~2, ID~3...
        self.conflict_count = 0  # matches with another date or type, which is ignored
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_SCHEMA)
        if index:
            self._database.executemany(_INSERT, _read_rows(index, progress))
        self._database.executescript(_INDEXES)

    def close(self) -> None:
        self._database.close()

    def exclude_document(self, number: int) -> None:
        """Free the id of the stored document `number`, and match nothing against it."""
        self._database.execute("DELETE FROM document WHERE number = ?", (number,))

    def filter_new(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield the `documents` that match no earlier one, with unique ids. Others add to `updates`."""
        for document in documents:
            if document.id:  # a PubMed deletion has no id and no text
                row = _build_row(self._next_number, document, document.has_generated_id)
                if matches := self._find_matches(row):
                    self._merge_document(row, matches)
                    continue
                if self._is_rejected(document):
                    self.rejected_count += 1
                    continue
                if (unique_id := self._allocate_id(row.id)) != row.id:
                    self.renamed_count += 1
                    document, row = replace(document, id=unique_id), row._replace(id=unique_id)
                self._database.execute(_INSERT, row)
            self._next_number += 1
            yield document
        self._complete_stored_copies()

    def _find_matches(self, row: _Row) -> list[_Row]:
        """Return the best match of `row`, or two matches if it has no patient to choose by."""
        if not self._database.execute("SELECT 1 FROM document WHERE text_hash = ?", (row.text_hash,)).fetchone():
            return []
        if row.is_generated:
            scope_groups = [[_SAME_ID], [_GENERATED, _NOT_GENERATED]]
        else:  # own ids such as PMID:1 and PMID:2 have the generated form, and must not match each other
            scope_groups = [[_SAME_ID]] if _GENERATED_ID.fullmatch(row.base_id) else [[_SAME_ID], [_GENERATED]]
        conditions = ["patient = :patient", "patient = ''" if row.patient else "patient > ''"]
        parameters = row._asdict()
        for scopes in scope_groups:
            for condition in conditions:
                query = " UNION ALL ".join(
                    f"SELECT * FROM document WHERE text_hash = :text_hash AND {scope} AND {condition}"
                    for scope in scopes
                )
                limit = 1 if row.patient else 2
                if matches := self._database.execute(f"{query} LIMIT {limit}", parameters).fetchall():
                    return [_Row(*match) for match in matches]
        return []

    def _merge_document(self, row: _Row, matches: list[_Row]) -> None:
        match = matches[0]
        is_first_match = self._database.execute("INSERT OR IGNORE INTO matched VALUES (?)", (match.number,)).rowcount
        if match.number >= self.stored_count or not is_first_match:
            self.repeated_count += 1
        if match.is_generated and not row.is_generated:
            self._database.execute(
                "UPDATE document SET is_generated = 0, base_id = ? WHERE number = ?", (row.base_id, match.number)
            )
            if match.base_id != row.base_id:
                self._update_field(match.number, "id", self._allocate_id(row.id))
                if match.number < self.stored_count:
                    self.updates[match.number]["retained_id"] = match.id
        if matches[-1].patient != match.patient:
            return  # several patients have this text, and `row` does not say whose date or type it gives
        field_values = {name: (getattr(match, name), getattr(row, name)) for name in ("patient", "date", "kind")}
        self.conflict_count += any(
            old_value and new_value and old_value != new_value for old_value, new_value in field_values.values()
        )
        for name, (old_value, new_value) in field_values.items():
            if new_value and not old_value:
                self._update_field(match.number, name, new_value)

    def _complete_stored_copies(self) -> None:
        """Give each matched document's patient to its copies without one, which older imports made."""
        query = "SELECT document.* FROM matched CROSS JOIN document USING (number) WHERE patient > ''"
        for row in map(_Row._make, self._database.execute(query)):
            copies = self._database.execute(
                "SELECT number FROM document WHERE text_hash = :text_hash AND patient = '' "
                f"AND {_GENERATED if row.is_generated else _SAME_ID}",
                row._asdict(),
            )
            for (number,) in copies.fetchall():
                self._update_field(number, "patient", row.patient)

    def _update_field(self, number: int, name: str, value: str) -> None:
        self._database.execute(f"UPDATE document SET {name} = ? WHERE number = ?", (value, number))
        self.updates[number][name] = value

    def _allocate_id(self, id: str) -> str:
        """Return `id` if no document has it, or else the next unused one of ID~2, ID~3..."""
        if not self._is_used(id):
            return id
        previous = self._database.execute("SELECT last_suffix FROM repeat WHERE base_id = ?", (id,)).fetchone()
        suffix = previous[0] + 1 if previous else 2
        while self._is_used(f"{id}~{suffix}"):
            suffix += 1
        self._database.execute("REPLACE INTO repeat VALUES (?, ?)", (id, suffix))
        return f"{id}~{suffix}"

    def _is_used(self, id: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM document WHERE id = ?", (id,)).fetchone())


def _build_row(number: int, document: Document, is_generated: bool) -> _Row:
    base_id = _REPEAT_MARK.sub("", document.id)
    metadata = document.id, document.patient, document.date, document.kind
    return _Row(number, *metadata, is_generated, base_id, hash(document.text))


def _read_rows(index: Index, progress: ProgressCallback) -> Iterator[_Row]:
    with index.disable_shard_cache():
        for shard, entry in zip(index.shards, index.manifest.shards, strict=True):
            progress("Reading the stored documents", shard.first_document, index.document_count)
            numbers = range(shard.first_document, shard.first_document + entry.documents)
            for number, document in zip(numbers, index.read_documents(numbers), strict=True):
                if document.id:
                    base_id = _REPEAT_MARK.sub("", document.id)
                    is_generated = bool(_GENERATED_ID.fullmatch(base_id)) and not document.retained_id
                    yield _build_row(number, document, is_generated)

"""Notes in a table: MIMIC-III, MIMIC-IV, OMOP's NOTE, or a hospital's own extract."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import chain, groupby, pairwise

from sensewright.formats import limits
from sensewright.formats.dates import MISSING_VALUES, normalize_dates
from sensewright.formats.source import Source
from sensewright.formats.tables.columns import MAX_COLUMN_NAME_LENGTH, get_column_keys, normalize_column_name
from sensewright.formats.tables.delimited import SAMPLE_ROWS
from sensewright.formats.tables.patient_columns import (
    ColumnSample,
    find_id_columns,
    find_possible_columns,
    read_batches,
    select_patient_column,
)
from sensewright.formats.tables.patient_headers import HeaderKind, classify_header
from sensewright.formats.tables.table import Table
from sensewright.formats.text import NULL_VALUES, normalize_field, normalize_newlines, prepend_title
from sensewright.records import Document

Record = tuple[int, dict[str, str]]
_UNNUMBERED = -1


def find_columns(table: Table) -> dict[str, int]:
    """Return the index of each role but the patient, which `add_patient_column` selects."""
    roles = {key: role for key, role in table.roles.items() if key != "patient"}
    columns = replace(table, roles=roles).resolve_columns()
    if "part" in columns and "part" not in table.source.options.columns and not _has_part_numbers(table, columns):
        del columns["part"]
    # Epic numbers the lines of each version of a note from 1, and NOTE_CSN_ID is the version.
    names = list(map(normalize_column_name, table.header))
    if "part" in columns and "notecsnid" in names and "id" not in table.source.options.columns:
        columns["id"] = names.index("notecsnid")
    return columns


def add_patient_column(table: Table, columns: dict[str, int]) -> dict[str, int]:
    """Return `columns` with the patient column of `table`, if it has one."""
    patient = select_patient_column(_sample_columns(table, columns), table.source)
    if patient is None:
        return columns
    selected_columns = table.source.options.columns
    return {key: index for key, index in columns.items() if index != patient or key in selected_columns} | {
        "patient": patient
    }


def _sample_columns(table: Table, columns: dict[str, int]) -> ColumnSample:
    @cache
    def read_rows() -> list[list[str]]:
        further_rows = next(read_batches(table.remaining_rows, lambda row: sum(map(len, row.cells))), [])
        table.remaining_rows = chain(further_rows, table.remaining_rows)
        header = table.sample[0].cells if table.has_header else None
        return [
            row.cells for row in chain(table.first_rows, further_rows) if not row.parse_error and row.cells != header
        ]

    def get_values(index: int) -> list[str]:
        return [normalize_field(cells[index][:200]) if index < len(cells) else "" for cells in read_rows()]

    # A join repeats a name such as patient_id, and its first column keeps that name.
    header = table.header
    names = [
        name if 0 < len(name) < MAX_COLUMN_NAME_LENGTH and not name.isdecimal() and header.index(name) == index else key
        for index, (name, key) in enumerate(zip(header, get_column_keys(header), strict=True))
    ]
    return ColumnSample(names, set(columns.values()), get_values, is_table=True)


def _has_part_numbers(table: Table, columns: dict[str, int]) -> bool:
    """Return whether the `part` column numbers the rows of split notes, tolerating a few invalid values."""
    parts = [part for part in map(_parse_part_number, table.get_sample_values(columns["part"])) if part != _UNNUMBERED]
    invalid_count = parts.count(None)
    if not invalid_count:
        return True
    ids = table.get_sample_values(columns["id"]) if "id" in columns else []
    if len(set(ids)) < len(ids):
        return invalid_count < len(parts)
    # If rows are sorted by part number, the sample may repeat no id.
    return len(table.sample) == SAMPLE_ROWS and 10 * invalid_count < len(parts)


def _parse_part_number(raw_value: str) -> int | None:
    """Return the part number in `raw_value`, `_UNNUMBERED` if it is missing, or None if it is invalid."""
    value = normalize_field(raw_value)
    if value.lower() in MISSING_VALUES:
        return _UNNUMBERED
    match = re.fullmatch(r"(\d{1,9})([.,](0|00|0{4,}))?", value)
    return int(match[1]) if match else None


def guess_columns(table: Table) -> dict[str, int]:
    """Return `find_columns`, completed by a guess from values and partial names, for the user to confirm."""
    columns = find_columns(table)
    unused_columns = [index for index in table.find_nonempty_columns() if index not in columns.values()]
    if "text" not in columns and unused_columns:
        columns["text"] = max(unused_columns, key=table.compute_mean_length)
    sample = _sample_columns(table, columns)
    options = replace(table.source.options, ask_patient_column=False)
    if (patient := select_patient_column(sample, replace(table.source, options=options))) is not None:
        columns = {key: index for key, index in columns.items() if index != patient} | {"patient": patient}
    # A column that may identify patients gets no other role, so that the import asks about it.
    reserved = {*find_id_columns(sample), *find_possible_columns(sample)}
    unused_columns = [
        index
        for index in unused_columns
        if index not in reserved and classify_header(sample.names[index]) is not HeaderKind.PATIENT_DETAIL
    ]
    hints = {"date": "date|time|dt$|dttm", "type": "type|categ", "id": "id$|key$|nr$"}
    for key, hint in hints.items():
        matching_columns = [
            index
            for index in unused_columns
            if index not in columns.values() and re.search(hint, normalize_column_name(table.header[index]))
        ]
        if key not in columns and key not in table.source.options.columns and matching_columns:
            columns[key] = matching_columns[0]
    return columns


def read_documents(table: Table) -> Iterator[Document]:
    source = table.source
    table.require_columns(columns := find_columns(table))
    columns = add_patient_column(table, columns)
    records: Iterable[Record] = table.iter_records(columns)
    if "part" in columns and "id" in columns:
        records = _join_split_notes(records, source)
    elif "part" in source.options.columns and "part" in columns:
        raise source.build_error(None, "rows can only be joined into notes if a column is chosen as the document id")
    documents = (
        (line, _build_document(row, f"{source.stem}:{number}")) for number, (line, row) in enumerate(records, 1)
    )
    return normalize_dates(documents, source)


def _build_document(row: dict[str, str], fallback_id: str) -> Document:
    id, title, patient, date, kind = (_get_field(row, key) for key in ("id", "title", "patient", "date", "type"))
    text = "" if row["text"] in NULL_VALUES else normalize_newlines(row["text"])
    return Document(id or fallback_id, prepend_title(title, text), patient, date, kind)


def _get_field(row: dict[str, str], key: str) -> str:
    return normalize_field(row.get(key, ""))


def _join_split_notes(records: Iterable[Record], source: Source) -> Iterator[Record]:
    """Yield one record per note, joining its rows by part number through a temporary database."""
    keys = ("id", "patient", "title", "date", "type")
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("CREATE TABLE piece (note, part, line, length, text, id, patient, title, date, type)")
        note_numbers: dict[tuple[str, str] | int, int] = {}
        for line, part, row in _iter_numbered_rows(records, source):
            id, patient, *_ = values = [_get_field(row, key) for key in keys]
            # Continuation rows often have only the note id.
            note = note_numbers.get((id, "")) if id and not patient else None
            if note is None:
                note = note_numbers.setdefault((id, patient) if id else line, len(note_numbers))
                note_numbers.setdefault((id, ""), note)
            text = "" if row["text"] in NULL_VALUES else row["text"]
            database.execute(
                "INSERT INTO piece VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (note, part, line, len(text), text, *values)
            )
        database.execute("CREATE INDEX in_order ON piece (note, part, line, length)")
        width = _detect_split_width(database)
        rows = database.execute(f"SELECT note, part, line, text, {', '.join(keys)} FROM piece ORDER BY 1, 2, 3")
        for _, group in groupby(rows, key=lambda row: row[0]):
            note_rows = list(group)
            part_texts = _deduplicate_parts([row[1:4] for row in note_rows], source)
            if sum(map(len, part_texts)) > limits.MAX_RECORD_BYTES:
                raise source.build_size_error(note_rows[0][2])
            values = [next(filter(None, column), "") for column in list(zip(*note_rows, strict=True))[4:]]
            yield (note_rows[0][2], {"text": _join_parts(part_texts, width), **dict(zip(keys, values, strict=True))})


def _iter_numbered_rows(records: Iterable[Record], source: Source) -> Iterator[tuple[int, int, dict[str, str]]]:
    """Yield each row's line, part number and values. A continuation row inherits a missing id and patient."""
    previous_row: dict[str, str] = {}
    expected_part = None
    for line, row in records:
        if (part := _parse_part_number(row["part"])) is None:
            source.report_damaged(line, f"the line number, in column {source.columns['part']}, is not a whole number")
            continue
        if part == expected_part and not _get_field(row, "id"):
            row = row | {key: previous_row[key] for key in ("id", "patient") if key in row and not _get_field(row, key)}
        previous_row, expected_part = row, None if part == _UNNUMBERED else part + 1
        yield line, part, row


def _deduplicate_parts(rows: list[tuple[int, int, str]], source: Source) -> list[str]:
    """Return the distinct texts of (part, line, text) `rows`. Two texts for one part are a damaged record."""
    part_texts: dict[tuple[int, str], None] = {}
    previous_part = None
    for part, line, text in rows:
        if (part, text) in part_texts:
            source.report.duplicates += 1
        elif part == _UNNUMBERED and rows[-1][0] != _UNNUMBERED:
            if text.strip():
                source.report_damaged(line, "the line number is missing, so the row has no place in its note")
        elif part > 0 and part == previous_part:
            source.report_damaged(line, "another row has this id and line number, so choose another column as the id")
        else:
            part_texts[part, text] = None
        previous_part = part
    return [text for _, text in part_texts]


def _detect_split_width(database: sqlite3.Connection) -> int | None:
    """Return the fixed length at which the export split its notes, or None if there is none."""
    lengths = database.execute(
        "SELECT length, count(*) FROM piece AS this WHERE EXISTS "
        "(SELECT 1 FROM piece WHERE note = this.note AND part > this.part) GROUP BY length ORDER BY length"
    ).fetchall()
    if not lengths:
        return None
    max_length, count = lengths[-1]
    is_field_size = max_length % 50 == 0 or (
        max_length >= 255 and 1 in (max_length.bit_count(), (max_length + 1).bit_count())
    )
    is_majority = 2 * count > sum(count for _, count in lengths)
    return max_length if is_majority and (count > 1 or is_field_size) else None


def _join_parts(part_texts: list[str], width: int | None) -> str:
    """Join `part_texts`, adding a line break unless a part fills `width` or whitespace separates them."""
    parts = part_texts[:1]
    for previous_text, text in pairwise(part_texts):
        is_continuation = len(previous_text) == width or previous_text[-1:].isspace() or text[:1].isspace()
        parts += [text] if is_continuation else ["\n", text]
    return "".join(parts)

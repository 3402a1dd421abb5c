"""JSON Lines: one document a line. A JSON array of the same objects is read too."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import msgspec

from sensewright.formats import limits
from sensewright.formats.dates import normalize_dates
from sensewright.formats.source import Source
from sensewright.formats.tables.columns import NOTE_ROLES, match_columns, normalize_column_name
from sensewright.formats.tables.patient_columns import read_batches, read_patients
from sensewright.formats.text import normalize_field, prepend_title
from sensewright.records import Document

_decode = msgspec.json.Decoder().decode
_ROLES = ("text", "id", "title", "type", "date")
_MAX_FIELD_DEPTH = 3


def read_documents(source: Source) -> Iterator[Document]:
    return normalize_dates(_iter_documents(source), source)


class _Record(NamedTuple):
    line: int
    id: str
    text: str
    date: str
    kind: str
    fields: dict[str, Any]


def _iter_documents(source: Source) -> Iterator[tuple[int, Document]]:
    selected_fields = tuple(source.options.columns.items())
    for batch in read_batches(_read_records(source, selected_fields), _measure_record):
        fields = [record.fields for record in batch]
        patients = read_patients(
            fields, source, partial(_match_fields, selected_fields=selected_fields), _format_scalar
        )
        for (line, id, text, date, kind, _), patient in zip(batch, patients, strict=True):
            yield line, Document(id, text, patient, date, kind)


def _measure_record(record: _Record) -> int:
    return sum([len(value) for value in record.fields.values() if type(value) is str])


def _flatten_fields(record: dict[str, Any], depth: int = 1) -> dict[str, Any]:
    """Return the scalar fields of `record`, with those of nested objects named `parent.child`."""
    fields = {}
    for name, value in record.items():
        if type(value) is list:
            value = value[0] if len(value) == 1 else None
        if type(value) is not dict:
            fields[name] = None if type(value) is list else value
        elif depth < _MAX_FIELD_DEPTH:
            fields |= {f"{name}.{child}": item for child, item in _flatten_fields(value, depth + 1).items()}
    return fields


def _read_records(source: Source, selected_fields: tuple[tuple[str, str], ...]) -> Iterator[_Record]:
    is_multiline = re.match(r"\s*(\[|\{\s*\n)", source.head_text)
    for line, record in _parse_array(source) if is_multiline else _parse_lines(source):
        if not isinstance(record, dict):
            source.report_damaged(line, "the record is not a JSON object")
            continue
        keys = _match_fields(tuple(record), selected_fields)
        text, id, title, kind, date = map(record.get, keys)
        if keys[0] is None and keys[2] is None:
            source.report_damaged(line, f"the record has no '{source.options.columns.get('text', 'text')}' field")
        elif not isinstance(text, str | None) or not isinstance(title, str | None):
            source.report_damaged(line, "the text or title is not a string")
        else:
            # Results are joined to the user's own data by id, so a string keeps all but its padding.
            id = (id.strip("\0 ") if isinstance(id, str) else _format_scalar(id)) or f"{source.stem}:{line}"
            date = _format_scalar(date) or _format_scalar(record.get("year"))
            yield _Record(line, id, prepend_title(title, text), date, _format_scalar(kind), _flatten_fields(record))


@lru_cache(maxsize=256)
def _match_fields(fields: tuple[str, ...], selected_fields: tuple[tuple[str, str], ...]) -> tuple[str | None, ...]:
    """Return the field name for each of `_ROLES`, or None where there is none."""
    keys: dict[str, str | None] = {role: fields[index] for role, index in match_columns(fields, NOTE_ROLES).items()}
    for role, name in selected_fields:
        keys[role] = next(
            (field for field in fields if normalize_column_name(field) == normalize_column_name(name)), None
        )
    return tuple(map(keys.get, _ROLES))


def _format_scalar(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return normalize_field(str(value)) if isinstance(value, str | int | float) else ""


def _parse_lines(source: Source) -> Iterator[tuple[int, Any]]:
    lines: Iterable[str | bytes] = source.iter_byte_lines() if source.has_utf8_lines else source.iter_lines()
    for line_number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        try:
            yield line_number, _decode(line)
        except (ValueError, RecursionError):
            try:
                yield line_number, _parse_lenient_json(line)
            except UnicodeError:
                source.report_damaged(line_number, "the text is not valid UTF-8")
            except (ValueError, RecursionError):
                source.report_damaged(line_number, "the line is not valid JSON, or is truncated")


def _parse_array(source: Source) -> Iterator[tuple[int, Any]]:
    try:
        records = _parse_lenient_json(source.read_bytes(limits.MAX_IN_MEMORY_BYTES))
    except (ValueError, RecursionError) as error:
        raise source.build_error(getattr(error, "lineno", 1), "the file is not valid JSON, or is truncated") from None
    source.position_unit = "record"
    return enumerate(records if isinstance(records, list) else [records], 1)


def _parse_lenient_json(content: str | bytes) -> Any:
    """Parse `content`, accepting the NaN and lone surrogates that Python's `json` module writes."""
    serialized = json.dumps(json.loads(content, parse_constant=lambda name: None), ensure_ascii=False)
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", serialized))

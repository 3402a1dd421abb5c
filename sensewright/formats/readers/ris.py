"""RIS, as reference managers and databases export it: a record runs from `TY  - ` to `ER  - `."""

import re
from collections.abc import Iterator

from sensewright.formats import limits
from sensewright.formats.dates import parse_publication_date
from sensewright.formats.source import Source
from sensewright.formats.text import prepend_title
from sensewright.records import Document

_FIELD = re.compile(r"([A-Z][A-Z0-9])(?:\s\s|(?<=TY|ER)\s)[-–—](?:\s|$)(.*)")
# Text copied from a web page has single spaces. Elsewhere `AD - ` may start a line of an abstract.
_SINGLE_SPACED_FIELD = re.compile(r"([A-Z][A-Z0-9])\s\s?[-–—](?:\s|$)(.*)")
Fields = dict[str, list[str]]


def read_documents(source: Source) -> Iterator[Document]:
    for number, fields in enumerate(_iter_records(source), 1):
        id = _get_first_value(fields, "AN", "DO", "ID") or f"{source.stem}:{number}"
        text = prepend_title(_get_first_value(fields, "TI", "T1", "CT", "BT"), _get_first_value(fields, "AB", "N2"))
        # DA is more precise, but some databases store the export date there.
        year, full_date = (
            parse_publication_date(_get_first_value(fields, "PY", "Y1")),
            parse_publication_date(_get_first_value(fields, "DA")),
        )
        yield Document(id, text, date=full_date if full_date.startswith(year) else year)


def _get_first_value(fields: Fields, *tags: str) -> str:
    return next(filter(None, (" ".join(fields.get(tag, ())).strip() for tag in tags)), "")


def _iter_records(source: Source) -> Iterator[Fields]:
    fields: Fields | None = None
    parts: list[str] = []
    start_line = length = 0
    pattern = _FIELD if re.search(r"(?i)\b(?:TI|T1|AB)\s\s[-–—]", source.head_text) else _SINGLE_SPACED_FIELD
    if not re.search(r"TY\s", source.head_text):
        pattern = re.compile(pattern.pattern, re.IGNORECASE)
    for line_number, line in enumerate(source.iter_lines(), 1):
        field = pattern.match(line := line.rstrip().lstrip("\ufeff"))
        tag = field[1].upper() if field else ""
        if tag == "TY":
            if fields is not None:
                source.report_damaged(start_line, "the record has no ER line")
            fields, parts, start_line, length = {}, [], line_number, 0
        elif fields is None:  # databases put numbers and links between records
            if tag == "ER":
                source.report_damaged(line_number, "the record has no TY line")
        elif (length := length + len(line)) > limits.MAX_RECORD_BYTES:
            raise source.build_size_error(start_line)
        elif tag == "ER":
            yield fields
            fields = None
        elif field:
            parts = fields.setdefault(tag, [])
            parts.append(field[2].strip())
        elif line:
            parts.append(line.strip())
    if fields is not None:
        source.report_damaged(start_line, "the record has no ER line, so the file may be truncated")

"""MEDLINE text and .nbib: `TI  - ` tags, indented continuation lines, and an id to start each record."""

import re
from collections.abc import Iterator

from sensewright.formats import limits
from sensewright.formats.dates import parse_publication_date
from sensewright.formats.revisions import Revision
from sensewright.formats.source import Source
from sensewright.formats.text import prepend_title
from sensewright.records import Document

_FIELD = re.compile(r"([A-Z][A-Z0-9]{1,3})\s{0,2}[-–—](?:\s|$)(.*)", re.IGNORECASE)


def read_documents(source: Source) -> Iterator[Revision | Document]:
    for line, fields in _iter_records(source):
        values = {tag: " ".join(parts).strip() for tag, parts in fields.items()}
        pmid, other_id = values.get("PMID", ""), values.get("PMC") or values.get("OID", "")
        if "invalid_line" in values:
            source.report_damaged(int(fields["invalid_line"][0]), "the line has no MEDLINE tag and is not indented")
        elif not pmid.isdecimal() and (pmid or not other_id):
            source.report_damaged(line, "the record has no PMID")
        else:
            title = values.get("TI") or values.get("TT") or values.get("BTI")
            is_english = values.get("OABL", "eng") == "eng"
            abstract = values.get("AB") or (values.get("OAB") if is_english else "")
            date = parse_publication_date(values.get("CTDT", "")[:4] or values.get("DP", ""))
            text = prepend_title(title, abstract)
            revised = values.get("LR", "")
            yield Revision(pmid, 1, text, date, revised) if pmid else Document(other_id, text, date=date)


def _is_record_start(tag: str, fields: dict[str, list[str]]) -> bool:
    """PubMed starts a record with PMID. PubMed Central puts PMC before it, and ERIC starts with OWN."""
    if tag == "PMID":
        return fields.keys() != {"PMC"}
    return tag in ("PMC", "OWN") and tag == next(iter(fields))


def _iter_records(source: Source) -> Iterator[tuple[int, dict[str, list[str]]]]:
    """Yield each record's start line, and the lines of the first field with each tag."""
    fields: dict[str, list[str]] = {}
    parts: list[str] = []
    start_line = length = 0
    for line_number, line in enumerate(source.iter_lines(), 1):
        if not (line := line.rstrip().lstrip("\ufeff")):
            continue
        field = _FIELD.match(line)
        if field and fields and _is_record_start(field[1].upper(), fields):
            yield start_line, fields
            fields = {}
        if not fields:
            start_line, length = line_number, 0
        if (length := length + len(line)) > limits.MAX_RECORD_BYTES:
            raise source.build_size_error(start_line)
        if field:
            fields.setdefault(field[1].upper(), parts := [field[2].strip()])
        elif line[0].isspace():
            parts.append(line.strip())
        elif fields:  # anything above the first record is a title
            fields.setdefault("invalid_line", [str(line_number)])
    if fields:
        yield start_line, fields

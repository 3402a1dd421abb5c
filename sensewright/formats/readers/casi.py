"""UMN's Clinical Abbreviation Sense Inventory: `SF|sense|surface|start|end|section|text`, end inclusive."""

import re
from collections.abc import Iterator

from sensewright.formats.readers.note_table import add_patient_column
from sensewright.formats.tables.columns import ColumnRole, match_columns
from sensewright.formats.tables.table import Table
from sensewright.formats.text import normalize_field, normalize_whitespace
from sensewright.records import Document, LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term

SOURCE = "UMN CASI"
_COLUMNS = {
    "term": ColumnRole("", "sf abbreviation shortform term"),
    "sense": ColumnRole("", "targetlf lf sense longform expansion"),
    "surface": ColumnRole("", "sfrep surface representation"),
    "start": ColumnRole("", "startidx start startposition startpos"),
    "end": ColumnRole("", "endidx end endposition endpos"),
    "section": ColumnRole("", "section"),
    "text": ColumnRole("", "context text sample sentence"),
}
_NOT_A_SENSE = re.compile(r"(?i:UNSURED SENSE|GENERAL ENGLISH|MISTAKE\s*:.*)|NAME|MISTAKE")


def find_columns(table: Table) -> dict[str, int] | None:
    """Return the column index of each CASI field, or None if `table` is not CASI."""
    matches = match_columns(table.header, _COLUMNS)
    rows = [row.cells for row in table.sample]
    if len(matches) == len(_COLUMNS):
        columns = matches
    elif 2 * sum(map(_is_casi_row, rows)) > len(rows):
        table.assume_header(False)
        columns = {key: index for index, key in enumerate(_COLUMNS)}
    else:
        return None
    table.source.format_label = SOURCE
    return columns


def _is_casi_row(cells: list[str]) -> bool:
    if len(cells) < 7 or not all(re.fullmatch(r"\d{1,9}(\.0)?", cell.strip()) for cell in cells[3:5]):
        return False
    return float(cells[4]) - float(cells[3]) + 1 == len(cells[2].strip())


def read_documents(table: Table, columns: dict[str, int]) -> Iterator[Document]:
    if table.has_header:
        columns = add_patient_column(table, columns) | columns
    rows = _iter_rows(table, columns)
    return (Document(context.document, context.text, patient) for _, _, context, patient in rows)


def read_entries(table: Table, columns: dict[str, int]) -> Iterator[TermEntry]:
    terms: dict[str, tuple[str, dict[str, list[LabelledContext]]]] = {}
    for term, sense, context, _ in _iter_rows(table, columns):
        if not sense or _NOT_A_SENSE.fullmatch(sense):
            table.source.report.not_senses += 1
        else:
            terms.setdefault(term, (term, {}))[1].setdefault(sense, []).append(context)
    for term, senses in terms.values():
        tagged_words = (
            context.text[context.start : context.end] for contexts in senses.values() for context in contexts
        )
        yield TermEntry(
            Term.from_tagged_words(term, tagged_words),
            tuple(
                SenseEntry(name, sources=(SOURCE,), attested=True, contexts=tuple(contexts))
                for name, contexts in senses.items()
            ),
        )


def _iter_rows(table: Table, columns: dict[str, int]) -> Iterator[tuple[str, str, LabelledContext, str]]:
    records = table.iter_records(columns, join_extra_cells=not table.has_header)
    for row_index, (line, row) in enumerate(records):
        row["text"] = _restore_quotes(row)
        term, start = normalize_whitespace(row["term"]), row["start"].strip().removesuffix(".0")
        if not term or not re.fullmatch(r"\d{1,9}", start):
            table.source.report_damaged(line, "the row has no short form or no start position")
        elif span := _find_term_span(row["text"], term, row["surface"].strip(), int(start)):
            context = LabelledContext(row["text"], *span, f"{term}:{row_index}", row["section"].strip(), row_index)
            yield term, normalize_whitespace(row["sense"]), context, normalize_field(row.get("patient", ""))
        else:
            table.source.report_damaged(line, "the short form is not in the row's text, which may be truncated")


def _restore_quotes(row: dict[str, str]) -> str:
    """Return the row's text, restoring quotes that CSV parsing removed if the start offset requires them."""
    text, surface = row["text"].replace("\0", " "), row["surface"]
    start = int(row["start"][:9]) if row["start"].isdecimal() else 0
    quoted = '"' + text.replace('"', '""') + '"'
    return quoted if quoted.startswith(surface, start) and not text.startswith(surface, start) else text


def _find_term_span(text: str, term: str, surface: str, start: int) -> tuple[int, int] | None:
    """Return the span of `term` in `text`. CASI's own span includes punctuation, and may count bytes."""
    if not surface or not text.startswith(surface, start):
        matches = [*re.finditer(re.escape(surface or term), text, re.IGNORECASE)]
        if not matches:
            return None
        start, end = min(matches, key=lambda match: abs(match.start() - start)).span()
        surface = text[start:end]
    term_match = re.search(rf"(?<![^\W_]){re.escape(term)}(?![^\W_])", surface, re.IGNORECASE)
    if term_match := term_match or re.search(r"\w(.*\w)?", surface):
        return start + term_match.start(), start + term_match.end()
    return start, start + len(surface)

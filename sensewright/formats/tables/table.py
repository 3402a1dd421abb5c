"""Opens a table, finds its header below any title rows, and resolves its column roles."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from sensewright.errors import UserError
from sensewright.formats import limits
from sensewright.formats.options import ColumnsNeeded
from sensewright.formats.source import Source
from sensewright.formats.tables.binary_tables import read_parquet_rows, read_workbook_rows
from sensewright.formats.tables.columns import (
    MAX_COLUMN_NAME_LENGTH,
    ColumnRole,
    has_required_columns,
    match_columns,
    normalize_column_name,
)
from sensewright.formats.tables.delimited import SAMPLE_ROWS, Row, guess_separator, split_rows
from sensewright.formats.tables.escapes import unescape_row, uses_backslash_escapes
from sensewright.formats.tables.layouts import detect_glossary_separator, split_glossary_rows

_SAMPLE_LINES = 2_000
_MAX_TITLE_ROWS = 30
_MAX_TOTAL_ROWS = 3
# A database console's footer, or the DOS end-of-file character.
_FOOTER = re.compile(r"\(\d+ rows?( affected|\(s\) affected)?\)|\d+ rows? selected\.?|Completion time: \S+|\x1a")
_COUNT_UNIT = r"(rows|records|entries|notes|documents|terms|senses|count)"
_AMOUNT = rf"\d[\d.,' ]{{0,20}}(%|{_COUNT_UNIT})?"
_TOTAL = re.compile(rf"(?i)\s*(grand |sub)?(totals?|sum)( {_COUNT_UNIT})?:?(\s+{_AMOUNT})*+\s*")


@dataclass
class Table:
    source: Source
    roles: dict[str, ColumnRole]
    separator: str  # empty in a workbook or Parquet file
    sample: list[Row]  # the first rows, from the header on
    remaining_rows: Iterator[Row]
    has_header: bool = True

    @property
    def is_glossary(self) -> bool:
        return len(self.separator) > 1

    @property
    def width(self) -> int:
        if self.has_header:
            return len(self.sample[0].cells)
        return max(Counter(len(row.cells) for row in self.sample).most_common(1)[0][0], len(self.sample[0].cells))

    @property
    def header(self) -> list[str]:
        return [cell.strip() for cell in self.sample[0].cells] if self.has_header else [""] * self.width

    @property
    def first_rows(self) -> list[Row]:
        return self.sample[self.has_header :]

    def get_sample_values(self, column: int) -> list[str]:
        """Return the non-blank values of `column` in the sampled rows."""
        cells = (row.cells[column].strip() for row in self.first_rows if column < len(row.cells))
        return [cell for cell in cells if cell]

    def compute_mean_length(self, column: int) -> float:
        values = self.get_sample_values(column)
        return sum(map(len, values)) / max(len(values), 1)

    def find_nonempty_columns(self) -> list[int]:
        return [
            index
            for index in range(self.width)
            if any(row.cells[index : index + 1] not in ([], [""]) for row in self.sample)
        ]

    def assume_header(self, has_header: bool) -> None:
        """Set `has_header`, unless `options.header_row` or a Parquet schema determines it."""
        if self.source.options.header_row is None and not self.source.head.startswith(b"PAR1"):
            self.has_header = has_header

    def resolve_columns(self, guessed: dict[str, int] | None = None) -> dict[str, int]:
        """Return each role's column index: the user's selection, or else `guessed`, or else the header's."""
        selected_names = {key: name for key, name in self.source.options.columns.items() if key in self.roles}
        selected_columns = {key: self._find_column(name) for key, name in selected_names.items() if name}
        matches = match_columns(self.header, self.roles) if guessed is None else guessed
        return {
            key: index
            for key, index in matches.items()
            if key not in selected_names and index not in selected_columns.values()
        } | selected_columns

    def require_columns(self, columns: dict[str, int]) -> None:
        if missing := [role.label.lower() for key, role in self.roles.items() if role.required and key not in columns]:
            cause = f"no column is recognised as the {' or the '.join(missing)}, so choose the columns"
            raise ColumnsNeeded(self.source.format_message(self.sample[0].line, cause))

    def _find_column(self, name: str) -> int:
        for normalize in (str.strip, normalize_column_name):
            if normalize(name) and normalize(name) in (names := list(map(normalize, self.header))):
                return names.index(normalize(name))
        if name.isdecimal() and 1 <= int(name[:9]) <= self.width:
            return int(name[:9]) - 1
        raise ColumnsNeeded(self.source.format_message(self.sample[0].line, f"there is no column '{name}'"))

    def iter_records(
        self, columns: dict[str, int], is_optional: Callable[[str], bool] | None = None, join_extra_cells: bool = False
    ) -> Iterator[tuple[int, dict[str, str]]]:
        """Yield each row's line number and its value for each role in `columns`.

        A row may lack roles for which `is_optional` is true. With `join_extra_cells`, its last cell may
        contain separators.
        """
        width, header = self.width, self.sample[0].cells if self.has_header else None
        names = [name if len(name) < MAX_COLUMN_NAME_LENGTH else "" for name in self.header]
        self.source.columns = {key: names[index] or str(index + 1) for key, index in columns.items()}
        min_cell_count = 1 + max(index for key, index in columns.items() if not (is_optional and is_optional(key)))
        has_padding = header and width > 1 and all(name.startswith(" ") for name in header[1:])
        for line, cells, parse_error, is_unterminated in chain(self.first_rows, self.remaining_rows):
            if len(cells) > width and (join_extra_cells or width == 1):
                cells = [*cells[: width - 1], self.separator.join(cells[width - 1 :])]
            if parse_error:
                self.source.report_damaged(line, parse_error)
            elif len(cells) < (width if is_unterminated and self.has_header else min_cell_count) or any(
                map(str.strip, cells[width:])
            ):
                self.source.report_damaged(line, f"the table has {width} columns and this row {len(cells)}")
            elif cells != header:  # concatenated files repeat the header
                cells = [cell.removeprefix(" ") for cell in cells] if has_padding else cells
                yield (line, {key: cells[index] if index < len(cells) else "" for key, index in columns.items()})


def open_table(source: Source, roles: dict[str, ColumnRole]) -> Table:
    separator = ""
    if source.head.startswith(b"PAR1"):
        rows = read_parquet_rows(source)
    elif source.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        rows = read_workbook_rows(source, roles)
    else:
        lines = source.iter_lines()
        first_lines = list(islice(lines, _SAMPLE_LINES))
        if "term" in roles and not source.options.separator and (separator := detect_glossary_separator(first_lines)):
            rows = split_glossary_rows(chain(first_lines, lines), separator)
        else:
            separator = source.options.separator or guess_separator(first_lines, roles)
            if len(separator) != 1 or separator in '"\r\n':
                raise UserError(f"The separator must be one character, not a quote or newline: {separator!r}.")
            rows = split_rows(chain(first_lines, lines), separator)
            if "text" in roles and uses_backslash_escapes(split_rows(first_lines, separator)):
                source.report.count_assumption(r"Tables whose backslash escapes, such as \n, were decoded")
                rows = map(unescape_row, rows)
    first_line = source.options.header_row or 0
    rows = (row for row in _skip_blank_rows(rows, source) if row.line >= first_line)
    if not source.head.startswith(b"PAR1"):
        rows = _skip_total_rows(rows, source)
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        raise source.build_error(None, "the table has no rows")
    if separator and (separator == "\t" or first_lines[0].startswith('"')) and _has_row_names(sample):
        sample[0].cells.insert(0, "")
    if not first_line and not source.head.startswith(b"PAR1"):
        title_count = _count_title_rows(sample, roles, source.options.columns)
        if not match_columns(sample[title_count].cells, roles):  # with no header below it, it could be data
            for row in (row for row in sample[:title_count] if sum(map(bool, row.cells)) > 2):
                source.report_skipped(row.line, "it was taken to be a title")
        sample = sample[title_count:]
    if sample[0].parse_error:
        raise source.build_error(sample[0].line, sample[0].parse_error)
    if len(sample[0].cells) > limits.MAX_COLUMNS:
        raise source.build_error(sample[0].line, f"the table has more than the limit of {limits.MAX_COLUMNS:,} columns")
    table = Table(source, roles, separator, sample, rows, has_header=source.options.header_row != 0)
    if table.has_header and not match_columns(table.header, roles):
        is_selected_by_name = any(name and not name.isdecimal() for name in source.options.columns.values())
        table.assume_header(is_selected_by_name or not any(len(cell) > 80 or cell.isdecimal() for cell in table.header))
    return table


def _has_row_names(sample: list[Row]) -> bool:
    """Return whether the rows start with a row number that has no header cell, as R's write.table writes."""
    header, *rows = (row.cells for row in sample)
    is_numbered = len(header) > 1 and all(len(row) == len(header) + 1 and row[0].isdecimal() for row in rows)
    return is_numbered and not header[0].isdecimal() and any(row[-1].strip() for row in rows)


def _skip_blank_rows(rows: Iterator[Row], source: Source) -> Iterator[Row]:
    blank_count = 0
    for row in rows:
        if (row.parse_error or any(row.cells)) and not _is_blank(row):
            blank_count = 0
            yield row
        elif (blank_count := blank_count + 1) > limits.MAX_BLANK_ROWS:
            raise source.build_error(row.line, f"there are more than the limit of {limits.MAX_BLANK_ROWS:,} empty rows")


def _skip_total_rows(rows: Iterator[Row], source: Source) -> Iterator[Row]:
    """Yield `rows`, but skip and report final rows that have only a label such as Total and numbers."""
    pending_rows: deque[Row] = deque()
    for row in rows:
        pending_rows.append(row)
        is_total = not row.parse_error and sum(map(len, row.cells)) < 500 and _TOTAL.fullmatch("\t".join(row.cells))
        while len(pending_rows) > (_MAX_TOTAL_ROWS if is_total else 0):
            yield pending_rows.popleft()
    for row in pending_rows:
        source.report_skipped(row.line, "it was taken to be a row of totals")


def _is_blank(row: Row) -> bool:
    """Return whether `row` is empty, a console footer, or a horizontal rule."""
    cells = row.cells[1:] if row.cells and _FOOTER.fullmatch(row.cells[0]) else row.cells
    return not row.parse_error and all(
        not cell or cell.isspace() or ("---" in cell[:5] and not cell.strip("-+: ")) for cell in cells
    )


def _count_title_rows(sample: list[Row], roles: dict[str, ColumnRole], selection: dict[str, str]) -> int:
    """Return the number of rows in `sample` that precede the table."""
    widths = [sum(bool(cell.strip()) for cell in row.cells) for row in sample]
    modal_width = max(Counter(widths).items(), key=lambda item: (item[1] * (1 + (item[0] > 1)), item[0]))[0]
    names = {normalize_column_name(name) for name in selection.values() if name and not name.isdecimal()}
    for index, row in enumerate(sample[:_MAX_TITLE_ROWS]):
        matches = match_columns(row.cells, roles)
        # pandas and R leave the column of row numbers unnamed.
        has_index_column = row.cells[:1] == [""] and widths[index] + 1 == len(row.cells) == modal_width
        is_header = (has_index_column or len(set(matches.values())) > 1) and has_required_columns(matches, roles)
        if is_header or (names and names <= {normalize_column_name(cell[:200]) for cell in row.cells}):
            return index
        if (
            "text" in matches
            and len(row.cells) == 1
            and (modal_width == 1 or "text" in row.cells[0].lower().split("_"))
        ):
            return index
    # Leading rows of a different width, separated from the table by its only empty line.
    end_lines = [row.line + 1 + sum(cell.count("\n") for cell in row.cells) for row in sample]
    gaps = [index for index in range(1, len(sample)) if sample[index].line > end_lines[index - 1]]
    if len(gaps) == 1 and gaps[0] < min(_MAX_TITLE_ROWS, len(sample) / 2) and modal_width not in widths[: gaps[0]]:
        leading_rows = sample[: gaps[0]]
        if set(widths[gaps[0] :]) == {modal_width} and not any(
            match_columns(row.cells[1:], roles) for row in leading_rows
        ):
            return gaps[0]
    width = Counter(len(row.cells) for row in sample).most_common(1)[0][0]
    for index, row in enumerate(sample[:_MAX_TITLE_ROWS]):
        # A title has one cell, or a label and a value. A first row of data may lack a value too.
        is_label_and_value = widths[index] == 2 and (
            row.cells[0].rstrip().endswith(":") or modal_width > 4 or width - len(row.cells) > 1
        )
        if modal_width == 1 or not (widths[index] == 1 or is_label_and_value):
            return index
    return 0

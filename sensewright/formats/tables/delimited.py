"""Detects the separator of a delimited file, and splits quoted and unquoted rows."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from sensewright.formats import limits
from sensewright.formats.tables.columns import NOTE_ROLES, ColumnRole, has_required_columns, match_columns

SEPARATORS = "\t|;,"  # on a tie, the one that is rarest in prose wins
_RARE_SEPARATORS = "^~\x1f"
SAMPLE_ROWS = 100
_HEADER_LINE = re.compile(r'[\w "#/()-]{0,40}+([\t|;,][\w ".#/()-]{0,40}+)++\s*')
_BACKSLASH_ERROR = (
    "the file escapes with backslashes, as MySQL does, "
    "so export it as standard CSV, with cells in quotation marks and those inside doubled"
)


class Row(NamedTuple):
    line: int
    cells: list[str]
    parse_error: str = ""
    is_unterminated: bool = False  # no line ending, so the file may be truncated


def guess_separator(lines: list[str], roles: dict[str, ColumnRole]) -> str:
    if lines and (declaration := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):
        return declaration[1]

    def score_separator(separator: str) -> tuple[int, float, bool]:
        rows = [row for row in islice(split_rows(lines, separator), SAMPLE_ROWS) if any(row.cells) or row.parse_error]
        match_count = max((len(match_columns(row.cells, roles)) for row in rows if len(row.cells) > 1), default=0)
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        regularity = round(max(widths.values(), default=0) / max(len(rows), 1), 1)
        # A space after the separator indicates prose.
        space_flags = [row.cells[1].startswith(" ") for row in rows if len(row.cells) > 1]
        return (match_count * (match_count > 1), regularity, 2 * sum(space_flags) < len(space_flags))

    best_separator = max(SEPARATORS, key=score_separator)
    best_score = score_separator(best_separator)
    if not best_score[0]:
        if header_separator := _find_rare_separator(lines, roles):
            return header_separator
        rare_separator = max(_RARE_SEPARATORS, key=score_separator)
        if best_score[1] < 0.9 <= score_separator(rare_separator)[1] and len(lines) > 1:
            return rare_separator
    return best_separator if any(best_score) else ","


def _find_rare_separator(lines: list[str], roles: dict[str, ColumnRole]) -> str:
    """Return a rare separator between known column names, or "". A colon or space requires quoted names."""
    for line in lines[:20]:
        for separator in f"{_RARE_SEPARATORS}: ":
            name_pattern = r'"[\w .#/()-]{0,40}"' if separator in ": " else r'"?[\w .#/()-]{0,40}"?'
            if re.fullmatch(rf"{name_pattern}({re.escape(separator)}{name_pattern})+\s*", line[:2000]):
                matches = match_columns(next(split_rows([line], separator)).cells, roles)
                if len(matches) > 1 and has_required_columns(matches, roles):
                    return separator
    return ""


def is_note_table(head: str) -> bool:
    """Return whether `head` starts a table of notes, as opposed to a note that contains a table."""
    lines = io.StringIO(head, newline="").readlines()
    if not (any(_HEADER_LINE.fullmatch(line) for line in lines[:20]) or _find_rare_separator(lines, NOTE_ROLES)):
        return False
    separator = guess_separator(lines, NOTE_ROLES)
    rows = [row.cells for row in islice(split_rows(lines, separator), SAMPLE_ROWS) if any(row.cells)]
    for index, cells in enumerate(rows[:10]):
        matches = match_columns(cells, NOTE_ROLES)
        if "text" in matches and len(matches) > 1 and all(len(row) >= len(cells) for row in rows[index:-1][:3]):
            return True
    if len(rows) < 3:
        return False
    header, *body = rows[:-1] if len(rows) > 3 else rows  # the head may end within a row
    body = [cells for cells in body if len(cells) == len(header)]
    # Prose has commas and semicolons too, but not the same number in every line.
    min_width, min_rows = (2, 2) if separator in "\t|" else (3, 2)
    return (
        len(header) >= min_width
        and all(re.fullmatch(r"[\w -]{0,40}", cell) for cell in header)
        and len(body) >= max(min_rows, 0.8 * (len(rows) - 2))
        and (len(header) > 2 or all(re.search(r"\d", cells[0]) for cells in body))
        and any(len(cell) > 80 for cells in body for cell in cells)
    )


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_BYTES))
    stream = _PushbackLines(lines)
    quoted_reader = csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=False)
    opening_quote = re.compile(rf'(^|{re.escape(separator)}) ?"')
    padded_reader = csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=True)
    line_number, width = 1, 0  # `width` is the most frequent cell count so far
    widths: Counter[int] = Counter()
    for line in stream:
        cells, parse_error = line.rstrip("\r\n").split(separator), ""
        if '"' in line and (quote := opening_quote.search(line)):
            stream.push_back(stream.consumed)
            try:
                cells = next(padded_reader if quote[0].endswith(' "') and separator == "," else quoted_reader)
            except csv.Error as error:
                parse_error = "a quotation mark is not closed, or the file is truncated"
                if "limit" in str(error):
                    parse_error = f"a cell is longer than the limit of {limits.format_size(limits.MAX_RECORD_BYTES)}"
        is_malformed = bool(parse_error) or 0 < width < len(cells)
        if escaped_cells := _parse_escaped_row(stream, separator, width, is_malformed):
            cells, parse_error = escaped_cells, _BACKSLASH_ERROR
        elif (parse_error or len(stream.consumed) > 1) and _is_literal_quote(
            stream.consumed, separator, width, bool(parse_error)
        ):
            cells, parse_error = line.rstrip("\r\n").split(separator), ""
            stream.push_back(stream.consumed[1:])
            stream.consumed = [line]
        elif parse_error:
            cells = []
        yield Row(line_number, cells, parse_error, not stream.consumed[-1].endswith(("\n", "\r")))
        if len(cells) > 1 and not parse_error:
            widths[len(cells)] += 1
            width = len(cells) if widths[len(cells)] > widths[width] else width
        line_number += len(stream.consumed)
        stream.consumed = []


def _parse_escaped_row(stream: "_PushbackLines", separator: str, width: int, is_malformed: bool) -> list[str]:
    """Return the cells of the last consumed row if it parses only with backslash escapes, or else [].

    The cells determine the table's shape but are not imported, since writers differ in what they escape.
    """
    consumed_lines = stream.consumed
    if "\\" not in (row_text := "".join(consumed_lines)):
        return []
    # Files separated by tab or `|` are often unquoted, so their backslashes are literal.
    is_csv = separator in ",;"
    all_escaped = is_csv and 0 < row_text.count('\\"') == row_text.count('"')
    if not (all_escaped or (is_malformed and ('\\"' in row_text or (is_csv and f"\\{separator}" in row_text)))):
        return []
    stream.push_back(consumed_lines)
    with suppress(csv.Error):
        cells = next(csv.reader(stream, delimiter=separator, escapechar="\\", strict=True))
        if width in (0, len(cells)):
            return cells
    stream.push_back(stream.consumed)
    stream.consumed = list(islice(stream, len(consumed_lines)))
    return []


def _is_literal_quote(lines: list[str], separator: str, width: int, has_error: bool) -> bool:
    """Return whether a cell's opening quote is literal text, because each of `lines` is a complete row."""
    if has_error and len(lines) == 1:
        is_balanced = lines[0].count('"') % 2 == 0
        fits_width = not width or lines[0].count(separator) + 1 == width
        return (is_balanced and fits_width) or (separator in "\t|" and lines[0].endswith(("\n", "\r")))
    if lines[0].startswith('"') and not has_error:
        return False
    rows = [line.split(separator) for line in lines[:5] if line.strip()]
    # A quoted note may hold separators too, but its lines do not start like the row, with an id or a term.
    id_kinds = {(bool(row[0].strip()), row[0].isdecimal()) for row in rows}
    return separator in "\t|" and min(map(len, rows)) >= max(width, 2) and (has_error or len(id_kinds) == 1)


class _PushbackLines:
    """A line iterator with pushback. `consumed` lists the lines read for the current row."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._pushed_back: deque[str] = deque()
        self.consumed: list[str] = []

    def __iter__(self) -> "_PushbackLines":
        return self

    def __next__(self) -> str:
        line = self._pushed_back.popleft() if self._pushed_back else next(self._lines)
        self.consumed.append(line)
        return line

    def push_back(self, lines: list[str]) -> None:
        self._pushed_back.extendleft(reversed(lines))
        self.consumed = []

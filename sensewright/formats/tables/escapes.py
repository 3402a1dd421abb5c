"""Backslash escapes in table cells, as MySQL and PostgreSQL's text format write them."""

import re
from collections.abc import Iterable

from sensewright.formats.tables.delimited import Row

_CHARACTERS = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"} | {char: char for char in "\\'\"\n\r\t,;|"}
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
# An escaped line break, unless it may be a drive (C:\notes) or an alternative (y\n).
_ESCAPED_LINE_BREAK = re.compile(r"(?<!\b[A-Za-z])(?<!\b[A-Z]:)(?<!\\)(\\r)?\\[n\r\n]")
_NULL = "\\N"


def uses_backslash_escapes(rows: Iterable[Row]) -> bool:
    """Whether `rows` have an escaped line break, no unescaped one, and no backslash that is not an escape."""
    cells = [cell for row in rows if not row.parse_error for cell in row.cells if cell != _NULL]
    if not any("\\" in cell and _ESCAPED_LINE_BREAK.search(cell) for cell in cells):
        return False
    return all(
        set(_ESCAPE.findall(cell)) <= _CHARACTERS.keys() and not re.search(r"[\\\n]", _ESCAPE.sub("", cell))
        for cell in cells
    )


def unescape_row(row: Row) -> Row:
    cells = [_ESCAPE.sub(lambda escape: _CHARACTERS.get(escape[1], escape[0]), cell) for cell in row.cells]
    return row._replace(cells=cells)

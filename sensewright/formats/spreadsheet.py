"""Writes CSV in which no text cell is interpreted as a spreadsheet formula."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from typing import IO

# Leading apostrophes also match, so that `unescape_formula` always inverts `escape_formula`.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r\n])")


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]], file: IO[bytes]) -> None:
    """Write `header` and `rows` to `file`. The byte order mark tells Excel that it is UTF-8."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(map(escape_formula, header))
    writer.writerows([escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell

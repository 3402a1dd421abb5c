"""Detects human-readable layouts: database console output and glossaries."""

import re
from collections.abc import Iterable, Iterator

from sensewright.formats.tables.columns import INVENTORY_ROLES, NOTE_ROLES, has_required_columns, match_columns
from sensewright.formats.tables.delimited import Row

# psql's header and rule, or those of a box such as MySQL draws. The query may stand above them.
_CONSOLE_HEADER = re.compile(r"\s*+(?:.*\n){0,5}?(?P<names>.+)\n(?P<rule>-{3,}+(?:\+-++)*+|\+(?:-++\+)++)\n(?=[ |(])")
_CONSOLE_FOOTER = re.compile(r"(?m)^(\(\d+ rows?\)|\d+ rows? in set.*)$")
_CONSOLE_RECORDS = re.compile(r"\s*-\[ RECORD 1 \]")
_MIN_TRUNCATED_HEAD_LENGTH = 16_000  # in a longer head, the row-count footer may be cut off
_GLOSSARY_SEPARATORS = (": ", " = ", " - ", " – ", " — ")
_CELL_SEPARATOR = re.compile(r"[\t|]|[,;](?! |\d+-)")  # not as in "cancer, lung" or "1,25-dihydroxy"


def is_console_output(head: str) -> bool:
    """Return whether `head` is only a query's aligned result, and not a note that contains a table."""
    head = head.replace("\r\n", "\n")
    if not (header := _CONSOLE_HEADER.match(head)):
        return bool(_CONSOLE_RECORDS.match(head))
    footer = _CONSOLE_FOOTER.search(head, header.end())
    body = head[header.end() : footer.start() if footer else None]
    has_columns = "+" in header["rule"]
    lines = body.split("\n")[:-1]
    if not all(re.search(r"\||^\+-" if has_columns else "^ ", line) for line in lines if line):
        return False
    has_text_column = "text" in match_columns([name.strip() for name in header["names"].split("|")], NOTE_ROLES)
    # One column looks like an underlined title, but psql pads its name to the width of the rule.
    is_table = has_columns or (header["names"][-1] == " " and len(header["names"]) >= len(header["rule"]) - 1)
    return bool(footer) or (is_table and len(head) > _MIN_TRUNCATED_HEAD_LENGTH) or (has_columns and has_text_column)


def detect_glossary_separator(lines: list[str]) -> str:
    """Return the separator of `lines` such as `RA: room air`, or "" if they are table rows."""
    lines = [line.strip() for line in lines if line.strip()]
    for line in lines[:5]:
        if has_required_columns(match_columns(re.split("[\t|;,]", line), INVENTORY_ROLES), INVENTORY_ROLES):
            return ""
    pair_pattern = re.compile(rf'[^\t|;,"]{{1,60}}?({"|".join(_GLOSSARY_SEPARATORS)})')
    separators = [match[1] for line in lines if (match := pair_pattern.match(line))]
    if 2 * len(separators) <= len(lines) or 2 * sum(bool(_CELL_SEPARATOR.search(line)) for line in lines) > len(lines):
        return ""
    return max(_GLOSSARY_SEPARATORS, key=separators.count)


def split_glossary_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    return (Row(line_number, line.rstrip("\r\n").split(separator, 1)) for line_number, line in enumerate(lines, 1))

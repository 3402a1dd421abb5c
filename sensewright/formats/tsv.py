"""Tab-separated output, as every command writes it."""

import re

_NEEDS_QUOTES = re.compile(r'[\t\n\r"]')


def format_tsv_cell(text: str) -> str:
    """Quote `text` as in CSV. In some Python versions, `csv` does not quote a lone carriage return."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def format_tsv_line(*cells: str) -> str:
    return "\t".join(map(format_tsv_cell, cells)) + "\n"

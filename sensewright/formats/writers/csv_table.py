"""CSV with one sense per row."""

from typing import IO

from sensewright.formats.sense_table import HEADER, iter_sense_rows
from sensewright.formats.spreadsheet import escape_formula, write_csv
from sensewright.records import Inventory


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    rows = list(iter_sense_rows(inventory))
    write_csv(HEADER, rows, file)
    if count := sum(escape_formula(cell) != cell for row in rows for cell in row):
        return [f"Cells given a leading apostrophe, so that no spreadsheet takes them for formulas: {count:,}."]
    return []

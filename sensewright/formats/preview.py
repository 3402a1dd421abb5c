"""The first rows of a table and its guessed columns, for the user to confirm or correct."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sensewright.formats.catalogue import Purpose, detect_format
from sensewright.formats.containers import open_sources
from sensewright.formats.options import DEFAULT_READ_OPTIONS, ReadOptions, ReadReport
from sensewright.formats.readers import casi, inventory_table, note_table, umn_inventory, vocabulary_table
from sensewright.formats.sense_table import is_sense_table
from sensewright.formats.tables.columns import ROLES, ColumnRole, get_column_keys
from sensewright.formats.tables.table import Table, open_table

_PREVIEW_ROWS = 8
_MAX_CELL_LENGTH = 300
_MAX_SEARCHED_FILES = 50
_COLUMN_GUESSERS = {
    "corpus": note_table.guess_columns,
    "inventory": inventory_table.guess_columns,
    "vocabulary": vocabulary_table.find_columns,
}


@dataclass(frozen=True)
class Preview:
    file: str
    header: list[str]  # "Column 3" where a column has no name
    keys: list[str]  # the value that selects each column in `ReadOptions.columns`
    rows: list[list[str]]  # truncated cells of corpus text, which must not be logged
    roles: dict[str, ColumnRole]  # the selectable roles
    columns: dict[str, str]  # role -> key; the guess, as `ReadOptions.columns` takes it
    header_row: int  # its line, or 0 if the table has no header


def build_preview(
    paths: Path | Sequence[Path], purpose: Purpose = "corpus", options: ReadOptions = DEFAULT_READ_OPTIONS
) -> Preview | None:
    """Return a preview of the first table in `paths` with selectable columns, or None if there is none."""
    sources = open_sources([paths] if isinstance(paths, Path) else paths, options, ReadReport())
    for _, source in zip(range(_MAX_SEARCHED_FILES), sources, strict=False):
        if source.head_text.strip() and detect_format(source, purpose).module == "table":
            table = open_table(source, ROLES[purpose])
            if not (casi.find_columns(table) or is_sense_table(table) or umn_inventory.is_umn_inventory(table)):
                return _build_table_preview(table, _COLUMN_GUESSERS[purpose](table))
    return None


def _build_table_preview(table: Table, columns: dict[str, int]) -> Preview:
    names = table.header
    keys = get_column_keys(names)
    rows = [
        [*row.cells, *[""] * table.width][: table.width]
        for row in table.first_rows[:_PREVIEW_ROWS]
        if not row.parse_error
    ]
    return Preview(
        file=table.source.name,
        header=[_truncate_cell(name) or f"Column {index + 1}" for index, name in enumerate(names)],
        keys=keys,
        rows=[list(map(_truncate_cell, row)) for row in rows],
        roles=table.roles,
        columns={role: keys[index] for role, index in columns.items()},
        header_row=table.sample[0].line if table.has_header else 0,
    )


def _truncate_cell(cell: str) -> str:
    return cell if len(cell) <= _MAX_CELL_LENGTH else cell[:_MAX_CELL_LENGTH] + "…"

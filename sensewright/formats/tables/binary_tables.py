"""Reads the rows of a workbook or Parquet file, with every value as text."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import IO, Any

from sensewright.formats import limits
from sensewright.formats.source import Source
from sensewright.formats.tables.columns import ColumnRole, has_required_columns, match_columns
from sensewright.formats.tables.delimited import Row


def read_workbook_rows(source: Source, roles: dict[str, ColumnRole]) -> Iterator[Row]:
    """Yield the rows of `options.sheet`, or else of the longest sheet, preferring a recognised header."""
    from python_calamine import CalamineError, CalamineWorkbook

    def score_sheet(sheet: Any) -> tuple[bool, int]:
        headers = (match_columns(list(map(_format_cell, row)), roles) for row in sheet.to_python(nrows=20))
        return any(has_required_columns(matches, roles) for matches in headers), sheet.height

    source.position_unit = "row"
    with source.open_seekable() as file:
        try:
            if source.head.startswith(b"PK"):
                _check_size(file, source)
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
            names = workbook.sheet_names
            if sheet_name := source.options.sheet:
                names = [name for name in names if name.casefold() == sheet_name.casefold()]
            load_merged_cells = b"opendocument" not in source.head[:200]  # calamine lacks merged ranges for ODS
            all_sheets = (workbook.get_sheet_by_name(name, load_merged_cells=load_merged_cells) for name in names)
            sheets = [sheet for sheet in all_sheets if sheet.height]
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError):
            raise source.build_error(None, "this is not a workbook, or it is damaged or has a password") from None
    if not sheets:
        raise source.build_error(
            None, f"there is no sheet '{sheet_name}' with cells" if sheet_name else "the workbook is empty"
        )
    sheet = max(sheets, key=score_sheet)
    if len(sheets) > 1:
        other_names = ", ".join(f"'{other_sheet.name}'" for other_sheet in sheets if other_sheet is not sheet)
        source.report_skipped(None, f"only the sheet '{sheet.name}' was read, and not {other_names}")
    rows = sheet.to_python(skip_empty_area=False)
    # Copy a vertically merged cell, such as a term beside its senses, to each of its rows.
    for (top, left), (bottom, _) in (sheet.merged_cell_ranges or ()) if load_merged_cells else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    for row_number, row in enumerate(rows, 1):
        yield Row(row_number, list(map(_format_cell, row)))


def _check_size(file: IO[bytes], source: Source) -> None:
    """Enforce the workbook limits. A sheet loads as a dense grid, so a distant cell can exhaust memory."""
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limits.MAX_IN_MEMORY_BYTES:
            raise source.build_error(
                None, f"a workbook may unpack to at most {limits.format_size(limits.MAX_IN_MEMORY_BYTES)}"
            )
        for name in archive.namelist():
            if "sheet" not in name.lower():
                continue
            row_count = column_count = 0
            with archive.open(name) as part:
                while chunk := part.read(8 * limits.MB):
                    # Only cells with content count: a styled empty cell closes itself.
                    cells = re.findall(rb'\br="([A-Z]{1,3})(\d{1,10})"[^<>/]*>', chunk)
                    row_count = max([row_count, *(int(row) for _, row in cells)])
                    column_count = max([column_count, *map(_parse_column_letters, {letters for letters, _ in cells})])
            if row_count * column_count > limits.MAX_SHEET_CELLS:
                raise source.build_error(None, f"a sheet spans more than the limit of {limits.MAX_SHEET_CELLS:,} cells")


def _parse_column_letters(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def read_parquet_rows(source: Source) -> Iterator[Row]:
    """The column names are row 1, as they would be in a CSV file."""
    import pyarrow
    from pyarrow import parquet

    source.position_unit = "row"
    row_number = 1
    with source.open_seekable() as file:
        try:
            table = parquet.ParquetFile(file, buffer_size=limits.MB, pre_buffer=False)
            yield Row(row_number, table.schema_arrow.names)
            for batch in table.iter_batches(batch_size=500, use_threads=False):
                for values in zip(*(_convert_column(column) for column in batch.columns), strict=True):
                    row_number += 1
                    cells = list(map(_format_cell, values))
                    if max(map(len, cells)) > limits.MAX_RECORD_BYTES:
                        raise source.build_size_error(row_number)
                    yield Row(row_number, cells)
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
            raise source.build_error(row_number, "the Parquet file is damaged or truncated") from None


def _convert_column(column: Any) -> list[Any]:
    import pyarrow

    if pyarrow.types.is_timestamp(column.type):  # Python's times cannot hold nanoseconds
        column = column.cast(pyarrow.timestamp("us", column.type.tz), safe=False)
    return column.to_pylist()


def _format_cell(value: Any) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return "" if value != value else str(int(value)) if value.is_integer() else str(value)
        case Decimal() if value == value.to_integral():  # Spark writes Oracle integers with ten decimals
            return str(int(value))
        case date():
            return value.isoformat()
        case bytes():
            return value.decode("utf-8", "replace")
        case list():
            return "|".join(map(_format_cell, value))
    return str(value)

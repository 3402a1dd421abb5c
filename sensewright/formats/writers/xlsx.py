"""The sense table as a workbook. Every cell is text, so Excel does not convert SEPT1 or 007."""

from typing import IO

from xlsxwriter import Workbook

from sensewright.errors import UserError
from sensewright.formats.sense_table import HEADER, iter_sense_rows
from sensewright.formats.text import format_counts
from sensewright.records import Inventory

_MAX_CELL_LENGTH = 32_767
_MAX_ROWS = 1_048_576
_COLUMN_WIDTHS = {"name": 45, "variants": 45, "definition": 45, "sources": 25}


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    rows = list(iter_sense_rows(inventory))
    if len(rows) >= _MAX_ROWS:
        raise UserError(f"A workbook holds at most {_MAX_ROWS - 1:,} senses, so export CSV instead.")
    with Workbook(file, {"in_memory": True}) as workbook:
        text_format = workbook.add_format({"num_format": "@"})
        sheet = workbook.add_worksheet("Senses")
        sheet.write_row(0, 0, HEADER, workbook.add_format({"bold": True}))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(rows), len(HEADER) - 1)
        for column, name in enumerate(HEADER):
            sheet.set_column(column, column, _COLUMN_WIDTHS.get(name, 13), text_format)
        for row_index, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                if cell.startswith("<r>") and cell.endswith("</r>"):  # `write_string` would treat it as XML
                    sheet.write_rich_string(row_index, column, cell[0], cell[1], cell[2:])
                elif cell:
                    sheet.write_string(row_index, column, cell[:_MAX_CELL_LENGTH])
        if inventory.statement:
            about_sheet = workbook.add_worksheet("About")
            about_sheet.set_column(0, 0, 120, workbook.add_format({"text_wrap": True}))
            for row_index, line in enumerate(inventory.statement.splitlines()):
                about_sheet.write_string(row_index, 0, f" {line}" if line.startswith("<r>") else line)
    truncated_count = sum(len(cell) > _MAX_CELL_LENGTH for row in rows for cell in row)
    return format_counts({f"Cells cut at Excel's limit of {_MAX_CELL_LENGTH:,} characters": truncated_count})

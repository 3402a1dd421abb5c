"""The export formats. Each is a module in `writers` and an entry in `EXPORT_FORMATS`."""

from dataclasses import dataclass
from importlib import import_module
from typing import IO, Literal

from sensewright.records import Inventory


@dataclass(frozen=True)
class ExportFormat:
    label: str
    suffix: str  # with its dot
    contexts: Literal["never", "optional", "always"]  # whether the file holds corpus text
    module: str
    purpose: str  # one line for a page or the command's help

    def write_inventory(self, inventory: Inventory, file: IO[bytes]) -> list[str]:
        """Write `inventory` to `file`, and return a note on each kind of data that was changed or omitted."""
        return import_module(f"sensewright.formats.writers.{self.module}").write_inventory(inventory, file)


EXPORT_FORMATS = {
    "csv": ExportFormat("CSV", ".csv", "never", "csv_table", "One sense a row, for any program"),
    "json": ExportFormat("JSON", ".json", "optional", "inventory_json", "Everything, to import again"),
    "xlsx": ExportFormat("Excel workbook", ".xlsx", "never", "xlsx", "One sense a row, for people"),
    "msh-wsd": ExportFormat("MSH WSD", ".zip", "always", "msh_wsd", "Labelled contexts as ARFF, a file a term"),
    "casi": ExportFormat("UMN CASI", ".txt", "always", "casi", "Labelled contexts, one a line"),
    "scispacy": ExportFormat("scispaCy", ".jsonl", "never", "scispacy", "A knowledge base for its linker"),
    "medcat": ExportFormat("MedCAT", ".csv", "never", "medcat", "To build a concept database from"),
    "ctakes": ExportFormat("cTAKES", ".bsv", "never", "ctakes", "A dictionary for its fast lookup"),
    "skos": ExportFormat("SKOS", ".ttl", "never", "skos", "Turtle, for terminology servers"),
}

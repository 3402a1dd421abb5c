"""Dispatches a delimited file, workbook or Parquet file to a reader, based on its columns."""

from collections.abc import Iterator

from sensewright.formats.options import UnsupportedFileError
from sensewright.formats.readers import casi, inventory_table, note_table, umn_inventory, vocabulary_table
from sensewright.formats.sense_table import is_sense_table, read_sense_table
from sensewright.formats.source import Source
from sensewright.formats.tables.columns import INVENTORY_ROLES, NOTE_ROLES, VOCABULARY_ROLES
from sensewright.formats.tables.table import open_table
from sensewright.records import Concept, Document, TermEntry


def read_documents(source: Source) -> Iterator[Document]:
    table = open_table(source, NOTE_ROLES)
    if columns := casi.find_columns(table):
        return casi.read_documents(table, columns)
    if is_sense_table(table) or umn_inventory.is_umn_inventory(table):
        raise UnsupportedFileError(
            source.format_message(None, "this is an inventory, from which no corpus can be read")
        )
    return note_table.read_documents(table)


def read_entries(source: Source) -> Iterator[TermEntry]:
    table = open_table(source, INVENTORY_ROLES)
    if is_sense_table(table):
        return read_sense_table(table)
    if columns := casi.find_columns(table):
        return casi.read_entries(table, columns)
    if umn_inventory.is_umn_inventory(table):
        return umn_inventory.read_entries(table)
    return inventory_table.read_entries(table)


def read_concepts(source: Source) -> Iterator[Concept]:
    return vocabulary_table.read_concepts(open_table(source, VOCABULARY_ROLES))

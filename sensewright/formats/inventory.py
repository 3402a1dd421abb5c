"""Reads an inventory from files of any supported format."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from sensewright.formats import limits
from sensewright.formats.catalogue import build_no_records_error, read_files
from sensewright.formats.options import DEFAULT_READ_OPTIONS, ReadOptions, ReadReport
from sensewright.formats.source import Source
from sensewright.merging import merge_entries
from sensewright.records import Inventory, TermEntry


def read_inventory(
    paths: Sequence[Path], options: ReadOptions = DEFAULT_READ_OPTIONS, report: ReadReport | None = None
) -> Inventory:
    """Read the files in `paths` and merge them in order, so that term names are unique."""
    report = report or ReadReport()
    entries_by_key: dict[str, list[TermEntry]] = {}
    declared_inventory: Inventory | None = None
    for source, file_report, records in read_files(paths, "inventory", options, report):
        entries = [_validate_entry(entry, source) for entry in records]
        file_report.documents = sum(len(entry.senses) for entry in entries)
        report.conflicts += map(str, merge_entries(entries_by_key, entries))
        declared_inventory = declared_inventory or source.inventory
    if not entries_by_key and not declared_inventory:
        raise build_no_records_error(paths, "term", report)
    terms = tuple(entry for variants in entries_by_key.values() for entry in variants)
    sources = {name for entry in terms for sense in entry.senses for name in sense.sources}
    name = sources.pop() if len(sources) == 1 else Path(paths[0]).name.partition(".")[0]
    return replace(declared_inventory or Inventory((), name), terms=terms)


def load_release(path: str | PathLike[str]) -> Inventory:
    """Read the release's JSON export, or any other inventory file or directory, at `path`."""
    return read_inventory([Path(path)])


def _validate_entry(entry: TermEntry, source: Source) -> TermEntry:
    if not entry.term.name or max(map(len, (entry.term.name, *entry.term.spellings))) > limits.MAX_TERM_LENGTH:
        raise source.build_error(None, f"a term is blank or longer than {limits.MAX_TERM_LENGTH} characters")
    if any(len(sense.name) > limits.MAX_NAME_LENGTH for sense in entry.senses):
        raise source.build_error(None, f"a sense's name is longer than {limits.MAX_NAME_LENGTH:,} characters")
    return entry

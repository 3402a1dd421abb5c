"""Sensewright's own JSON export."""

import json
from collections.abc import Iterator

import msgspec

from sensewright.errors import check_version
from sensewright.formats import limits
from sensewright.formats.source import Source
from sensewright.records import Inventory, TermEntry

FORMAT = "sensewright-inventory"
VERSION = 1


def read_entries(source: Source) -> Iterator[TermEntry]:
    try:
        content = json.loads(source.read_bytes(limits.MAX_IN_MEMORY_BYTES))
        version = content.get("version") if isinstance(content, dict) else None
        if isinstance(version, int):
            check_version(source.name, version, VERSION)
        if version != VERSION:
            raise source.build_error(None, "the file does not state its version")
        inventory = msgspec.json.decode(msgspec.json.encode(content), type=Inventory)
    except msgspec.ValidationError as error:
        json_path = str(error).rpartition(" - at ")[2] if " - at `$" in str(error) else "the top"
        raise source.build_error(None, f"a field is missing or of the wrong type at {json_path.strip('`')}") from None
    except (ValueError, RecursionError) as error:
        raise source.build_error(getattr(error, "lineno", 1), "the file is not valid JSON, or is truncated") from None
    for index, entry in enumerate(inventory.terms):
        if cause := _find_entry_error(entry):
            raise source.build_error(None, f"{cause} at $.terms[{index}]")
    source.inventory = inventory
    return iter(inventory.terms)


def _find_entry_error(entry: TermEntry) -> str:
    if not entry.term.spellings or not all(map(str.strip, (entry.term.name, *entry.term.spellings))):
        return "a term or its spelling is blank"
    if not all(sense.label or sense.id for sense in entry.senses):
        return "a sense has no name, concept id or id"
    contexts = [context for sense in entry.senses for context in sense.contexts]
    if not all(0 <= context.row < 2**31 for context in contexts):
        return "a context's row is negative or too large"
    if not all(0 <= context.start < context.end <= len(context.text) for context in contexts):
        return "a context's offsets lie outside its text"
    return ""

"""UMN CASI: `SF|sense|surface|start|end|section|text`, end inclusive, with no header or quoting."""

import re
from collections import Counter
from typing import IO

from sensewright.formats.concept_groups import assign_sense_ids
from sensewright.formats.text import format_counts
from sensewright.records import Inventory, TermEntry

# Each is replaced by one space, which preserves offsets.
_CONTROL_CHARACTER = re.compile(r"[^\S ]|[\x00-\x08]")


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    change_counts: Counter[str] = Counter()
    for entry in assign_sense_ids(inventory).terms:
        rows = [
            (context, name)
            for sense, name in zip(entry.senses, _build_unique_names(entry), strict=True)
            for context in sense.contexts
        ]
        for context, name in sorted(rows, key=lambda row: (row[0].origin != "imported", row[0].row)):
            surface = context.text[context.start : context.end]
            cells = [
                entry.term.name,
                name,
                surface,
                str(context.start),
                str(context.end - 1),
                context.section,
                context.text,
            ]
            line = "|".join(cell.replace("|", "/") for cell in cells)
            file.write(_CONTROL_CHARACTER.sub(" ", line).encode() + b"\n")
            change_counts["Rows in which | became /"] += any("|" in cell for cell in cells)
            change_counts["Rows in which line breaks or tabs became spaces"] += bool(_CONTROL_CHARACTER.search(line))
            change_counts["Rows with letters beyond ASCII, so open the file as UTF-8"] += not line.isascii()
            change_counts["Contexts labelled by a method and not by a person"] += context.origin == "assigned"
        change_counts["Senses with no contexts, left out"] += sum(not sense.contexts for sense in entry.senses)
        change_counts["Senses whose concept id, variants or definition were left out"] += sum(
            bool(sense.contexts and ((sense.name and sense.concept) or sense.variants or sense.definition))
            for sense in entry.senses
        )
    return format_counts(change_counts)


def _build_unique_names(entry: TermEntry) -> list[str]:
    """Return a unique name for each sense of `entry`, since CASI identifies senses by name only."""
    label_counts = Counter(sense.label for sense in entry.senses if sense.contexts)
    return [
        sense.label if sense.label and label_counts[sense.label] == 1 else f"{sense.label} {sense.id}".strip()
        for sense in entry.senses
    ]

"""A dictionary for cTAKES' fast lookup: `CUI|TUI|Text|PreferredTerm`, with no header or quoting."""

from typing import IO

from sensewright.formats.concept_groups import group_by_concept
from sensewright.formats.text import format_counts
from sensewright.records import Inventory

_UNKNOWN_TYPE = "T000"


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    groups, notes = group_by_concept(inventory, id_pattern=r"[A-Za-z]+\d{1,7}")
    for group in groups:
        # cTAKES matches in lower case, so one spelling of each name is enough.
        names = {name.lower(): name for name in reversed(group.terms | group.names)}
        for name in reversed(names.values()):
            cells = (group.id, _UNKNOWN_TYPE, name.replace("|", "/"), group.name.replace("|", "/"))
            file.write("|".join(cells).encode() + b"\n")
    all_names = {name for group in groups for name in group.names | group.terms}
    return notes + format_counts(
        {
            "Names in which | became /, since cTAKES parts columns with it": sum("|" in name for name in all_names),
            "Names under three characters, which cTAKES skips until you lower its minimumSpan": sum(
                len(name) < 3 for name in all_names
            ),
            "Definitions, left out": sum(bool(group.definition) for group in groups),
            f"Concepts given the unknown semantic type {_UNKNOWN_TYPE}, as the inventory holds none": len(groups),
        }
    )

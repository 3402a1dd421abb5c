"""A knowledge base for scispaCy's entity linker, which rejects any additional key."""

import json
from typing import IO

from sensewright.formats.concept_groups import group_by_concept
from sensewright.records import Inventory


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    groups, notes = group_by_concept(inventory, id_pattern=r"[^|]+")
    for group in groups:
        entity = {
            "concept_id": group.id,
            "canonical_name": group.name,
            "aliases": [name for name in group.terms | group.names if name != group.name],
            "types": [],
            "definition": group.definition or None,
        }
        # Escaped to ASCII, since scispaCy opens the file in the system's encoding.
        file.write(json.dumps(entity).encode() + b"\n")
    return notes

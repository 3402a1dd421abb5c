"""Groups an inventory's senses by concept, as entity linkers expect."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import count

from sensewright.formats.text import format_counts, normalize_whitespace
from sensewright.records import Inventory, SenseEntry


@dataclass
class ConceptGroup:
    id: str
    name: str = ""
    definition: str = ""
    # Dictionaries used as ordered sets.
    names: dict[str, None] = field(default_factory=dict)
    terms: dict[str, None] = field(default_factory=dict)
    sources: dict[str, None] = field(default_factory=dict)


def assign_sense_ids(inventory: Inventory) -> Inventory:
    """Return `inventory` with a new id for each sense whose id is missing, malformed or not unique."""
    id_counts = Counter(sense.id for entry in inventory.terms for sense in entry.senses)
    unused_ids = (id for number in count(1) if (id := f"S{number:07}") not in id_counts)

    def assign_id(sense: SenseEntry) -> SenseEntry:
        return (
            sense
            if id_counts[sense.id] == 1 and re.fullmatch(r"S\d{7}", sense.id)
            else replace(sense, id=next(unused_ids))
        )

    terms = (replace(entry, senses=tuple(map(assign_id, entry.senses))) for entry in inventory.terms)
    return replace(inventory, terms=tuple(terms))


def group_by_concept(inventory: Inventory, id_pattern: str) -> tuple[list[ConceptGroup], list[str]]:
    """Return one group per concept id, and notes. The sense id replaces an id that fails `id_pattern`."""
    groups: dict[str, ConceptGroup] = {}
    fallbacks = sense_count = 0
    for entry in assign_sense_ids(inventory).terms:
        for sense in entry.senses:
            is_valid_id = re.fullmatch(id_pattern, sense.concept, re.ASCII)
            group_id = sense.concept if is_valid_id else sense.id
            sense_count += 1
            fallbacks += bool(sense.concept and not is_valid_id)
            group = groups.setdefault(group_id, ConceptGroup(group_id))
            group.name = group.name or normalize_whitespace(sense.name)
            group.definition = group.definition or sense.definition
            group.names |= dict.fromkeys(filter(None, map(normalize_whitespace, (sense.name, *sense.variants))))
            group.terms |= dict.fromkeys(map(normalize_whitespace, (entry.term.name, *entry.term.spellings)))
            group.sources |= dict.fromkeys(sense.sources)
    notes = format_counts(
        {
            "Senses joined to another with the same concept id": sense_count - len(groups),
            "Senses written under their sense id, as this format cannot hold their concept id": fallbacks,
            "Other concept ids left out, as this format holds one for each concept": sum(
                len(sense.other_concepts) for entry in inventory.terms for sense in entry.senses
            ),
            "Concepts with no name, for which the term stands in": sum(not group.name for group in groups.values()),
            "Terms with no sense, left out": sum(not entry.senses for entry in inventory.terms),
        }
    )
    for group in groups.values():
        group.name = group.name or next(iter(group.terms))
    return list(groups.values()), notes

"""Compares two versions of a project's inventory. Senses are matched by id."""

from dataclasses import dataclass
from typing import Literal

from sensewright.records import Inventory, SenseEntry, TermEntry
from sensewright.terms import normalize_term_name


@dataclass(frozen=True)
class FieldChange:
    field: str
    before: str
    after: str


@dataclass(frozen=True)
class Difference:
    kind: Literal["added", "removed", "changed"]
    term: str
    sense_id: str = ""  # empty where the term itself differs
    sense: str = ""
    changes: tuple[FieldChange, ...] = ()


ContextCounts = dict[str, int]  # by sense id


def diff_inventories(
    old: Inventory, new: Inventory, old_counts: ContextCounts, new_counts: ContextCounts
) -> list[Difference]:
    """Return the differences, sorted by term. An added or removed term is reported through its senses."""
    old_entries, new_entries = ({entry.term.name: entry for entry in inventory.terms} for inventory in (old, new))
    differences = []
    for term in sorted(old_entries.keys() | new_entries.keys(), key=lambda name: (normalize_term_name(name), name)):
        old_entry, new_entry = old_entries.get(term), new_entries.get(term)
        if (
            old_entry
            and new_entry
            and (changes := _diff_fields(_format_term_fields(old_entry), _format_term_fields(new_entry)))
        ):
            differences.append(Difference("changed", term, changes=changes))
        old_senses, new_senses = (
            {sense.id: sense for sense in entry.senses} if entry else {} for entry in (old_entry, new_entry)
        )
        if not (old_entry and new_entry) and not (old_senses or new_senses):
            differences.append(Difference("added" if new_entry else "removed", term))
        for sense_id in sorted(old_senses.keys() | new_senses.keys()):
            if sense_id not in old_senses:
                differences.append(Difference("added", term, sense_id, new_senses[sense_id].label))
            elif sense_id not in new_senses:
                differences.append(Difference("removed", term, sense_id, old_senses[sense_id].label))
            elif changes := _diff_fields(
                _format_sense_fields(old_senses[sense_id], old_counts),
                _format_sense_fields(new_senses[sense_id], new_counts),
            ):
                differences.append(Difference("changed", term, sense_id, new_senses[sense_id].label, changes))
    return differences


def _diff_fields(old_fields: dict[str, str], new_fields: dict[str, str]) -> tuple[FieldChange, ...]:
    return tuple(
        FieldChange(name, value, new_fields[name]) for name, value in old_fields.items() if value != new_fields[name]
    )


def _format_term_fields(entry: TermEntry) -> dict[str, str]:
    return {"spellings": "; ".join(entry.term.spellings), "case": "exact" if entry.term.match_case else "any"}


def _format_sense_fields(sense: SenseEntry, context_counts: ContextCounts) -> dict[str, str]:
    return {
        "name": sense.name,
        "concept id": sense.concept,
        "other concept ids": "; ".join(sense.other_concepts),
        "variants": "; ".join(sense.variants),
        "definition": sense.definition,
        "sources": "; ".join(sense.sources),
        "seen in text": "yes" if sense.attested else "no",
        "accepted": ", ".join(filter(None, (sense.decided_by, sense.decided_at, sense.run))),
        "contexts": f"{context_counts.get(sense.id, 0):,}",
    }

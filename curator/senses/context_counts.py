"""Context counts of a term's senses, by origin: imported, checked by a person, or assigned by a method."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Count

from curator.contexts.sense_occurrences import resolve_term
from inventory.actor import Actor
from inventory.models import Candidate, Term
from inventory.occurrence_references import OccurrenceReference
from inventory.queries.senses import get_canonical_sense_ids, list_project_contexts


@dataclass
class SenseContextCounts:
    imported: dict[str, int] = field(default_factory=dict)  # by the `origin` in the imported file
    checked: list[OccurrenceReference] = field(default_factory=list)
    assigned: list[tuple[Candidate, int]] = field(default_factory=list)


def count_sense_contexts(actor: Actor, term: Term) -> dict[int, SenseContextCounts]:
    counts_by_sense: dict[int, SenseContextCounts] = defaultdict(SenseContextCounts)
    canonical_ids, reviewed_contexts = get_canonical_sense_ids(actor, term), resolve_term(actor, term)
    imported_rows = (
        list_project_contexts(actor).filter(sense__in=canonical_ids).order_by().values_list("sense", "origin")
    )
    for sense_id, origin, count in imported_rows.annotate(count=Count("pk")):
        counts = counts_by_sense[canonical_ids[sense_id]].imported
        counts[origin] = counts.get(origin, 0) + count
    for reference, sense_id in reviewed_contexts.checked_senses.items():
        counts_by_sense[sense_id].checked.append(reference)
    for sense_id, card, _, unchecked in reviewed_contexts.accepted_cards:
        counts_by_sense[sense_id].assigned.append((card, len(unchecked)))
    return counts_by_sense

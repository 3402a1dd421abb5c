from collections import defaultdict
from collections.abc import Mapping, Sequence

from inventory.actor import Actor
from inventory.queries.senses import build_sense_entry, list_active_senses
from inventory.queries.terms import list_project_terms
from sensewright.records import Inventory, LabelledContext, TermEntry


def build_inventory_snapshot(actor: Actor, contexts: Mapping[int, Sequence[LabelledContext]]) -> Inventory:
    """Return the project's inventory as plain records, with `contexts` (by sense id) attached."""
    senses_by_term = defaultdict(list)
    for sense in list_active_senses(actor):
        senses_by_term[sense.term_id].append(build_sense_entry(sense, contexts.get(sense.pk, ())))
    entries = (TermEntry(term.rule, tuple(senses_by_term[term.pk])) for term in list_project_terms(actor))
    return Inventory(tuple(entries), actor.project.name, base_iri=actor.project.base_iri)

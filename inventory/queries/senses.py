from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from inventory.actor import Actor
from inventory.models import Context, Resolution, Sense, Term
from inventory.models.senses import IS_NEW_SENSE
from inventory.models.verdicts import CONTEXT_ADDING_KINDS
from sensewright.errors import UserError
from sensewright.records import LabelledContext, SenseEntry

CONTEXT_FIELDS = ("text", "start", "end", "document", "section", "row", "origin")


def list_active_senses(actor: Actor) -> QuerySet[Sense]:
    return list_all_senses(actor).filter(retired=False)


def list_new_senses(actor: Actor) -> QuerySet[Sense]:
    return list_all_senses(actor).filter(IS_NEW_SENSE)


def list_senses_by_usage(actor: Actor) -> QuerySet[Sense]:
    """Return the active senses, those used in review first, since a term can have a hundred imported ones."""
    is_used = Exists(Resolution.objects.filter(sense=OuterRef("pk"), kind__in=CONTEXT_ADDING_KINDS))
    return (
        list_active_senses(actor)
        .alias(is_used=is_used, is_from_review=IS_NEW_SENSE)
        .order_by("-is_from_review", "-is_used", "-attested", "number")
    )


def get_canonical_sense_ids(actor: Actor, term: Term | None = None) -> dict[int, int]:
    """Map each sense id to itself, or to its final merge target. Senses with a retired result are omitted."""
    senses = list_all_senses(actor).filter(term=term) if term else list_all_senses(actor)
    rows = list(senses.values_list("pk", "retired", "merged_into"))
    merge_targets = {sense_id: target_id for sense_id, _, target_id in rows if target_id}
    canonical_ids = {sense_id: sense_id for sense_id, retired, _ in rows if not retired}
    for sense_id, target_id in merge_targets.items():
        while target_id in merge_targets:
            target_id = merge_targets[target_id]
        if target_id in canonical_ids:
            canonical_ids[sense_id] = target_id
    return canonical_ids


def list_all_senses(actor: Actor) -> QuerySet[Sense]:
    """Return the project's senses, including retired and merged ones."""
    return Sense.objects.filter(term__project=actor.project).order_by("number")


def list_project_contexts(actor: Actor) -> QuerySet[Context]:
    return Context.objects.filter(sense__term__project=actor.project).order_by("pk")


def list_accepted_resolutions(actor: Actor) -> QuerySet[Resolution]:
    """Return the resolutions that add their card's contexts to a sense."""
    resolutions = Resolution.objects.filter(sense__term__project=actor.project, kind__in=CONTEXT_ADDING_KINDS)
    return resolutions.select_related("candidate__term_run__run__corpus", "decided_by").order_by("pk")


def group_contexts_by_sense(contexts: QuerySet[Context]) -> dict[int, list[LabelledContext]]:
    """Return `contexts` as `LabelledContext` records, by sense id."""
    by_sense = defaultdict(list)
    for sense_id, *fields in contexts.values_list("sense_id", *CONTEXT_FIELDS).iterator():
        by_sense[sense_id].append(LabelledContext(*fields))
    return by_sense


def build_sense_entry(sense: Sense, contexts: Iterable[LabelledContext] = ()) -> SenseEntry:
    return SenseEntry(
        id=sense.public_id,
        name=sense.name,
        concept=sense.concept,
        variants=tuple(sense.variants),
        definition=sense.definition,
        sources=tuple(sense.sources),
        attested=sense.attested,
        decided_by=sense.decided_by,
        decided_at=sense.decided_at.isoformat() if sense.decided_at else "",
        run=sense.decided_in,
        contexts=tuple(contexts),
        other_concepts=tuple(sense.other_concepts),
        is_new=sense.is_new,
    )


def get_term_sense(actor: Actor, term_id: int, sense_id: int | None) -> Sense:
    """Return the term's active sense with `sense_id`, or the one into which that has been merged."""
    sense = list_all_senses(actor).filter(term=term_id, pk=sense_id or 0).first()
    while sense and sense.merged_into:
        sense = sense.merged_into
    if sense is None or sense.retired:
        raise UserError("That sense is not among this term's senses any more.")
    return sense

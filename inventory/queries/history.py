from django.db.models import Exists, Max, OuterRef, Q, QuerySet

from inventory.actor import Actor
from inventory.models import SenseChange


def list_sense_changes(actor: Actor, sense_id: int | None = None) -> QuerySet[SenseChange]:
    """Return the project's history entries, newest first, annotated with `is_reverted`.

    `sense_id` selects the entries of one sense, including the merges into it.
    """
    changes = SenseChange.objects.filter(term__project=actor.project).select_related("term").order_by("-pk")
    if sense_id is not None:
        changes = changes.filter(Q(sense=sense_id) | Q(target=sense_id))
    return changes.annotate(is_reverted=Exists(SenseChange.objects.filter(reverts=OuterRef("pk"))))


def get_last_change_id(actor: Actor) -> int:
    """Return the id of the project's newest history row, or 0. Each change to a sense increases it."""
    changes = SenseChange.objects.filter(term__project=actor.project)
    return int(changes.aggregate(last=Max("pk", default=0))["last"])

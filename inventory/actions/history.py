"""Writing the inventory's history. Each change to a sense is recorded in the same transaction."""

from collections.abc import Iterable
from typing import Any

from inventory.actor import Actor
from inventory.models import Sense, SenseChange
from inventory.models.history import STATUS_FIELDS

Kind = SenseChange.Kind
Origin = SenseChange.Origin
TRACKED_FIELDS = ("name", "concept", "other_concepts", "variants", "definition", "sources", "attested", *STATUS_FIELDS)
State = dict[str, Any]


def get_sense_state(sense: Sense) -> State:
    return {field: getattr(sense, field) for field in TRACKED_FIELDS}


def get_author_name(actor: Actor) -> str:
    return actor.user.username if actor.user else "the command line"


def build_change(sense: Sense, before: State | None, origin: Origin, author: str, reason: str) -> SenseChange | None:
    """Return an unsaved entry for the changes since `before` (None for a new sense), or None if unchanged."""
    new_state, old_state = get_sense_state(sense), before or get_sense_state(_EMPTY_SENSE)
    fields = [field for field in TRACKED_FIELDS if new_state[field] != old_state[field]]
    if before and not fields:
        return None
    kind = Kind.EDITED if before else Kind.ADDED
    if "retired" in fields:
        kind = Kind.MERGED if sense.merged_into_id else Kind.RETIRED if sense.retired else Kind.RESTORED
        kind = Kind.REMOVED if sense.withdrawn else kind
    return SenseChange(
        term_id=sense.term_id,
        sense_id=sense.pk,
        sense_id_shown=sense.public_id,
        label=sense.label,
        kind=kind,
        origin=origin,
        before={field: old_state[field] for field in fields} if before else {},
        after={field: new_state[field] for field in fields},
        author=author,
        reason=reason,
    )


def save_changes(changes: Iterable[SenseChange | None]) -> None:
    SenseChange.objects.bulk_create(filter(None, changes), batch_size=2000)


_EMPTY_SENSE = Sense()

"""Manual edits of the inventory. Each action writes one history entry."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from inventory.actions import history
from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actions.sense_numbers import allocate_sense_number
from inventory.actor import Actor
from inventory.models import Role, Sense, SenseChange, Term
from inventory.names import clean_name
from inventory.queries.history import list_sense_changes
from inventory.queries.senses import list_active_senses, list_all_senses
from inventory.sense_registry import SenseRegistry
from sensewright.errors import UserError
from sensewright.merging import normalize_sense_name

MAX_SENSE_NAME_LENGTH = 300
MAX_FIELD_LENGTHS = {"concept id": 200, "definition": 10_000, "reason": 1000, "variant": 2000}
MAX_ITEM_COUNTS = {"variant": 2000, "concept id": 100}
EDITABLE_FIELDS = ("name", "concept", "other_concepts", "definition", "variants")


def clean_sense_name(text: str) -> str:
    return clean_name(text, "A sense", MAX_SENSE_NAME_LENGTH)


@transaction.atomic
def add_sense(
    actor: Actor,
    term: Term,
    reason: str,
    name: str,
    concept: str = "",
    definition: str = "",
    other_concepts: Sequence[str] = (),
) -> Sense:
    """Create a sense, or make the withdrawn sense called `name` active."""
    actor.require_role(Role.ADJUDICATOR)
    lock_project(actor.project)
    name = clean_sense_name(name)
    sense, before = SenseRegistry(term).find_by_name(name), None
    if sense and sense.withdrawn:
        before = history.get_sense_state(sense)
        sense.retired = sense.withdrawn = False
    else:
        sense = Sense(term=term, number=allocate_sense_number(actor.project), sources=["editor"])
    sense.name, sense.definition = name, _clean_field(definition, "definition")
    sense.set_concept_ids(_clean_items([concept, *other_concepts], "concept id"))
    _check_name_unique(actor, sense)
    _save_sense(actor, sense, before, reason)
    return sense


@transaction.atomic
def edit_sense(
    actor: Actor,
    sense: Sense,
    reason: str,
    *,
    name: str | None = None,
    concept: str | None = None,
    definition: str | None = None,
    variants: Sequence[str] | None = None,
    other_concepts: Sequence[str] | None = None,
    seen: int | None = None,
) -> SenseChange | None:
    """Update the fields that are not None. `seen` is the id of the last history entry that the client saw."""
    before = _lock_sense(actor, sense, Role.ADJUDICATOR)
    if seen is not None and list_sense_changes(actor, sense.pk).filter(pk__gt=seen).exists():
        raise UserError("This sense has changed since the page loaded. Look at it again before you edit it.")
    values: dict[str, Any] = {}
    if name is not None and name != sense.name:
        values["name"] = clean_sense_name(name)
    for field, text, field_label in (("concept", concept, "concept id"), ("definition", definition, "definition")):
        if text is not None and text.split() != before[field].split():
            values[field] = _clean_field(text, field_label)
    if variants is not None and list(variants) != sense.variants:
        values["variants"] = _clean_items(variants, "variant")
    if other_concepts is not None and list(other_concepts) != sense.other_concepts:
        values["other_concepts"] = _clean_items(other_concepts, "concept id")
    _set_fields(actor, sense, values)
    return _save_sense(actor, sense, before, reason)


@transaction.atomic
def name_sense(actor: Actor, sense: Sense, name: str) -> SenseChange | None:
    """Name a sense that has only a concept id. Unlike `edit_sense`, annotators may do this."""
    before = _lock_sense(actor, sense, Role.ANNOTATOR)
    if sense.name:
        raise UserError(f"{sense.public_id} has a name already, which an adjudicator can edit.")
    _set_fields(actor, sense, {"name": clean_sense_name(name)})
    return _save_sense(actor, sense, before, "It had only a concept id.")


@transaction.atomic
def retire_sense(actor: Actor, sense: Sense, reason: str) -> SenseChange | None:
    before = _lock_sense(actor, sense, Role.ADJUDICATOR)
    sense.retired = True
    return _save_sense(actor, sense, before, reason)


@transaction.atomic
def merge_sense(
    actor: Actor, sense: Sense, target: Sense, reason: str, *, reverts: SenseChange | None = None
) -> SenseChange | None:
    """Give the contexts, names and concept ids of `sense` to `target`. Decisions still refer to `sense`."""
    before = _lock_sense(actor, sense, Role.ADJUDICATOR)
    target_before = _lock_sense(actor, target, Role.ADJUDICATOR)
    if target.pk == sense.pk or target.term_id != sense.term_id:
        raise UserError("A sense can be merged only into another sense of the same term.")
    sense.retired, sense.merged_into = True, target
    known_names = {name.casefold() for name in (target.name, *target.variants, "")}
    names = [name for name in (sense.name, *sense.variants) if name.casefold() not in known_names]
    target.variants, target.definition = [*target.variants, *names], target.definition or sense.definition
    target.set_concept_ids([*target.concept_ids, *sense.concept_ids])
    target_change = history.build_change(target, target_before, history.Origin.EDITOR, "", "")
    details = {
        "into": f"{target.public_id} {target.label}",
        "gained": {"before": target_change.before, "after": target_change.after} if target_change else {},
    }
    return _save_sense(actor, sense, before, reason, reverts=reverts, target=target, details=details)


@transaction.atomic
def revert_change(actor: Actor, change: SenseChange, reason: str = "") -> SenseChange | None:
    """Undo `change` with a new history entry, provided that its fields have not changed since."""
    actor.require_role(Role.ADJUDICATOR)
    lock_project(actor.project)
    sense = list_all_senses(actor).filter(pk=change.sense_id or 0).first()
    if sense is None or change.origin == history.Origin.REVIEW:
        raise UserError("This change follows a verdict. Change the verdict, or edit the sense.")
    if SenseChange.objects.filter(reverts=change).exists():
        raise UserError("This change has been reverted already.")
    before, reason = history.get_sense_state(sense), reason.strip() or f"Reverts change {change.pk}."
    target = sense.merged_into if change.kind == history.Kind.MERGED else None
    if change.kind == history.Kind.ADDED:
        _check_active(sense)
        sense.retired = True
    elif _is_changed_since(change, sense):
        raise UserError(f"{sense.public_id} has changed again since. Revert the later change first.")
    elif target_id := change.before.get("merged_into_id"):
        return merge_sense(actor, sense, list_all_senses(actor).get(pk=target_id), reason, reverts=change)
    else:
        if target:
            _revert_merged_fields(target, change.after["gained"])
        if "withdrawn" in change.before:  # an import or `add_sense` made it active, or that was reverted
            sense.is_imported = not change.before["withdrawn"]
        _set_fields(actor, sense, change.before)
    return _save_sense(actor, sense, before, reason, reverts=change, target=target)


def _is_changed_since(change: SenseChange, sense: Sense) -> bool:
    state = history.get_sense_state(sense)
    is_merged_later = change.kind != history.Kind.MERGED and "retired" in change.before and sense.merged_into_id
    return bool(is_merged_later) or any(state[field] != change.after[field] for field in change.before)


def _revert_merged_fields(target: Sense, merge_diff: dict[str, Any]) -> None:
    """Remove the values that a merge added to `target`, and keep later changes."""
    if target.merged_into_id:
        raise UserError(f"{target.public_id} has been merged since. Revert that merge first.")
    for field, merged_value in merge_diff.get("after", {}).items():
        if isinstance(merged_value, list):
            added_items = set(merged_value) - set(merge_diff["before"][field])
            setattr(target, field, [item for item in getattr(target, field) if item not in added_items])
        elif getattr(target, field) == merged_value:
            setattr(target, field, merge_diff["before"][field])
    target.set_concept_ids(target.concept_ids)


def _lock_sense(actor: Actor, sense: Sense, role: Role) -> history.State:
    actor.require_role(role)
    lock_project(actor.project)
    try:
        sense.refresh_from_db(from_queryset=list_all_senses(actor))
    except Sense.DoesNotExist:
        raise UserError("That sense is not in the inventory any more.") from None
    _check_active(sense)
    return history.get_sense_state(sense)


def _set_fields(actor: Actor, sense: Sense, values: dict[str, Any]) -> None:
    before = history.get_sense_state(sense)
    for field, value in values.items():
        setattr(sense, field, value)
    sense.set_concept_ids(sense.concept_ids)
    for field in EDITABLE_FIELDS:
        if sense.unedited.setdefault(field, before[field]) == getattr(sense, field):
            del sense.unedited[field]
    if "name" in values:
        _check_name_unique(actor, sense)


def _save_sense(
    actor: Actor,
    sense: Sense,
    before: history.State | None,
    reason: str,
    *,
    reverts: SenseChange | None = None,
    target: Sense | None = None,
    details: dict[str, Any] | None = None,
) -> SenseChange | None:
    """Save `sense` and the merge's `target`, with a history entry whose `after` includes `details`."""
    if before == history.get_sense_state(sense):
        return None
    if not (reason := _clean_field(reason, "reason")):
        raise UserError("Give a reason for the change. It goes into the history.")
    sense.save()
    author = history.get_author_name(actor)
    if entry := history.build_change(sense, before, history.Origin.EDITOR, author, reason):
        entry.reverts, entry.target, entry.after = reverts, target, entry.after | (details or {})
        entry.save()
    for changed_sense in filter(None, (sense, target)):
        changed_sense.depends_on_verdicts = not _is_confirmed(actor, changed_sense)
        changed_sense.save()
    is_status_changed = before is not None and before["retired"] != sense.retired
    project_decisions(actor.project, sense.term, author, update_coverage=is_status_changed)
    return entry


def _is_confirmed(actor: Actor, sense: Sense) -> bool:
    """Return whether an import or an unreverted edit supports `sense`, so that undoing its verdicts keeps it."""
    if sense.is_imported or not sense.proposed_at:
        return True
    reverted_ids = set()
    edits = list_sense_changes(actor, sense.pk).filter(origin=history.Origin.EDITOR)
    for change_id, reverted_id in edits.values_list("pk", "reverts"):
        if change_id not in reverted_ids:  # newest first, so a reverted revert has no effect
            if reverted_id is None:
                return True
            reverted_ids.add(reverted_id)
    return False


def _check_active(sense: Sense) -> None:
    if sense.retired:
        raise UserError(f"{sense.public_id} has been {sense.status}.")


def _check_name_unique(actor: Actor, sense: Sense) -> None:
    for other in list_active_senses(actor).filter(term=sense.term_id).exclude(name=""):
        if other.pk != sense.pk and sense.name and normalize_sense_name(other.name) == normalize_sense_name(sense.name):
            raise UserError(f"{other.public_id} already has the name '{other.name}'.")


def _clean_items(raw_items: Sequence[str], field_label: str) -> list[str]:
    if len(raw_items) > (max_count := MAX_ITEM_COUNTS[field_label]):
        raise UserError(f"A sense can have at most {max_count:,} {field_label}s, not {len(raw_items):,}.")
    return list(dict.fromkeys(filter(None, (_clean_field(item, field_label) for item in raw_items))))


def _clean_field(raw_text: str, field_label: str) -> str:
    text = " ".join(raw_text.replace("\0", " ").split())
    if len(text) > (max_length := MAX_FIELD_LENGTHS[field_label]):
        raise UserError(f"A {field_label} can have at most {max_length:,} characters, not {len(text):,}.")
    return text

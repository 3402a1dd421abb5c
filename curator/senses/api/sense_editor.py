"""Editing the inventory, and its history."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from curator.senses.api.inventory import get_sense
from curator.web.api_operations import OperationRouter, apply_filters
from curator.web.api_schemas import DatabaseId, RequestBody, SenseOut, Text
from curator.web.lookups import get_term
from inventory import models
from inventory.actions import senses as editing
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.history import list_sense_changes

operation = OperationRouter("sense_editor")


class Reason(RequestBody):
    reason: Text


class NewSense(Reason):
    name: Text
    concept: Text = ""
    definition: Text = ""
    other_concepts: list[Text] = Field(default_factory=list)


class SenseEdit(Reason):
    """An omitted field keeps its value."""

    name: Text | None = None
    concept: Text | None = None
    definition: Text | None = None
    variants: list[Text] | None = None
    other_concepts: list[Text] | None = None
    seen: DatabaseId | None = Field(None, description="Id of the sense's last change. A later change rejects the edit.")


class SenseMerge(Reason):
    into: DatabaseId


class ChangeOut(Schema):
    id: int
    term_id: int
    sense_id: int | None
    public_id: str = Field(validation_alias="sense_id_shown")
    label: str
    kind: str
    origin: str
    before: dict[str, Any]
    after: dict[str, Any]
    author: str
    reason: str
    is_reverted: bool
    made_at: datetime
    target_id: int | None = Field(description="Of a merge or its revert: the sense that stays.")


@operation("POST /terms/{term_id}/senses", SenseOut, Role.ADJUDICATOR)
def add_sense(actor: Actor, term_id: DatabaseId, body: NewSense) -> models.Sense:
    return editing.add_sense(actor, get_term(actor, term_id), **dict(body))


@operation("POST /senses/{sense_id}/edit", SenseOut, Role.ADJUDICATOR)
def edit_sense(actor: Actor, sense_id: DatabaseId, body: SenseEdit) -> models.Sense:
    editing.edit_sense(actor, get_sense(actor, sense_id), **dict(body))
    return get_sense(actor, sense_id)


@operation("POST /senses/{sense_id}/merge", SenseOut, Role.ADJUDICATOR)
def merge_sense(actor: Actor, sense_id: DatabaseId, body: SenseMerge) -> models.Sense:
    """Merge the sense into the sense `into`, and return the latter."""
    editing.merge_sense(actor, get_sense(actor, sense_id), get_sense(actor, body.into), body.reason)
    return get_sense(actor, body.into)


@operation("POST /senses/{sense_id}/retire", SenseOut, Role.ADJUDICATOR)
def retire_sense(actor: Actor, sense_id: DatabaseId, body: Reason) -> models.Sense:
    editing.retire_sense(actor, get_sense(actor, sense_id), body.reason)
    return get_sense(actor, sense_id)


@operation("GET /history", list[ChangeOut])
def list_history(
    actor: Actor, term_id: DatabaseId | None = None, sense_id: DatabaseId | None = None
) -> Iterable[models.SenseChange]:
    """`sense_id` also selects the merges into that sense."""
    return apply_filters(list_sense_changes(actor, sense_id), term=term_id)


@operation("POST /history/{change_id}/revert", None, Role.ADJUDICATOR)
def revert_change(actor: Actor, change_id: DatabaseId, body: Reason) -> None:
    editing.revert_change(actor, get_object_or_404(list_sense_changes(actor), pk=change_id), body.reason)

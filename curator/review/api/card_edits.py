"""Striking and moving contexts, and merging and splitting cards."""

from collections.abc import Iterable
from datetime import datetime

from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from curator.models import Job
from curator.review import card_editing
from curator.review.api.review import get_candidate
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, RequestBody, Text
from curator.web.lookups import get_term_run
from inventory import models
from inventory.actions.card_edits import merge_cards, undo_edit
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.card_edits import list_visible_edits

operation = OperationRouter("card_edits")


class CardEditOut(Schema):
    id: int
    kind: str
    card_id: int = Field(validation_alias="source_id")
    into_card_id: int | None = Field(validation_alias="target_id")
    contexts: int = Field(validation_alias="context_count")
    author: str = Field(validation_alias="author.username")
    made_at: datetime


class ChosenContexts(RequestBody):
    occurrences: list[DatabaseId]


class ContextMove(ChosenContexts):
    into_card_id: DatabaseId | None = Field(None, description="If null, a new card is created.")


class SenseOfContexts(ChosenContexts):
    name: Text


class CardMerge(RequestBody):
    into_card_id: DatabaseId


@operation("GET /term-runs/{term_run_id}/edits", list[CardEditOut])
def list_card_edits(actor: Actor, term_run_id: DatabaseId) -> Iterable[models.CardEdit]:
    return list_visible_edits(actor).filter(term_run=get_term_run(actor, term_run_id))


@operation("POST /cards/{card_id}/strike", CardEditOut, Role.ANNOTATOR)
def strike_contexts(actor: Actor, card_id: DatabaseId, body: ChosenContexts) -> models.CardEdit:
    return card_editing.strike_occurrences(actor, get_candidate(actor, card_id), body.occurrences)


@operation("POST /cards/{card_id}/move", CardEditOut, Role.ANNOTATOR)
def move_contexts(actor: Actor, card_id: DatabaseId, body: ContextMove) -> models.CardEdit:
    target = None if body.into_card_id is None else get_candidate(actor, body.into_card_id)
    return card_editing.move_occurrences(actor, get_candidate(actor, card_id), body.occurrences, target)


@operation("POST /cards/{card_id}/start-sense", CardEditOut, Role.ANNOTATOR)
def start_sense(actor: Actor, card_id: DatabaseId, body: SenseOfContexts) -> models.CardEdit:
    return card_editing.create_sense_from_occurrences(actor, get_candidate(actor, card_id), body.occurrences, body.name)


@operation("POST /cards/{card_id}/merge", CardEditOut, Role.ANNOTATOR)
def merge_card(actor: Actor, card_id: DatabaseId, body: CardMerge) -> models.CardEdit:
    return merge_cards(actor, get_candidate(actor, card_id), get_candidate(actor, body.into_card_id))


@operation("POST /cards/{card_id}/cut", JobOut, Role.ANNOTATOR, operation_id="start_finer_cut")
def start_card_split(actor: Actor, card_id: DatabaseId) -> Job:
    return card_editing.start_card_split(actor, get_candidate(actor, card_id))


@operation("DELETE /edits/{edit_id}", None, Role.ANNOTATOR)
def undo_card_edit(actor: Actor, edit_id: DatabaseId) -> None:
    undo_edit(actor, get_object_or_404(list_visible_edits(actor), pk=edit_id))

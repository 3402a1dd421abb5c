"""Adjudicating the cards on which reviewers disagree."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from curator.review.api.review import IdempotencyKey, VerdictOut
from curator.review.views.adjudication import CASE_QUERIES
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, KindName, RequestBody, Text
from inventory import models
from inventory.actions import adjudication
from inventory.actor import Actor
from inventory.models import Kind, Role
from inventory.queries.adjudication import Case, list_complete_cases, load_case

operation = OperationRouter("adjudication")


class ListedCase(Schema):
    card_id: int = Field(validation_alias="id")
    term_run_id: int
    term: str = Field(validation_alias="term_run.term.name")


class OpinionOut(Schema):
    verdict: VerdictOut
    kind: Kind = Field(description="The outcome if the verdict is upheld.")
    name: str


class ResolutionOut(Schema):
    kind: Kind
    sense_id: int | None
    decided_by: str = Field(validation_alias="decided_by.username")
    decided_at: datetime
    adjudicated: bool
    reason: str
    carried: bool


class CaseOut(Schema):
    opinions: list[OpinionOut]
    resolution: ResolutionOut | None
    fingerprint: str


class NewRuling(RequestBody):
    seen: Text = Field(description="The case's fingerprint.")
    verdict: DatabaseId | None = Field(
        None, description="The id of a verdict to uphold. Replaces kind, sense and name."
    )
    kind: KindName | None = None
    sense: DatabaseId | None = None
    name: Text = ""
    reason: Text = ""
    token: IdempotencyKey = None


@operation("GET /cases", list[ListedCase], Role.ADJUDICATOR)
def list_cases(actor: Actor, show: Literal["disputed", "names", "ruled"] = "disputed") -> Iterable[models.Candidate]:
    return CASE_QUERIES[show](actor)


@operation("GET /cases/{card_id}", CaseOut, Role.ADJUDICATOR)
def get_case(actor: Actor, card_id: DatabaseId) -> Case:
    return load_case(actor, get_object_or_404(list_complete_cases(actor), pk=card_id))


@operation("PUT /cases/{card_id}/ruling", CaseOut, Role.ADJUDICATOR, operation_id="adjudicate")
def adjudicate_case(actor: Actor, card_id: DatabaseId, body: NewRuling) -> Case:
    body.token = body.token or ""
    adjudication.record_ruling(
        actor, get_object_or_404(list_complete_cases(actor), pk=card_id), adjudication.RulingInput(**dict(body))
    )
    return get_case(actor, card_id)


@operation("DELETE /cases/{card_id}/ruling", None, Role.ADJUDICATOR)
def withdraw_ruling(actor: Actor, card_id: DatabaseId, seen: Text) -> None:
    adjudication.withdraw_ruling(actor, get_object_or_404(list_complete_cases(actor), pk=card_id), seen)

"""Cards as the caller may see them, and verdicts."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any
from uuid import uuid4

from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from curator.contexts.concordance import list_current_cards
from curator.web.api_operations import OperationRouter, apply_filters
from curator.web.api_schemas import DatabaseId, KindName, RequestBody, TermRunOut, Text
from curator.web.lookups import get_term_run
from inventory import models
from inventory.actions.reviewer_assignments import lease_next_term
from inventory.actions.undo import undo_decision
from inventory.actions.verdicts import VerdictInput, record_verdict
from inventory.actor import Actor
from inventory.models import Kind, Role
from inventory.queries.review import list_visible_verdicts, load_verdict_statuses, mask_suggestions
from inventory.queries.runs import list_project_candidates

operation = OperationRouter("review")

IdempotencyKey = Annotated[
    str | None,
    Field(
        pattern=r"^[A-Za-z0-9_-]{1,64}$",
        description="An idempotency key: repeating a request with the same token has no effect. `POST /undo` takes it.",
    ),
]


class SenseMatch(Schema):
    sense_id: int
    score: float


class CardOut(Schema):
    id: int
    term_run_id: int
    position: int
    size: int
    share: float
    profile: list[str]
    common: list[str]
    leftover: bool
    name: str
    name_source: str
    matches: list[SenseMatch] = Field(description="By descending score.")
    likely_new: bool | None
    twin_of: int | None = Field(description="The position of a card that is nearly the same.")

    @staticmethod
    def resolve_matches(card: models.Candidate) -> list[dict[str, Any]]:
        return [{"sense_id": sense_id, "score": score} for sense_id, score in card.matches]


class Standing(Schema):
    """A card's verdict or resolution, as you see it."""

    kind: str
    sense: int | None
    name: str
    by: str
    token: str
    comment: str = ""
    carried: bool = False
    locked: str = ""


class CardInReview(Schema):
    card: CardOut
    standing: Standing | None = Field(description="Null while the card is open to you.")


class NextTerm(Schema):
    term_run: TermRunOut | None


class VerdictOut(Schema):
    id: int
    card_id: int = Field(validation_alias="candidate_id")
    username: str = Field(validation_alias="user.username")
    kind: Kind
    sense_id: int | None
    name: str
    comment: str
    seconds: float | None
    carried: bool
    given_at: datetime


class NewVerdict(RequestBody):
    kind: KindName | None = Field(description="Null withdraws your verdict.")
    name: Text = Field("", description="The name of a new sense.")
    sense: DatabaseId | None = Field(None, description="The id of the sense that the card overlaps.")
    sense_of: DatabaseId | None = Field(None, description="Replaces `sense`: the id of a card with that sense.")
    comment: Text = ""
    seconds: float | None = Field(None, ge=0, allow_inf_nan=False)
    seen: Text = Field("", description="The token of the standing that this verdict replaces.")
    token: IdempotencyKey = None


class UndoRequest(RequestBody):
    token: Text


@operation("POST /next-term", NextTerm, operation_id="take_a_term")
def claim_next_term(actor: Actor) -> dict[str, Any]:
    """Return your next assigned term, or else lease one from the review queue for 30 minutes."""
    return {"term_run": lease_next_term(actor)}


@operation("GET /term-runs/{term_run_id}/cards", list[CardInReview])
def list_cards(actor: Actor, term_run_id: DatabaseId) -> list[dict[str, Any]]:
    term_run = get_term_run(actor, term_run_id)
    if not term_run.candidates.exists():
        return []
    statuses = load_verdict_statuses(actor, term_run)
    cards = list_current_cards(actor, term_run)
    return [{"card": card, "standing": statuses.get(card.pk)} for card in mask_suggestions(actor, cards)]


@operation("GET /cards/{card_id}", CardInReview)
def get_card(actor: Actor, card_id: DatabaseId) -> dict[str, Any]:
    for item in list_cards(actor, get_candidate(actor, card_id).term_run_id):
        if item["card"].pk == card_id:
            return item
    raise Http404  # it has been merged into another


@operation("PUT /cards/{card_id}/verdict", CardInReview, Role.ANNOTATOR)
def give_verdict(actor: Actor, card_id: DatabaseId, body: NewVerdict) -> dict[str, Any]:
    body.token = body.token or uuid4().hex
    record_verdict(actor, get_candidate(actor, card_id), VerdictInput(**dict(body)))
    return get_card(actor, card_id)


@operation("POST /undo", None, Role.ANNOTATOR)
def undo_own_decision(actor: Actor, body: UndoRequest) -> None:
    """Restores the state from before your verdict, ruling or sample answer with this token."""
    undo_decision(actor, body.token)


@operation("GET /verdicts", list[VerdictOut], Role.ADJUDICATOR)
def list_verdicts(actor: Actor, run: DatabaseId | None = None) -> Iterable[models.Verdict]:
    """List your verdicts, and those on cards that have all their verdicts."""
    verdicts = list_visible_verdicts(actor).select_related("user").order_by("pk")
    return apply_filters(verdicts, candidate__term_run__run__number=run)


def get_candidate(actor: Actor, card_id: int) -> models.Candidate:
    """Return the unmasked card. Pass it through `mask_suggestions` before including it in a response."""
    return get_object_or_404(list_project_candidates(actor), pk=card_id)

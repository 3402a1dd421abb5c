"""The dashboard and reviewer assignments."""

from collections.abc import Iterable
from typing import Any

from ninja import Field, Schema

from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, RequestBody, TermRunOut, Text
from curator.web.lookups import get_optional_run
from inventory import models
from inventory.actions.reviewer_assignments import assign_reviewers
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.agreement import Pair, compute_agreement
from inventory.queries.progress import Progress, compute_progress, compute_reviewer_statistics
from inventory.queries.reviewer_assignments import list_assignable_terms

operation = OperationRouter("team")


class AgreementOut(Schema):
    cards: int
    observed: float | None
    kappa: float | None
    alpha: float | None
    alpha_of_kinds: float | None
    pairs: list[Pair]


class Effort(Schema):
    username: str
    is_member: bool
    open_terms: int
    verdicts: int
    seconds: float
    median_seconds: float | None


class Dashboard(Schema):
    progress: Progress
    people: list[Effort]
    median_seconds: float | None
    agreement: AgreementOut


class SeatOut(Schema):
    user_id: int
    username: str = Field(validation_alias="user.username")


class Assignment(TermRunOut):
    reviewing: list[SeatOut]


class NewAssignments(RequestBody):
    term_run_ids: list[DatabaseId] = Field(min_length=1, max_length=10_000)
    user_ids: list[DatabaseId] = Field(max_length=1000, description="If empty, the terms return to the queue.")


class Assigned(Schema):
    terms: int


@operation("GET /dashboard", Dashboard)
def get_dashboard(actor: Actor, run: DatabaseId | None = None) -> dict[str, Any]:
    selected_run = get_optional_run(actor, run)
    reviewers, median_seconds = compute_reviewer_statistics(actor, selected_run)
    return {
        "progress": compute_progress(actor, selected_run),
        "people": reviewers,
        "median_seconds": median_seconds,
        "agreement": compute_agreement(actor, selected_run),
    }


@operation("GET /assignments", list[Assignment], Role.ADMIN)
def list_assignments(actor: Actor, q: Text = "", user_id: DatabaseId | None = None) -> Iterable[models.TermRun]:
    return list_assignable_terms(actor, q, user_id)


@operation("POST /assignments", Assigned, Role.ADMIN)
def assign_terms(actor: Actor, body: NewAssignments) -> dict[str, int]:
    """Replace the terms' reviewers by `user_ids`, distributed round-robin."""
    return {
        "terms": assign_reviewers(actor, list_assignable_terms(actor).filter(pk__in=body.term_run_ids), body.user_ids)
    }

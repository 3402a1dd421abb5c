"""Spot checks and audits."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Schema
from pydantic import Strict

from curator.contexts.sense_contexts import read_referenced_contexts
from curator.review import sampling
from curator.review.api.review import IdempotencyKey, get_candidate
from curator.web.api_operations import LazySequence, OperationRouter, apply_filters
from curator.web.api_schemas import DatabaseId, RequestBody
from curator.web.lookups import get_corpus, get_term
from inventory import models
from inventory.actions import checks
from inventory.actor import Actor
from inventory.models import Role
from inventory.occurrence_references import OccurrenceReference
from inventory.queries.checks import compute_audit_result, compute_spot_check_result, list_visible_samples

operation = OperationRouter("samples")


class SampleOut(Schema):
    id: int
    term_id: int
    corpus_id: int
    card_id: int | None = Field(validation_alias="candidate_id", description="Null for an audit.")
    threshold: float
    population: int
    author: str = Field(validation_alias="author.username")
    drawn_at: datetime


class EstimateOut(Schema):
    """`least` and `most` bound the count with 95% confidence."""

    hits: int
    labelled: int
    share: float
    count: int
    least: int = Field(validation_alias="lower_bound")
    most: int = Field(validation_alias="upper_bound")


class SpotCheckOut(Schema):
    precision: EstimateOut
    is_major: bool | None


class AuditedSense(Schema):
    sense_id: int
    estimate: EstimateOut


class AuditOut(Schema):
    senses: list[AuditedSense]
    missing: EstimateOut
    not_a_sense: EstimateOut
    unclear: EstimateOut

    @staticmethod
    def resolve_senses(audit: Any) -> list[dict[str, Any]]:
        return [{"sense_id": sense.pk, "estimate": estimate} for sense, estimate in audit.senses]


class SampleResult(Schema):
    sample: SampleOut
    spot_check: SpotCheckOut | None = None
    audit: AuditOut | None = None


class CheckedPassage(Schema):
    text: str
    start: int
    end: int


class CheckOut(Schema):
    id: int
    answer: str
    sense_id: int | None
    passage: CheckedPassage | None = Field(description="Null if its document has been deleted.")


class NewSpotCheck(RequestBody):
    threshold: float = sampling.THRESHOLDS[0]


class NewAudit(RequestBody):
    corpus_id: DatabaseId
    size: int


class CheckAnswer(RequestBody):
    answer: Annotated[models.Answer, Strict(False)] | None = Field(description="Null clears the answer.")
    sense: DatabaseId | None = None
    token: IdempotencyKey = None


@operation("POST /cards/{card_id}/spot-checks", SampleOut, Role.ANNOTATOR)
def start_spot_check(actor: Actor, card_id: DatabaseId, body: NewSpotCheck) -> models.Sample:
    return sampling.start_spot_check(actor, get_candidate(actor, card_id), body.threshold)


@operation("POST /terms/{term_id}/audits", SampleOut, Role.ANNOTATOR)
def start_audit(actor: Actor, term_id: DatabaseId, body: NewAudit) -> models.Sample:
    return sampling.start_audit(actor, get_term(actor, term_id), get_corpus(actor, body.corpus_id), body.size)


@operation("GET /samples", list[SampleOut])
def list_samples(actor: Actor, term_id: DatabaseId | None = None) -> Iterable[models.Sample]:
    return apply_filters(list_visible_samples(actor), term=term_id)


@operation("GET /samples/{sample_id}", SampleResult)
def get_sample(actor: Actor, sample_id: DatabaseId) -> dict[str, Any]:
    """Return the sample, with the estimates from its current answers."""
    sample = _get_visible_sample(actor, sample_id)
    if sample.candidate_id:
        return {"sample": sample, "spot_check": compute_spot_check_result(sample)}
    return {"sample": sample, "audit": compute_audit_result(actor, sample)}


@operation("DELETE /samples/{sample_id}", None, Role.ANNOTATOR)
def discard_sample(actor: Actor, sample_id: DatabaseId) -> None:
    checks.delete_sample(actor, _get_visible_sample(actor, sample_id))


@operation("GET /samples/{sample_id}/checks", list[CheckOut])
def list_checks(actor: Actor, sample_id: DatabaseId) -> LazySequence:
    sample = _get_visible_sample(actor, sample_id)
    return LazySequence(list(sample.checks.all()), partial(_serialize_checks, actor, sample))


@operation("PUT /samples/{sample_id}/checks/{check_id}", SampleResult, Role.ANNOTATOR)
def answer_check(actor: Actor, sample_id: DatabaseId, check_id: DatabaseId, body: CheckAnswer) -> dict[str, Any]:
    check = get_object_or_404(_get_visible_sample(actor, sample_id).checks, pk=check_id)
    checks.answer_check(actor, check, body.answer or "", body.sense, body.token or "")
    return get_sample(actor, sample_id)


def _get_visible_sample(actor: Actor, sample_id: int) -> models.Sample:
    return get_object_or_404(list_visible_samples(actor), pk=sample_id)


def _serialize_checks(actor: Actor, sample: models.Sample, page: list[models.Check]) -> list[dict[str, Any]]:
    checks_by_reference = {
        OccurrenceReference(sample.corpus_id, check.document, check.start, check.end): check for check in page
    }
    passages = read_referenced_contexts(actor, checks_by_reference)
    return [vars(check) | {"passage": passages.get(reference)} for reference, check in checks_by_reference.items()]

"""API operations that label text and corpora, and that train and export models."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from curator.labelling import disambiguators as training
from curator.labelling import labellings as labelled
from curator.labelling.views.labelling import build_labels_response, build_model_response
from curator.models import Job
from curator.releases.services import start_training
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, RequestBody
from curator.web.lookups import get_corpus, get_stored_release
from induction.index import Snippet
from inventory import models
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.disambiguators import list_project_disambiguators, list_project_labellings

operation = OperationRouter("labelling")


class TextToLabel(RequestBody):
    text: str
    release: DatabaseId | None = Field(None, description="By default, the newest release that has a model.")


class LabelSense(Schema):
    public_id: str = Field(validation_alias="id")
    name: str
    concept: str


class LabelOut(Schema):
    term: str
    start: int
    end: int
    sense: LabelSense | None = Field(description="Null for none of the known senses, or if it cannot tell.")
    likeliest: LabelSense | None
    p: float
    reason: str
    long_form: str
    words: list[str] = Field(description="The top contributing words, strongest first.")


class Labels(Schema):
    labels: list[LabelOut]


class ModelOut(Schema):
    release: int = Field(validation_alias="release.number")
    accuracy: float | None
    created_at: datetime


class LearnedSense(Schema):
    name: str
    contexts: int
    too_few: bool


class LearnedTerm(Schema):
    term: str
    senses: list[LearnedSense]
    vouched: int
    assigned: int
    accuracy: float | None


class LabellingOut(Schema):
    id: int
    corpus_id: int
    release: int = Field(validation_alias="disambiguator.release.number")
    occurrences: int
    unknown: int
    created_at: datetime


class SenseCount(Schema):
    position: int
    name: str
    count: int


class LabelledTerm(Schema):
    position: int
    term: str
    occurrences: int
    unknown: int
    undecided: int
    senses: list[SenseCount]


@operation("POST /label", Labels)
def label_text(actor: Actor, body: TextToLabel) -> dict[str, Any]:
    """The text is neither stored nor logged."""
    disambiguator = None if body.release is None else _get_disambiguator(actor, body.release)
    return {"labels": training.label_text(actor, body.text, disambiguator)}


@operation("GET /models", list[ModelOut])
def list_models(actor: Actor) -> Iterable[models.Disambiguator]:
    return list_project_disambiguators(actor)


@operation("POST /releases/{release}/model", JobOut, Role.ADMIN)
def train_model(actor: Actor, release: DatabaseId) -> Job:
    return start_training(actor, get_stored_release(actor, release))


@operation("GET /releases/{release}/model/terms", list[LearnedTerm])
def list_learned_terms(actor: Actor, release: DatabaseId) -> list[Any]:
    return _get_disambiguator(actor, release).terms


@operation("POST /releases/{release}/model/export", bytes, Role.ADMIN)
def export_model(actor: Actor, release: DatabaseId) -> HttpResponseBase:
    return build_model_response(actor, _get_disambiguator(actor, release))


@operation("POST /corpora/{corpus_id}/label", JobOut, Role.ADMIN)
def label_corpus(actor: Actor, corpus_id: DatabaseId) -> Job:
    return labelled.start_labelling(actor, get_corpus(actor, corpus_id))


@operation("GET /labellings", list[LabellingOut])
def list_labellings(actor: Actor) -> Iterable[models.Labelling]:
    return list_project_labellings(actor)


@operation("GET /labellings/{labelling_id}/terms", list[LabelledTerm])
def list_labelled_terms(actor: Actor, labelling_id: DatabaseId) -> list[Any]:
    return _get_labelling(actor, labelling_id).terms


@operation("GET /labellings/{labelling_id}/examples", list[Snippet])
def list_examples(
    actor: Actor, labelling_id: DatabaseId, term: DatabaseId, sense: DatabaseId | None = None
) -> list[Snippet]:
    """`term` and `sense` are `position` values. Without `sense`, lists occurrences of no known sense."""
    labelling = _get_labelling(actor, labelling_id)
    if term not in (row["position"] for row in labelling.terms):
        raise Http404
    return labelled.sample_examples(labelling, term, sense)


@operation("POST /labellings/{labelling_id}/run", JobOut, Role.ADMIN, operation_id="run_on_unknown")
def start_run_on_unknown(actor: Actor, labelling_id: DatabaseId) -> Job:
    """Induces senses from the occurrences that fit no known sense."""
    return labelled.start_run_on_unknown(actor, _get_labelling(actor, labelling_id))


@operation("POST /labellings/{labelling_id}/export", bytes, Role.ADMIN)
def export_labels(actor: Actor, labelling_id: DatabaseId) -> HttpResponseBase:
    return build_labels_response(actor, _get_labelling(actor, labelling_id))


def _get_disambiguator(actor: Actor, release: int) -> models.Disambiguator:
    return get_object_or_404(list_project_disambiguators(actor), release__number=release)


def _get_labelling(actor: Actor, labelling_id: int) -> models.Labelling:
    return get_object_or_404(list_project_labellings(actor), pk=labelling_id)

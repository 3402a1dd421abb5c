"""Looking concepts up, and linking senses to them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from curator.senses.api.inventory import get_sense
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, RequestBody, SenseOut, Text
from inventory import models
from inventory.actions import vocabularies as linking
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.senses import list_active_senses
from inventory.queries.vocabularies import (
    ConceptMatch,
    Coverage,
    compute_coverage,
    list_project_vocabularies,
    search_concepts,
)
from sensewright.records import Concept

operation = OperationRouter("vocabularies")


class VocabularyOut(Schema):
    id: int
    name: str
    concepts: int
    created_at: datetime


class CoverageOut(Schema):
    sense: SenseOut
    by: Literal["link", "name", ""] = Field(description="Empty if the vocabulary lacks the sense.")
    concept: Concept | None
    lists_term: bool


class Found(Schema):
    vocabulary: str
    concept: Concept


class ConceptId(RequestBody):
    concept: Text


@operation("GET /vocabularies", list[VocabularyOut])
def list_vocabularies(actor: Actor) -> Iterable[models.Vocabulary]:
    return list_project_vocabularies(actor)


@operation("GET /vocabularies/{vocabulary_id}/coverage", list[CoverageOut])
def list_coverage(actor: Actor, vocabulary_id: DatabaseId) -> list[Coverage]:
    """For each sense that review added, whether the vocabulary contains it."""
    return compute_coverage(actor, get_object_or_404(list_project_vocabularies(actor), pk=vocabulary_id))


@operation("DELETE /vocabularies/{vocabulary_id}", None, Role.ADMIN)
def remove_vocabulary(actor: Actor, vocabulary_id: DatabaseId) -> None:
    linking.remove_vocabulary(actor, get_object_or_404(list_project_vocabularies(actor), pk=vocabulary_id))


@operation("GET /concepts", list[Found], Role.ANNOTATOR)
def find_concepts(actor: Actor, q: Annotated[Text, Field(max_length=300)]) -> list[ConceptMatch]:
    return search_concepts(actor, q.strip())


@operation("POST /senses/{sense_id}/link", SenseOut, Role.ANNOTATOR)
def link_sense(actor: Actor, sense_id: DatabaseId, body: ConceptId) -> models.Sense:
    """Adds the id to the sense. It replaces only an id of the same vocabulary."""
    linking.link_sense(actor, get_object_or_404(list_active_senses(actor), pk=sense_id), body.concept)
    return get_sense(actor, sense_id)

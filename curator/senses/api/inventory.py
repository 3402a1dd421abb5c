"""Terms and their senses."""

from collections.abc import Iterable

from django.shortcuts import get_object_or_404
from ninja import Schema

from curator.contexts.sense_contexts import load_contexts_by_sense
from curator.deletion import terms as term_deletion
from curator.web.api_operations import OperationRouter, apply_filters
from curator.web.api_schemas import DatabaseId, RequestBody, SenseOut, Text
from curator.web.lookups import get_term
from inventory import models
from inventory.actions import senses as editing
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.senses import list_active_senses, list_all_senses
from inventory.queries.terms import list_project_terms
from sensewright.records import LabelledContext

operation = OperationRouter("inventory")

MAX_CONTEXTS_PER_CARD = 100


class TermOut(Schema):
    id: int
    name: str
    spellings: list[str]
    match_case: bool


class SenseContext(Schema):
    text: str
    start: int
    end: int
    origin: str
    section: str


class SenseName(RequestBody):
    name: Text


@operation("GET /terms", list[TermOut])
def list_terms(actor: Actor, q: Text = "", gained: bool = False) -> Iterable[models.Term]:
    """`q` searches terms, sense names and concept ids. `gained` selects terms to which review added."""
    return list_project_terms(actor, q, only_with_new_senses=gained)


operation("GET /terms/{term_id}", TermOut)(get_term)


@operation("DELETE /terms/{term_id}", None, Role.ADMIN)
def delete_term(actor: Actor, term_id: DatabaseId) -> None:
    """Delete the term with its senses, cards, decisions and history. Earlier releases do not change."""
    term_deletion.delete_term(actor, get_term(actor, term_id))


@operation("GET /senses", list[SenseOut])
def list_senses(actor: Actor, term_id: DatabaseId | None = None, with_retired: bool = False) -> Iterable[models.Sense]:
    return apply_filters(list_all_senses(actor) if with_retired else list_active_senses(actor), term=term_id)


@operation("GET /senses/{sense_id}", SenseOut)
def get_sense(actor: Actor, sense_id: DatabaseId) -> models.Sense:
    return get_object_or_404(list_all_senses(actor), pk=sense_id)


@operation("GET /senses/{sense_id}/contexts", list[SenseContext])
def list_sense_contexts(actor: Actor, sense_id: DatabaseId) -> list[LabelledContext]:
    """Imported contexts, then checked ones, then the 100 most probable of each accepted card."""
    sense = get_sense(actor, sense_id)
    return load_contexts_by_sense(actor, MAX_CONTEXTS_PER_CARD, sense.term).get(sense.pk, [])


@operation("POST /senses/{sense_id}/name", SenseOut, Role.ANNOTATOR)
def name_sense(actor: Actor, sense_id: DatabaseId, body: SenseName) -> models.Sense:
    """Names a sense that has only a concept id."""
    editing.name_sense(actor, get_object_or_404(list_active_senses(actor), pk=sense_id), body.name)
    return get_sense(actor, sense_id)

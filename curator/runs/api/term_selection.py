from typing import Any

from ninja import Field, Schema

from curator.models import Job
from curator.runs import services
from curator.runs.corpus_facets import Facets, get_corpus_facets
from curator.runs.services import get_latest_survey
from curator.runs.spellings import list_spelling_choices
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, Text
from curator.web.lookups import get_corpus
from induction.index import Index
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.terms import apply_project_spellings
from sensewright.formats.term_list import parse_terms

operation = OperationRouter("corpora")


class TypesAndDates(Schema):
    kinds: dict[str, int] = Field(description="The documents of each note type, commonest first.")
    first_date: str
    last_date: str
    undated: int

    @staticmethod
    def resolve_kinds(facets: Facets) -> dict[str, int]:
        return dict(facets.kinds)


class Spelling(Schema):
    spelling: str
    occurrences: int
    counts_as_term: bool


class MissingMeaning(Schema):
    name: str
    documents: int


class TermToStudy(Schema):
    term: str
    occurrences: int
    documents: int
    in_inventory: bool
    known_senses: int
    missing: list[MissingMeaning]
    reason: str


@operation("GET /corpora/{corpus_id}/facets", TypesAndDates, Role.ADMIN)
def get_note_types_and_dates(actor: Actor, corpus_id: DatabaseId) -> Facets:
    return get_corpus_facets(get_corpus(actor, corpus_id))


@operation("GET /corpora/{corpus_id}/spellings", list[Spelling], Role.ADMIN)
def list_spellings(actor: Actor, corpus_id: DatabaseId, term: Text) -> list[dict[str, Any]]:
    index = Index(get_corpus(actor, corpus_id).directory)
    rule = apply_project_spellings(actor, parse_terms(term))[0]
    return [dict(zip(Spelling.model_fields, row, strict=True)) for row in list_spelling_choices(index, rule)]


@operation("POST /corpora/{corpus_id}/survey", JobOut, Role.ADMIN)
def start_survey(actor: Actor, corpus_id: DatabaseId) -> Job:
    return services.start_survey(actor, get_corpus(actor, corpus_id))


@operation("GET /corpora/{corpus_id}/survey", list[TermToStudy], Role.ADMIN)
def list_terms_to_study(actor: Actor, corpus_id: DatabaseId) -> list[Any]:
    """From the latest survey, most promising first. It is empty until a survey is done."""
    job = get_latest_survey(actor, get_corpus(actor, corpus_id))
    return job.result.get("terms", []) if job else []

"""Starting runs, and their terms."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

from ninja import Field, Schema

from curator.deletion import runs as run_deletion
from curator.imports.vector_files import list_vector_choices
from curator.models import Job
from curator.runs import services
from curator.runs.corpus_facets import get_corpus_facets
from curator.web.api_operations import OperationRouter, apply_filters
from curator.web.api_schemas import (
    DatabaseId,
    JobOut,
    RequestBody,
    TermRunOut,
    Text,
    build_body_schema,
    build_source_field,
    validate_choice,
)
from curator.web.lookups import get_run, get_term_run
from induction.methods import METHODS
from induction.parameters import build_settings
from induction.settings import RunSettings
from inventory import models
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.corpora import list_project_corpora
from inventory.queries.runs import compute_run_totals, list_active_term_runs, list_project_runs
from sensewright.errors import UserError
from sensewright.terms import Term

operation = OperationRouter("runs")


class RunOut(Schema):
    number: int
    label: str
    corpus_id: int
    settings: RunSettings
    created_by: str | None = build_source_field("created_by.username")
    created_at: datetime


class RunTotals(Schema):
    terms: int
    pending: int
    found: int
    too_rare: int
    absent: int
    cards: int = Field(validation_alias="all_cards")
    settled: int
    superseded: int = Field(description="Unjudged cards that a newer run has replaced. They are not in `cards`.")


class Spellings(RequestBody):
    spellings: list[Annotated[str, Field(pattern=r"^[^\s\x00]([^\x00]*[^\s\x00])?$", max_length=200)]] = Field(
        min_length=1, max_length=100
    )
    match_case: bool


class NewRun(build_body_schema(RunSettings)):  # type: ignore[misc]
    corpus_id: DatabaseId
    terms: list[Text] = Field([], description="With none, all of the inventory's.")
    spellings: dict[str, Spellings] = Field({}, description="By term, in place of the project's.")


@operation("GET /runs", list[RunOut])
def list_runs(actor: Actor) -> Iterable[models.Run]:
    return list_project_runs(actor)


@operation("POST /runs", JobOut, Role.ADMIN)
def start_run(actor: Actor, body: NewRun) -> Job:
    if (corpus := list_project_corpora(actor).filter(pk=body.corpus_id).first()) is None:
        raise UserError(f"'corpus_id' must identify a corpus of this project, got {body.corpus_id}.")
    settings = build_settings(RunSettings, dict(body))
    validate_choice("method", settings.method, METHODS)
    validate_choice("vectors", settings.vectors, dict(list_vector_choices(actor)))  # never a path on the server
    for kind in settings.kinds:
        validate_choice("kinds", kind, dict(get_corpus_facets(corpus).kinds))
    terms = {term.name: term for term in services.select_terms(actor, "\n".join(body.terms))}
    for name, override in body.spellings.items():
        if name not in terms:
            raise UserError("Spellings can be given only for the run's terms.")
        terms[name] = Term(name, tuple(override.spellings), override.match_case)
    return services.start_run(actor, corpus, list(terms.values()), settings)


operation("GET /runs/{run}", RunOut)(get_run)


@operation("DELETE /runs/{run}", None, Role.ADMIN)
def delete_run(actor: Actor, run: DatabaseId) -> None:
    """Delete the run and its open cards. Decisions on its cards still apply."""
    run_deletion.delete_run(actor, get_run(actor, run))


@operation("GET /runs/{run}/totals", RunTotals)
def get_run_totals(actor: Actor, run: DatabaseId) -> dict[str, int]:
    stored_run = get_run(actor, run)
    return compute_run_totals(actor, [stored_run])[stored_run.pk]


@operation("POST /runs/{run}/continue", JobOut, Role.ADMIN)
def continue_run(actor: Actor, run: DatabaseId) -> Job:
    """Works on the terms that a cancelled or failed run has not done."""
    return services.continue_run(actor, get_run(actor, run))


@operation("GET /term-runs", list[TermRunOut])
def list_term_runs(
    actor: Actor,
    run: DatabaseId | None = None,
    term_id: DatabaseId | None = None,
    status: models.TermRun.Status | None = None,
) -> Iterable[models.TermRun]:
    """A term run is one term in one run."""
    return apply_filters(list_active_term_runs(actor), run__number=run, term=term_id, status=status)


operation("GET /term-runs/{term_run_id}", TermRunOut)(get_term_run)

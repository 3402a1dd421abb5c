from django.shortcuts import get_object_or_404

from curator.web.api_schemas import DatabaseId
from inventory import models
from inventory.actor import Actor
from inventory.queries.corpora import list_project_corpora
from inventory.queries.releases import list_project_releases
from inventory.queries.runs import list_project_runs, list_project_term_runs
from inventory.queries.terms import list_project_terms


def get_corpus(actor: Actor, corpus_id: DatabaseId) -> models.Corpus:
    return get_object_or_404(list_project_corpora(actor), pk=corpus_id)


def get_term(actor: Actor, term_id: DatabaseId) -> models.Term:
    return get_object_or_404(list_project_terms(actor), pk=term_id)


def get_stored_release(actor: Actor, number: int) -> models.Release:
    return get_object_or_404(list_project_releases(actor), number=number)


def get_run(actor: Actor, run: DatabaseId) -> models.Run:
    return get_object_or_404(list_project_runs(actor), number=run)


def get_term_run(actor: Actor, term_run_id: DatabaseId) -> models.TermRun:
    return get_object_or_404(list_project_term_runs(actor), pk=term_run_id)


def get_optional_run(actor: Actor, number: int | None) -> models.Run | None:
    return None if number is None else get_run(actor, number)

"""Starts runs and surveys, for pages, the API and commands."""

from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import ACTIVE_STATES, Job
from induction.settings import RunSettings
from inventory.actions.projects import lock_project
from inventory.actions.runs import create_run
from inventory.actor import Actor
from inventory.models import Corpus, Role, Run
from inventory.queries.terms import apply_project_spellings, list_project_terms
from sensewright.errors import UserError
from sensewright.formats.term_list import parse_terms
from sensewright.terms import Term


def select_terms(actor: Actor, term_lines: str) -> list[Term]:
    """Return the terms in `term_lines` (one per line) or, if it is blank, all terms of the inventory."""
    if not term_lines.strip() and (terms := [term.rule for term in list_project_terms(actor)]):
        return terms
    return apply_project_spellings(actor, parse_terms(term_lines))


@transaction.atomic
def start_run(actor: Actor, corpus: Corpus, terms: Sequence[Term], settings: RunSettings) -> Job:
    return continue_run(actor, create_run(actor, corpus, terms, asdict(settings)))


@transaction.atomic
def continue_run(actor: Actor, run: Run) -> Job:
    """Start a job for the pending terms of `run`. Completed terms keep their cards and verdicts."""
    lock_project(actor.project)
    run.refresh_from_db(fields=["deleted_at"])
    if run.deleted_at:
        raise UserError(f"Run {run.number} has been deleted.")
    if run.corpus.deleted_at:
        raise UserError(f"The corpus of run {run.number} has been deleted.")
    if run.jobs.filter(state__in=ACTIVE_STATES).exists():
        raise UserError(f"Run {run.number} is already under way.")
    return queue.start_job(actor, Step.PLAN_RUN, run.label, {}, run=run)


def start_survey(actor: Actor, corpus: Corpus) -> Job:
    actor.require_role(Role.ADMIN)
    return queue.get_or_start_job(actor, Step.SURVEY_TERMS, f"Terms to study in {corpus.name}", {"corpus": corpus.pk})


def get_latest_survey(actor: Actor, corpus: Corpus) -> Job | None:
    return queue.list_project_jobs(actor).filter(step=Step.SURVEY_TERMS, params__corpus=corpus.pk).first()

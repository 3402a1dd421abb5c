"""Deleting the rows of runs and terms. `curator.deletion` stops their jobs and removes their files."""

from django.db import transaction
from django.utils import timezone

from inventory.actions.activity import record_activity
from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Role, Run, Term, TermRun
from inventory.queries.removal import list_referenced_term_runs
from inventory.queries.runs import list_project_runs


@transaction.atomic
def delete_run_rows(actor: Actor, run: Run) -> list[TermRun]:
    """Mark `run` as deleted, and delete and return the term runs that no decision or sample refers to.

    The run's row stays, which reserves its number.
    """
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    if not list_project_runs(actor).filter(pk=run.pk).update(deleted_at=timezone.now()):
        return []
    unreferenced = run.term_runs.exclude(pk__in=list_referenced_term_runs(run))
    deleted_term_runs = list(unreferenced)
    term_ids = set(run.term_runs.filter(status=TermRun.Status.FOUND).values_list("term", flat=True))
    unreferenced.delete()
    for term in actor.project.terms.filter(term_runs__status=TermRun.Status.FOUND).distinct():
        if term.pk in term_ids:
            project_decisions(actor.project, term, update_coverage=True)
    record_activity(actor, "deleted", f"run {run.number}")
    return deleted_term_runs


@transaction.atomic
def delete_term_rows(actor: Actor, term: Term) -> list[TermRun]:
    """Delete `term` with its senses, decisions and history, and return its deleted term runs."""
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    deleted_term_runs = list(term.term_runs.select_related("run__corpus"))
    deleted_count, _ = actor.project.terms.filter(pk=term.pk).delete()
    if deleted_count:
        record_activity(actor, "deleted", f"the term “{term.name}”")
    return deleted_term_runs

"""Deleting a run. The cards that decisions refer to stay, so no decision is lost."""

from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import UNFINISHED_STATES, State
from inventory.actions.removal import delete_run_rows
from inventory.actor import Actor
from inventory.models import Candidate, Role, Run, TermRun
from inventory.queries.removal import list_referenced_term_runs


@transaction.atomic
def delete_run(actor: Actor, run: Run) -> None:
    actor.require_role(Role.ADMIN)
    # Jobs are locked before the project, as in a worker's transactions.
    for job in queue.list_project_jobs(actor).filter(run=run, state__in=UNFINISHED_STATES):
        queue.stop_job(job, State.CANCELLED, "The run was deleted.")
    stop_card_jobs(actor, run.term_runs.exclude(pk__in=list_referenced_term_runs(run)))
    transaction.on_commit(partial(remove_term_run_files, delete_run_rows(actor, run)))


def stop_card_jobs(actor: Actor, term_runs: QuerySet[TermRun]) -> None:
    """Cancel the jobs that split a card of `term_runs` or draw the map of one."""
    cards = Candidate.objects.filter(term_run__in=term_runs)
    for step, parameter, rows in ((Step.SPLIT_CARD, "card", cards), (Step.DRAW_MAP, "term_run", term_runs)):
        for job in queue.list_project_jobs(actor).filter(step=step, state__in=UNFINISHED_STATES):
            if rows.filter(pk=job.params[parameter]).exists():
                queue.stop_job(job, State.CANCELLED, "Its cards were deleted.")


def remove_term_run_files(term_runs: list[TermRun]) -> None:
    for term_run in term_runs:
        term_run.assignments_file.unlink(missing_ok=True)
        term_run.map_file.unlink(missing_ok=True)

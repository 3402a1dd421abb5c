"""Deleting a term, with its senses, cards, decisions and history. Releases do not change."""

from functools import partial

from django.db import transaction
from django.db.models import Q

from curator.contexts.released_contexts import retain_released_contexts
from curator.deletion.runs import delete_run, remove_term_run_files, stop_card_jobs
from curator.jobs import queue
from curator.jobs.registry import Step
from inventory.actions.projects import lock_project
from inventory.actions.removal import delete_term_rows
from inventory.actor import Actor
from inventory.models import Role, Term
from inventory.queries.removal import list_single_term_runs


@transaction.atomic
def delete_term(actor: Actor, term: Term) -> None:
    """Delete `term`, and the runs that have no other term."""
    actor.require_role(Role.ADMIN)
    stop_card_jobs(actor, term.term_runs.all())
    # These steps may have read the term already. A requeued job's current attempt cannot commit.
    is_affected = Q(step=Step.INDUCE_BATCH, run__term_runs__term=term)
    is_affected |= Q(step__in=(Step.MAKE_RELEASE, Step.READ_INVENTORY))
    queue.requeue_jobs(actor.project.jobs.filter(is_affected).distinct(), crashed=False)
    for run in list_single_term_runs(actor, term):
        delete_run(actor, run)
    lock_project(actor.project)
    retain_released_contexts(actor, term)
    transaction.on_commit(partial(remove_term_run_files, delete_term_rows(actor, term)))

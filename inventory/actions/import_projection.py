"""Updating the review state after an import has committed."""

import time

from django.db import transaction

from inventory.actions import history
from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Decision, SenseChange


def project_imported_terms(actor: Actor, last_change_id: int) -> None:
    """Replay each term that has decisions, if an import changed its senses after the entry `last_change_id`.

    Each term has its own transaction, so that the write lock is never held for longer than for one verdict.
    """
    changes = SenseChange.objects.filter(pk__gt=last_change_id, origin=history.Origin.IMPORT)
    terms = actor.project.terms.filter(pk__in=Decision.objects.values("term")).filter(pk__in=changes.values("term"))
    for term_id in list(terms.values_list("pk", flat=True)):
        start_time = time.monotonic()
        with transaction.atomic():
            lock_project(actor.project)
            if term := actor.project.terms.filter(pk=term_id).first():  # unless it was deleted meanwhile
                project_decisions(actor.project, term, history.get_author_name(actor))
        time.sleep(time.monotonic() - start_time)  # SQLite's writers poll for the lock, and would starve otherwise

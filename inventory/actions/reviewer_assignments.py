"""Assigning terms to reviewers, and leasing them from the review queue."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import cycle, islice

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Project, ReviewerAssignment, Role, TermRun, Verdict
from inventory.queries.reviewer_assignments import (
    build_active_filter,
    build_unexpired_filter,
    is_assigned_to_others,
    list_assigned_terms,
    list_available_terms,
    list_open_terms,
)
from sensewright.errors import UserError

LEASE_DURATION = timedelta(minutes=30)


@transaction.atomic
def lease_next_term(actor: Actor, after: TermRun | None = None) -> TermRun | None:
    """Return and lease the actor's next term: an assigned one, or else one from the queue.

    With `after`, only later terms of the same run are considered.
    """
    if not actor.can_review:
        querysets = [list_open_terms(actor)]
    else:
        lock_project(actor.project)
        querysets = [list_assigned_terms(actor), list_available_terms(actor, build_unexpired_filter())]
        if after is None:  # an explicit request may take over an idle reviewer's lease
            querysets.append(list_available_terms(actor, build_active_filter()))
    for terms in querysets:
        if term_run := (terms.filter(run=after.run_id, pk__gt=after.pk) if after else terms).first():
            if actor.can_review:
                _acquire_lease(actor, term_run)
            return term_run
    return None


def add_reviewer(actor: Actor, term_run: TermRun) -> None:
    """Make the author of a verdict a reviewer of `term_run`. The caller has locked the project."""
    if is_assigned_to_others(actor, term_run):
        raise UserError(f"This term already has its {term_run.reviewers} reviewers.")
    if term_run.reviewers == 1:
        _acquire_lease(actor, term_run)
    else:
        term_run.reviewer_assignments.update_or_create(
            user=actor.authenticated_user, defaults={"lease_expires_at": None}
        )


@transaction.atomic
def assign_reviewers(actor: Actor, selected_term_runs: QuerySet[TermRun], user_ids: Sequence[int]) -> int:
    """Replace the reviewers of `selected_term_runs` by `user_ids`, round-robin. Return the term count.

    Terms with too few reviewers return to the queue. Existing verdicts are kept.
    """
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    eligible = actor.project.memberships.filter(role__gte=Role.ANNOTATOR, user__in=user_ids).order_by("pk")
    reviewer_ids = list(eligible.values_list("user", flat=True))
    if len(reviewer_ids) < len(set(user_ids)):
        raise UserError("Only members who are annotators or above can be given terms.")
    term_runs = TermRun.objects.filter(run__project=actor.project, pk__in=selected_term_runs.values("pk")).order_by(
        "pk"
    )
    rotation, reviewer_counts = cycle(reviewer_ids), list(term_runs.values_list("pk", "reviewers"))
    assignments = [
        ReviewerAssignment(term_run_id=term_run, user_id=user_id)
        for term_run, reviewer_count in reviewer_counts
        for user_id in islice(rotation, min(reviewer_count, len(reviewer_ids)))
    ]
    # Evaluate first: `selected_term_runs` may filter on the assignments that are deleted next.
    pending_term_runs = list(filter_with_pending_verdicts(term_runs))
    ReviewerAssignment.objects.filter(term_run__in=term_runs).delete()
    ReviewerAssignment.objects.bulk_create(assignments, batch_size=2000)
    for term_run in pending_term_runs:
        project_decisions(actor.project, term_run.term)
    return len(reviewer_counts)


def unassign_reviewer(project: Project, user: User) -> None:
    """Return the unfinished terms of `user` to the queue. The caller has locked the project."""
    assigned_term_runs = list_assigned_terms(Actor(project, user, Role.VIEWER))
    pending_term_runs = list(filter_with_pending_verdicts(assigned_term_runs))
    ReviewerAssignment.objects.filter(user=user, term_run__in=assigned_term_runs.values("pk")).delete()
    for term_run in pending_term_runs:
        project_decisions(project, term_run.term)


def filter_with_pending_verdicts(term_runs: QuerySet[TermRun]) -> QuerySet[TermRun]:
    pending = Verdict.objects.filter(candidate__term_run=OuterRef("pk"), candidate__resolution=None)
    return term_runs.filter(Exists(pending))


def _acquire_lease(actor: Actor, term_run: TermRun) -> None:
    expires_at = timezone.now() + LEASE_DURATION
    assignment, created = term_run.reviewer_assignments.get_or_create(
        user=actor.authenticated_user, defaults={"lease_expires_at": expires_at}
    )
    if not created and assignment.lease_expires_at and assignment.lease_expires_at < expires_at - LEASE_DURATION / 10:
        assignment.lease_expires_at = expires_at
        assignment.save(update_fields=["lease_expires_at"])

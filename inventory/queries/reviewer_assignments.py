"""Queries on reviewer assignments and the review queue."""

from datetime import timedelta

from django.db.models import Count, Exists, F, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from inventory.actor import Actor
from inventory.models import ReviewerAssignment, TermRun, Verdict
from inventory.queries.review import list_open_cards
from inventory.queries.runs import list_project_term_runs
from sensewright.terms import normalize_term_name

IS_PERMANENT = Q(lease_expires_at=None)
IDLE_TIMEOUT = timedelta(minutes=10)


def build_unexpired_filter() -> Q:
    return IS_PERMANENT | Q(lease_expires_at__gt=timezone.now())


def build_active_filter() -> Q:
    """Match permanent assignments, and unexpired leases whose user gave a verdict within `IDLE_TIMEOUT`."""
    recent_verdicts = Verdict.objects.filter(
        user=OuterRef("user"), carried=False, given_at__gt=timezone.now() - IDLE_TIMEOUT
    )
    return IS_PERMANENT | (build_unexpired_filter() & Q(Exists(recent_verdicts)))


def list_open_terms(actor: Actor) -> QuerySet[TermRun]:
    """Return the term runs with a card that is open to `actor`, newest run first."""
    has_open_card = Exists(list_open_cards(actor).filter(term_run=OuterRef("pk")))
    return list_project_term_runs(actor).filter(has_open_card, open_cards__gt=0).order_by("-run_id", "pk")


def list_assigned_terms(actor: Actor) -> QuerySet[TermRun]:
    assigned_ids = ReviewerAssignment.objects.filter(build_unexpired_filter(), user=actor.authenticated_user).values(
        "term_run"
    )
    return list_open_terms(actor).filter(pk__in=assigned_ids)


def list_available_terms(actor: Actor, assignment_filter: Q) -> QuerySet[TermRun]:
    """Return the open term runs that have fewer assignments matching `assignment_filter` than reviewers."""
    assignments = (
        ReviewerAssignment.objects.filter(assignment_filter, term_run=OuterRef("pk"))
        .values("term_run")
        .annotate(count=Count("pk"))
    )
    term_runs = list_open_terms(actor).alias(assigned=Coalesce(Subquery(assignments.values("count")), 0))
    return term_runs.filter(assigned__lt=F("reviewers"))


def is_assigned_to_others(actor: Actor, term_run: TermRun) -> bool:
    """Return whether `term_run` has all its reviewers without `actor`. Anyone may correct a sole reviewer."""
    if term_run.reviewers == 1:
        return False
    reviewer_ids = set(term_run.reviewer_assignments.filter(IS_PERMANENT).values_list("user", flat=True))
    return actor.user_id not in reviewer_ids and len(reviewer_ids) >= term_run.reviewers


def list_assignable_terms(actor: Actor, search: str = "", user_id: int | None = None) -> QuerySet[TermRun]:
    """Return the term runs with open cards, with their permanent assignments prefetched as `reviewing`."""
    term_runs = list_project_term_runs(actor).filter(open_cards__gt=0, term__key__contains=normalize_term_name(search))
    if user_id:
        term_runs = term_runs.filter(reviewer_assignments__user=user_id, reviewer_assignments__lease_expires_at=None)
    assignments = ReviewerAssignment.objects.filter(IS_PERMANENT).select_related("user").order_by("user__username")
    return term_runs.order_by("-run_id", "pk").prefetch_related(
        Prefetch("reviewer_assignments", assignments, "reviewing")
    )

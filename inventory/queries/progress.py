"""Review progress and time per reviewer."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from django.db.models import Count, Q, Sum

from inventory.actor import Actor
from inventory.models import Candidate, Kind, Resolution, ReviewerAssignment, Run
from inventory.queries.adjudication import list_disputes
from inventory.queries.members import list_project_members
from inventory.queries.review import IS_COVERED, list_visible_verdicts
from inventory.queries.runs import list_project_term_runs


@dataclass(frozen=True)
class Progress:
    cards: int
    settled: int
    disputed: int
    adjudicated: int
    carried: int
    outcomes: list[tuple[str, int]]

    @property
    def pending_count(self) -> int:
        return self.cards - self.settled - self.disputed


@dataclass(frozen=True)
class ReviewerStatistics:
    username: str
    is_member: bool
    open_terms: int
    verdicts: int
    seconds: float
    median_seconds: float | None


def compute_progress(actor: Actor, run: Run | None = None) -> Progress:
    term_runs = list_project_term_runs(actor).filter(run=run) if run else list_project_term_runs(actor)
    totals = term_runs.aggregate(all=Sum("cards", default=0), open=Sum("open_cards", default=0))
    counts = Resolution.objects.filter(candidate__term_run__in=term_runs).aggregate(
        ruled=Count("pk", filter=Q(adjudicated=True)),
        copied=Count("pk", filter=Q(carried=True)),
        **{kind.name: Count("pk", filter=Q(kind=kind)) for kind in Kind},
    )
    covered_cards = Candidate.objects.filter(IS_COVERED, term_run__in=term_runs)
    return Progress(
        cards=totals["all"],
        settled=totals["all"] - totals["open"],
        disputed=list_disputes(actor).filter(term_run__in=term_runs).count(),
        adjudicated=counts["ruled"],
        carried=counts["copied"] + covered_cards.count(),
        outcomes=[(kind.label, counts[kind.name]) for kind in Kind],
    )


def compute_reviewer_statistics(actor: Actor, run: Run | None = None) -> tuple[list[ReviewerStatistics], float | None]:
    """Return each reviewer's statistics, and the overall median seconds per card.

    Other users' verdicts count only once their card has all its verdicts.
    """
    verdicts = list_visible_verdicts(actor).filter(carried=False)
    assignments = ReviewerAssignment.objects.filter(term_run__run__project=actor.project, term_run__open_cards__gt=0)
    if run:
        verdicts, assignments = (verdicts.filter(candidate__term_run__run=run), assignments.filter(term_run__run=run))
    assignments = assignments.filter(lease_expires_at=None)
    open_terms = dict(assignments.values_list("user__username").annotate(Count("pk")))
    durations: dict[str, list[float | None]] = defaultdict(list)
    for username, seconds in verdicts.values_list("user__username", "seconds").iterator():
        durations[username].append(seconds)
    roles = dict(list_project_members(actor).values_list("user__username", "role"))
    rows, all_durations = [], []
    for name in sorted({*durations, *open_terms}):
        measured = [seconds for seconds in durations[name] if seconds]
        median_seconds = median(measured) if measured else None
        rows.append(
            ReviewerStatistics(
                name, name in roles, open_terms.get(name, 0), len(durations[name]), sum(measured), median_seconds
            )
        )
        all_durations += measured
    return rows, median(all_durations) if all_durations else None

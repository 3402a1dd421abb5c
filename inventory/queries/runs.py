from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce

from inventory.actor import Actor
from inventory.models import Candidate, Run, TermRun


def list_project_runs(actor: Actor) -> QuerySet[Run]:
    return list_all_runs(actor).filter(deleted_at=None)


def list_all_runs(actor: Actor) -> QuerySet[Run]:
    """Return the runs, including the deleted ones."""
    return actor.project.runs.select_related("corpus", "created_by").order_by("-number")


def list_project_term_runs(actor: Actor) -> QuerySet[TermRun]:
    """Return the term runs, including those of deleted runs that decisions refer to."""
    term_runs = TermRun.objects.filter(run__project=actor.project)
    return term_runs.select_related("term", "run__corpus").order_by("pk")


def list_active_term_runs(actor: Actor) -> QuerySet[TermRun]:
    return list_project_term_runs(actor).filter(run__deleted_at=None)


def annotate_superseded_cards(term_runs: QuerySet[TermRun]) -> QuerySet[TermRun]:
    """Add `superseded_cards`: the number of unjudged cards that a newer run has replaced."""
    cards = Candidate.objects.filter(term_run=OuterRef("pk"), coverage=Candidate.Coverage.SUPERSEDED)
    counts = cards.order_by().values("term_run").annotate(count=Count("pk")).values("count")
    return term_runs.annotate(superseded_cards=Coalesce(Subquery(counts), 0))


def list_project_candidates(actor: Actor) -> QuerySet[Candidate]:
    candidates = Candidate.objects.filter(term_run__run__project=actor.project).exclude(edit__is_undone=True)
    return candidates.select_related("term_run__term", "term_run__run__corpus")


def compute_run_totals(actor: Actor, runs: list[Run]) -> dict[int, dict[str, int]]:
    """Return, by run id, the counts of terms, terms per status, cards, resolved cards and superseded cards."""
    status_counts = {status.name.lower(): Count("pk", filter=Q(status=status)) for status in TermRun.Status}
    by_run = annotate_superseded_cards(list_project_term_runs(actor).filter(run__in=runs)).order_by().values("run_id")
    rows = by_run.annotate(
        terms=Count("pk"),
        all_cards=Sum("cards"),
        settled=Sum("cards") - Sum("open_cards"),
        superseded=Sum("superseded_cards"),
        **status_counts,
    )
    return {row["run_id"]: dict(row) for row in rows}

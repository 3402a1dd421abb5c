from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from curator.reports.charts.run_comparison import build_overlap_heatmap
from curator.reports.run_comparison import build_comparison_table, count_shared_occurrences, list_card_rows
from curator.web.access import project_view
from curator.web.tables import build_csv_response
from inventory.actor import Actor
from inventory.models import TermRun
from inventory.queries.runs import list_active_term_runs
from sensewright.terms import normalize_term_name


@project_view()
def compare_runs(request: HttpRequest, actor: Actor) -> HttpResponse:
    completed_runs = list_active_term_runs(actor).filter(status=TermRun.Status.FOUND)
    run_counts = completed_runs.order_by("term__key").values_list("term__name").annotate(runs=Count("pk"))
    terms = [name for name, _ in run_counts.filter(runs__gt=1)]
    if not terms:
        return render(request, "reports/comparison.html")
    requested_term = request.GET.get("term", "")
    term = (
        requested_term
        if requested_term in terms
        else next(
            (term_name for term_name in terms if normalize_term_name(term_name) == normalize_term_name(requested_term)),
            terms[0],
        )
    )
    choices = list(completed_runs.filter(term__name=term))
    right = _select_term_run(choices, request.GET.get("right"))
    left = _select_term_run([choice for choice in choices if choice != right], request.GET.get("left"))
    sides = [(term_run, list_card_rows(actor, term_run)) for term_run in (left, right)]
    shared_counts = count_shared_occurrences(left, right)
    if "csv" in request.GET:
        return build_csv_response(actor, build_comparison_table(sides, shared_counts))

    context: dict[str, Any] = {"terms": terms, "term": term, "choices": choices, "sides": sides}
    if shared_counts is not None:
        names = [[f"{row.card.position + 1}. {row.name}" for row in rows] for _, rows in sides]
        context["charts"] = [
            build_overlap_heatmap(shared_counts, names, [f"Run {side.run.number}" for side in (left, right)])
        ]
    return render(request, "reports/comparison.html", context)


def _select_term_run(choices: list[TermRun], run_number: str | None) -> TermRun:
    """Return the one of `choices` in run `run_number`, or else the newest."""
    return next((choice for choice in choices if str(choice.run.number) == run_number), choices[-1])


urlpatterns = [path("reports/two-runs/", compare_runs, name="two-runs")]

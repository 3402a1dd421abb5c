from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from curator.reports.charts.term_counts import build_term_histogram
from curator.reports.enhancement import build_enhancement_table
from curator.web.access import project_view
from curator.web.pagination import get_page
from curator.web.tables import build_csv_response
from inventory.actor import Actor
from inventory.queries.enhancement import compute_enhancement
from inventory.queries.runs import list_project_runs


@project_view()
def show_enhancement(request: HttpRequest, actor: Actor) -> HttpResponse:
    all_runs = list(list_project_runs(actor))
    run = next((run for run in all_runs if str(run.number) == request.GET.get("run")), None)
    enhancement_report = compute_enhancement(actor, run)
    if "csv" in request.GET:
        return build_csv_response(actor, build_enhancement_table(enhancement_report, run))
    context = {
        "report": enhancement_report,
        "page": get_page(request, enhancement_report.terms),
        "runs": all_runs,
        "run": run,
    }
    if enhancement_report.terms:
        new_sense_counts = (len(term.new) for term in enhancement_report.terms)
        context["charts"] = [
            build_term_histogram("Reviewed terms by the senses that they gained", "New senses", new_sense_counts)
        ]
    return render(request, "reports/enhancement.html", context)


urlpatterns = [path("reports/", show_enhancement, name="reports")]

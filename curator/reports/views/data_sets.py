from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from curator.reports.charts.term_counts import build_term_histogram
from curator.reports.data_sets import build_data_sets_table, compute_data_set_statistics
from curator.web.access import project_view
from curator.web.tables import build_csv_response
from inventory.actor import Actor
from inventory.queries.data_sets import compute_term_sizes


@project_view()
def show_data_sets(request: HttpRequest, actor: Actor) -> HttpResponse:
    terms = compute_term_sizes(actor)
    data_sets = compute_data_set_statistics(actor, terms)
    if "csv" in request.GET:
        return build_csv_response(actor, build_data_sets_table(data_sets))
    charts = [build_term_histogram("Terms by their senses", "Senses", (term.senses for term in terms))] if terms else []
    return render(request, "reports/data_sets.html", {"data_sets": data_sets, "charts": charts})


urlpatterns = [path("reports/data-sets/", show_data_sets, name="data-sets")]

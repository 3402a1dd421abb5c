"""The concordance of a term, and its map."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from curator.contexts.concordance import Concordance
from curator.contexts.term_concordance import (
    ConcordanceFilters,
    build_card_titles,
    build_term_concordance,
    list_term_runs_with_cards,
)
from curator.senses.occurrence_maps import find_map_job, load_map, start_map_job
from curator.web.access import parse_int_parameter, project_view
from curator.web.pagination import get_page
from inventory.actor import Actor
from inventory.queries.corpora import list_project_corpora
from inventory.queries.runs import list_project_candidates
from inventory.queries.terms import list_project_terms


@project_view()
def show_concordance(request: HttpRequest, actor: Actor, term_id: int) -> HttpResponse:
    """`q` is read from POST only: it may name a patient, and URLs reach logs and browser histories."""
    term, parameters = get_object_or_404(list_project_terms(actor), pk=term_id), request.POST or request.GET
    card = (
        list_project_candidates(actor)
        .filter(term_run__term=term, pk=parse_int_parameter(parameters, "card") or 0)
        .first()
    )
    sort_side = parameters["sort"] if parameters.get("sort") in ("left", "right") else ""
    filters = ConcordanceFilters(
        request.POST.get("q", "").strip()[:200], sort_side, parse_int_parameter(parameters, "year"), card
    )
    all_corpora, corpus_id = (list(list_project_corpora(actor).reverse()), parse_int_parameter(parameters, "corpus"))
    occurrences = build_term_concordance(actor, term, filters, corpus_id)
    context = {
        "term": term,
        "filters": filters,
        "corpora": all_corpora,
        "corpus_id": corpus_id,
        "occurrences": occurrences,
    }
    return render(request, "senses/concordance.html", {**context, "page": get_page(request, occurrences, 100)})


@project_view()
def redirect_to_card_concordance(request: HttpRequest, actor: Actor, candidate_id: int) -> HttpResponse:
    card = get_object_or_404(list_project_candidates(actor), pk=candidate_id)
    return redirect(reverse("concordance", args=[actor.project.pk, card.term_run.term_id], query={"card": card.pk}))


@project_view()
def show_term_map(request: HttpRequest, actor: Actor, term_id: int) -> HttpResponse:
    term = get_object_or_404(list_project_terms(actor), pk=term_id)
    term_runs = list(list_term_runs_with_cards(actor, term).reverse())
    term_run = next(
        (candidate_run for candidate_run in term_runs if candidate_run.pk == parse_int_parameter(request.GET, "run")),
        term_runs[0] if term_runs else None,
    )
    context: dict[str, object] = {"term": term, "term_run": term_run, "term_runs": term_runs}
    if term_run and (stored_map := load_map(term_run)):
        from curator.senses.charts import build_occurrence_map_chart  # plotly is slow to import

        concordance = Concordance.load_for_actor(actor, term_run)
        context["chart"] = build_occurrence_map_chart(concordance, build_card_titles(actor, concordance), *stored_map)
    elif term_run and request.method == "POST":
        start_map_job(actor, term_run)
        return redirect(request.get_full_path())
    elif term_run:
        context["job"] = find_map_job(actor, term_run)
    return render(request, "senses/map.html", context)


urlpatterns = [
    path("terms/<int:term_id>/concordance/", show_concordance, name="concordance"),
    path("terms/<int:term_id>/map/", show_term_map, name="term-map"),
    path("cards/<int:candidate_id>/concordance/", redirect_to_card_concordance, name="card-concordance"),
]

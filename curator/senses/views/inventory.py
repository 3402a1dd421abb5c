from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.contexts.sense_contexts import read_referenced_contexts
from curator.senses.context_counts import count_sense_contexts
from curator.web.access import project_view, redirect_to_referrer
from curator.web.pagination import get_page
from inventory.actions.senses import name_sense
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.history import list_sense_changes
from inventory.queries.runs import annotate_superseded_cards, list_active_term_runs
from inventory.queries.senses import (
    get_canonical_sense_ids,
    list_active_senses,
    list_all_senses,
    list_project_contexts,
    list_senses_by_usage,
)
from inventory.queries.summary import compute_project_summary
from inventory.queries.terms import list_project_terms

MAX_CHECKED_CONTEXTS = 50


@project_view()
def show_terms(request: HttpRequest, actor: Actor) -> HttpResponse:
    query, only_gained = request.GET.get("q", "").replace("\0", "").strip(), "gained" in request.GET
    senses_prefetch = Prefetch("senses", list_senses_by_usage(actor), "ordered_senses")
    context = {
        "page": get_page(
            request,
            list_project_terms(actor, query, only_with_new_senses=only_gained).prefetch_related(senses_prefetch),
        ),
        "search": query,
        "only_gained": only_gained,
        "summary": compute_project_summary(actor),
    }
    return render(request, "senses/terms.html", context)


@project_view()
def show_term(request: HttpRequest, actor: Actor, term_id: int) -> HttpResponse:
    term = get_object_or_404(list_project_terms(actor), pk=term_id)
    term_senses = list_senses_by_usage(actor).filter(term=term)
    context_counts = count_sense_contexts(actor, term)
    context = {
        "term": term,
        "senses": [(sense, context_counts[sense.pk]) for sense in term_senses],
        "retired": list_all_senses(actor).filter(term=term, retired=True),
        "term_runs": annotate_superseded_cards(list_active_term_runs(actor)).filter(term=term).order_by("-pk")[:10],
    }
    return render(request, "senses/term.html", context)


@project_view()
def show_sense(request: HttpRequest, actor: Actor, sense_id: int) -> HttpResponse:
    sense = get_object_or_404(list_all_senses(actor).select_related("term", "merged_into"), pk=sense_id)
    context_counts = count_sense_contexts(actor, sense.term)[sense.pk]
    merged_sense_ids = [
        merged_id
        for merged_id, canonical_id in get_canonical_sense_ids(actor, sense.term).items()
        if canonical_id == sense.pk
    ]
    context = {
        "sense": sense,
        "context_counts": context_counts,
        "checked_contexts": read_referenced_contexts(actor, context_counts.checked[:MAX_CHECKED_CONTEXTS]).items(),
        "page": get_page(request, list_project_contexts(actor).filter(sense__in=merged_sense_ids), 20),
        "changes": list_sense_changes(actor, sense.pk)[:20],
    }
    is_dialog = "HX-Request" in request.headers
    return render(request, "senses/sense_dialog.html" if is_dialog else "senses/sense.html", context)


@project_view(Role.ANNOTATOR)
@require_POST
def submit_sense_name(request: HttpRequest, actor: Actor, sense_id: int) -> HttpResponse:
    name_sense(actor, get_object_or_404(list_active_senses(actor), pk=sense_id), request.POST.get("name", ""))
    return redirect_to_referrer(request, actor.project.pk)


urlpatterns = [
    path("inventory/", show_terms, name="inventory"),
    path("terms/<int:term_id>/", show_term, name="term"),
    path("senses/<int:sense_id>/", show_sense, name="sense"),
    path("senses/<int:sense_id>/name/", submit_sense_name, name="name-sense"),
]

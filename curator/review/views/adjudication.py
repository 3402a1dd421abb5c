"""Adjudicating the cards on which reviewers disagree."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from curator.contexts.concordance import Concordance
from curator.review.views.contexts import LINES_PER_CARD
from curator.web.access import project_view
from curator.web.pagination import get_page
from curator.web.queued_requests import parse_body, queued_view
from inventory.actions.adjudication import RulingInput, record_ruling, withdraw_ruling
from inventory.actor import Actor
from inventory.models import Candidate, Decision, Kind, Role
from inventory.queries.adjudication import (
    find_next_case,
    list_adjudicated_cases,
    list_complete_cases,
    list_disputes,
    list_name_conflicts,
    load_case,
)
from inventory.queries.review import mask_suggestions
from inventory.queries.senses import list_active_senses

CASE_QUERIES = {"disputed": list_disputes, "names": list_name_conflicts, "ruled": list_adjudicated_cases}


@project_view(Role.ADJUDICATOR)
def show_cases(request: HttpRequest, actor: Actor) -> HttpResponse:
    tab = request.GET.get("show", "")
    tab = tab if tab in CASE_QUERIES else "disputed"
    cards = CASE_QUERIES[tab](actor).select_related("resolution__sense", "resolution__decided_by")
    context = {
        "selected_tab": tab,
        "page": get_page(request, cards),
        "counts": {name: query(actor).count() for name, query in CASE_QUERIES.items()},
        "first_case": find_next_case(actor),
        **_build_last_ruling_context(actor),
    }
    return render(request, "review/team/cases.html", context)


@project_view(Role.ADJUDICATOR)
def show_case(request: HttpRequest, actor: Actor, candidate_id: int) -> HttpResponse:
    card = get_object_or_404(list_complete_cases(actor), pk=candidate_id)
    if request.method == "POST":  # the form was submitted before its script had loaded
        record_ruling(actor, card, parse_body(request, RulingInput))
        return redirect(_get_next_case_url(actor, card))
    concordance = Concordance.load_for_actor(actor, card.term_run)
    context = {
        "card": mask_suggestions(actor, [card])[0],
        "term_run": card.term_run,
        "lines": concordance.read_lines(concordance.select_typical(card, LINES_PER_CARD)),
        "case": load_case(actor, card),
        "senses": list_active_senses(actor).filter(term=card.term_run.term_id).order_by("name"),
        "dispute_count": list_disputes(actor).count(),
        "next_url": _get_next_case_url(actor, card),
        **_build_last_ruling_context(actor),
    }
    return render(request, "review/team/case.html", context)


@queued_view(Role.ADJUDICATOR)
def submit_ruling(request: HttpRequest, actor: Actor, candidate_id: int) -> HttpResponse:
    card = get_object_or_404(list_complete_cases(actor), pk=candidate_id)
    record_ruling(actor, card, parse_body(request, RulingInput))
    return JsonResponse({"next": _get_next_case_url(actor, card)})


@project_view(Role.ADJUDICATOR)
@require_POST
def submit_withdrawal(request: HttpRequest, actor: Actor, candidate_id: int) -> HttpResponse:
    withdraw_ruling(actor, get_object_or_404(list_complete_cases(actor), pk=candidate_id), request.POST.get("seen", ""))
    return redirect("case", actor.project.pk, candidate_id)


def _get_next_case_url(actor: Actor, card: Candidate) -> str:
    if next_case := find_next_case(actor, card):
        return reverse("case", args=[actor.project.pk, next_case.pk])
    return reverse("cases", args=[actor.project.pk])


def _build_last_ruling_context(actor: Actor) -> dict[str, object]:
    """Return the template context for undoing the latest ruling or withdrawal by `actor` since they signed in."""
    user = actor.authenticated_user
    rulings = Decision.objects.filter(type=Decision.Type.RULING, term__project=actor.project, author=user)
    rulings = rulings.filter(undone_by=None, card__merged=False, created_at__gte=user.last_login or user.date_joined)
    ruling = rulings.select_related("term", "card", "sense").order_by("pk").last()
    return {
        "last_ruling": ruling,
        "last_outcome": ruling and dict(Kind.choices).get(ruling.outcome, "Ruling withdrawn"),
    }


urlpatterns = [
    path("adjudicate/", show_cases, name="cases"),
    path("adjudicate/<int:candidate_id>/", show_case, name="case"),
    path("adjudicate/<int:candidate_id>/ruling/", submit_ruling, name="ruling"),
    path("adjudicate/<int:candidate_id>/withdraw/", submit_withdrawal, name="withdraw-ruling"),
]

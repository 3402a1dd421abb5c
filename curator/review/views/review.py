"""The review page. It renders all cards of one term run, and `static/review/` navigates among them."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from curator.contexts.concordance import Concordance
from curator.jobs.queue import list_project_jobs
from curator.models import ACTIVE_STATES
from curator.review.card_state import build_card_states, build_review_state
from curator.review.views.contexts import LINES_PER_CARD
from curator.review.views.undo import submit_undo
from curator.web.access import project_view
from curator.web.queued_requests import build_rejection, parse_body, queued_view
from inventory.actions.reviewer_assignments import lease_next_term
from inventory.actions.verdicts import VerdictInput, record_verdict
from inventory.actor import Actor
from inventory.models import Role, TermRun
from inventory.queries.adjudication import list_disputes
from inventory.queries.review import mask_suggestions
from inventory.queries.reviewer_assignments import is_assigned_to_others
from inventory.queries.runs import list_project_candidates, list_project_term_runs
from inventory.queries.summary import compute_project_summary
from sensewright.errors import UserError


@project_view()
def start_review(request: HttpRequest, actor: Actor) -> HttpResponse:
    if term_run := lease_next_term(actor):
        return redirect("review-term", actor.project.pk, term_run.pk)
    context = {
        "summary": compute_project_summary(actor),
        "jobs": list_project_jobs(actor).filter(state__in=ACTIVE_STATES),
        "disputes": list_disputes(actor).count(),
    }
    return render(request, "review/nothing.html", context)


@project_view()
def show_term_run(request: HttpRequest, actor: Actor, term_run_id: int) -> HttpResponse:
    term_run = get_object_or_404(list_project_term_runs(actor).exclude(candidates=None), pk=term_run_id)
    return render(request, "review/page.html", _build_sheet_context(actor, term_run))


@project_view()
def show_next_sheet(request: HttpRequest, actor: Actor, term_run_id: int) -> HttpResponse:
    next_term_run = lease_next_term(actor, after=get_object_or_404(list_project_term_runs(actor), pk=term_run_id))
    if next_term_run is None:
        return HttpResponse(status=204)
    return render(request, "review/sheet.html", _build_sheet_context(actor, next_term_run))


@queued_view(Role.ANNOTATOR)
def submit_verdict(request: HttpRequest, actor: Actor, candidate_id: int) -> HttpResponse:
    card = get_object_or_404(list_project_candidates(actor), pk=candidate_id)
    try:
        record_verdict(actor, card, parse_body(request, VerdictInput))
    except UserError as error:
        return build_rejection(error, **build_review_state(actor, card.term_run))
    return JsonResponse(build_review_state(actor, card.term_run))


def _build_sheet_context(actor: Actor, term_run: TermRun) -> dict[str, Any]:
    concordance = Concordance.load_for_actor(actor, term_run)
    cards = mask_suggestions(actor, concordance.list_cards())
    state = {
        "id": term_run.pk,
        "term": term_run.term.name,
        "url": reverse("review-term", args=[actor.project.pk, term_run.pk]),
        "isForOthers": is_assigned_to_others(actor, term_run),
        "cards": build_card_states(actor, term_run, cards),
        **build_review_state(actor, term_run),
    }
    lines = [concordance.read_lines(concordance.select_typical(card, LINES_PER_CARD)) for card in cards]
    return {
        "term_run": term_run,
        "cards": list(zip(cards, lines, strict=True)),
        "candidate_count": sum(not card.leftover for card in cards),
        "state": state,
        "edits": concordance.edits,
    }


urlpatterns = [
    path("review/", start_review, name="review"),
    path("review/<int:term_run_id>/", show_term_run, name="review-term"),
    path("review/<int:term_run_id>/next/", show_next_sheet, name="next-sheet"),
    path("cards/<int:candidate_id>/verdict/", submit_verdict, name="verdict"),
    path("undo/", submit_undo, name="undo"),
]

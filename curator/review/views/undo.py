"""Undoing a decision from any page. The response has the state that the decision's page displays."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse

from curator.review.card_state import build_review_state
from curator.review.views.samples import build_answer_response
from curator.web.queued_requests import Token, parse_body, queued_view
from inventory.actions.undo import undo_decision
from inventory.actor import Actor
from inventory.models import Decision, Role


@dataclass(frozen=True)
class UndoInput:
    undoes: Token


@queued_view(Role.ANNOTATOR)
def submit_undo(request: HttpRequest, actor: Actor) -> HttpResponse:
    decision = undo_decision(actor, parse_body(request, UndoInput).undoes)
    if decision.sample_check:
        return build_answer_response(request, actor, decision.sample_check.sample)
    if decision.edit:
        return JsonResponse({"card": decision.edit.source_id})
    if decision.card is None:
        return JsonResponse({})
    if decision.type == Decision.Type.RULING:
        return JsonResponse({"next": reverse("case", args=[actor.project.pk, decision.card_id])})
    restored_verdict = decision.card.verdicts.filter(user=actor.authenticated_user).first()
    restored_token = restored_verdict.token if restored_verdict else ""
    return JsonResponse({**build_review_state(actor, decision.card.term_run), "restoredToken": restored_token})

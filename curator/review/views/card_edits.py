"""JSON endpoints for `static/review/editing.js`. A response has the edit's id and token, and the card to show."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from curator.jobs.queue import list_project_jobs
from curator.jobs.registry import Step
from curator.review import card_editing
from curator.web.access import project_view
from curator.web.queued_requests import parse_body, queued_view
from inventory.actions.card_edits import merge_cards, undo_edit
from inventory.actor import Actor
from inventory.models import Decision, Role
from inventory.queries.card_edits import list_visible_edits
from inventory.queries.runs import list_project_candidates

NonNegativeInt32 = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


@dataclass(frozen=True)
class CardEditRequest:
    action: Literal["strike", "move", "sense", "merge", "cut"]
    occurrences: list[NonNegativeInt32] = field(default_factory=list)
    card: NonNegativeInt32 | None = None  # to move to or merge with
    name: str = ""


@queued_view(Role.ANNOTATOR)
def edit_card(request: HttpRequest, actor: Actor, candidate_id: int) -> HttpResponse:
    card = get_object_or_404(list_project_candidates(actor), pk=candidate_id)
    payload = parse_body(request, CardEditRequest)
    target = get_object_or_404(list_project_candidates(actor), pk=payload.card) if payload.card else None
    match payload.action:
        case "cut":
            return JsonResponse({"job": card_editing.start_card_split(actor, card).pk})
        case "strike":
            edit = card_editing.strike_occurrences(actor, card, payload.occurrences)
        case "move":
            edit = card_editing.move_occurrences(actor, card, payload.occurrences, target)
        case "sense":
            edit = card_editing.create_sense_from_occurrences(actor, card, payload.occurrences, payload.name)
        case "merge":
            edit = merge_cards(actor, card, target or card)
    return _build_edit_response(edit.pk, edit.display_card_id)


@project_view(Role.ANNOTATOR)
def get_split_status(request: HttpRequest, actor: Actor, job_id: int) -> HttpResponse:
    job = get_object_or_404(list_project_jobs(actor), pk=job_id, step=Step.SPLIT_CARD)
    if job.is_active:
        return JsonResponse({"job": job.pk})
    if "edit" not in job.result:
        return JsonResponse({"error": job.error or "The cut was cancelled."})
    return _build_edit_response(job.result["edit"], job.params["card"])


@queued_view(Role.ANNOTATOR)
def undo_card_edit(request: HttpRequest, actor: Actor, edit_id: int) -> HttpResponse:
    edit = get_object_or_404(list_visible_edits(actor), pk=edit_id)
    undo_edit(actor, edit)
    return JsonResponse({"card": edit.source_id})


def _build_edit_response(edit_id: int, card_id: int | None) -> JsonResponse:
    token = Decision.objects.filter(edit=edit_id).values_list("key", flat=True).first()
    return JsonResponse({"edit": edit_id, "token": token, "card": card_id})


urlpatterns = [
    path("cards/<int:candidate_id>/edits/", edit_card, name="edit-card"),
    path("cuts/<int:job_id>/", get_split_status, name="cut-state"),
    path("edits/<int:edit_id>/undo/", undo_card_edit, name="undo-edit"),
]

"""Editing the inventory, and its history."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.web.access import parse_int_parameter, project_view, redirect_to_referrer
from curator.web.pagination import get_page
from inventory.actions import senses as editing
from inventory.actor import Actor
from inventory.models import Role, Sense, SenseChange
from inventory.queries.history import list_sense_changes
from inventory.queries.senses import list_active_senses, list_all_senses
from inventory.queries.terms import list_project_terms
from sensewright.errors import UserError

TEXT_FIELDS = ("name", "concept", "definition")
LIST_FIELDS = ("variants", "other_concepts")  # one item on each line


@project_view(Role.ADJUDICATOR)
def add_sense(request: HttpRequest, actor: Actor, term_id: int) -> HttpResponse:
    term, form_data = get_object_or_404(list_project_terms(actor), pk=term_id), request.POST

    def save_sense() -> Sense:
        reason, name, concept, definition = (form_data.get(name, "") for name in ("reason", *TEXT_FIELDS))
        other_concepts = form_data.get("other_concepts", "").splitlines()
        return editing.add_sense(actor, term, reason, name, concept, definition, other_concepts)

    return _handle_sense_form(request, actor, save_sense, {"term": term, "values": form_data})


@project_view(Role.ADJUDICATOR)
def edit_sense(request: HttpRequest, actor: Actor, sense_id: int) -> HttpResponse:
    sense, form_data = (get_object_or_404(list_active_senses(actor).select_related("term"), pk=sense_id), request.POST)
    values = {name: getattr(sense, name) for name in TEXT_FIELDS}
    values |= {name: "\n".join(getattr(sense, name)) for name in LIST_FIELDS}

    def save_sense() -> Sense:
        fields: dict[str, Any] = {name: form_data.get(name) for name in TEXT_FIELDS}
        fields |= {name: form_data[name].splitlines() for name in LIST_FIELDS if name in form_data}
        last_seen_change_id = parse_int_parameter(form_data, "seen")
        editing.edit_sense(actor, sense, form_data.get("reason", ""), **fields, seen=last_seen_change_id)
        return sense

    last_change = list_sense_changes(actor, sense.pk).first()
    context = {
        "term": sense.term,
        "sense": sense,
        "values": values | {"seen": last_change.pk if last_change else 0} | form_data.dict(),
        "other_senses": list_active_senses(actor).filter(term=sense.term).exclude(pk=sense.pk),
    }
    return _handle_sense_form(request, actor, save_sense, context)


@project_view(Role.ADJUDICATOR)
@require_POST
def merge_sense(request: HttpRequest, actor: Actor, sense_id: int) -> HttpResponse:
    sense, target_sense = (
        get_object_or_404(list_all_senses(actor), pk=primary_key)
        for primary_key in (sense_id, parse_int_parameter(request.POST, "into"))
    )
    editing.merge_sense(actor, sense, target_sense, request.POST.get("reason", ""))
    return redirect("sense", actor.project.pk, target_sense.pk)


@project_view(Role.ADJUDICATOR)
@require_POST
def retire_sense(request: HttpRequest, actor: Actor, sense_id: int) -> HttpResponse:
    editing.retire_sense(actor, get_object_or_404(list_all_senses(actor), pk=sense_id), request.POST.get("reason", ""))
    return redirect("sense", actor.project.pk, sense_id)


@project_view()
def show_history(request: HttpRequest, actor: Actor) -> HttpResponse:
    sense_changes, origin = list_sense_changes(actor), request.GET.get("origin")
    term = list_project_terms(actor).filter(pk=parse_int_parameter(request.GET, "term") or 0).first()
    if origin in SenseChange.Origin.values:
        sense_changes = sense_changes.filter(origin=origin)
    page = get_page(request, sense_changes.filter(term=term) if term else sense_changes)
    return render(request, "senses/history.html", {"page": page, "term": term, "origin": origin})


@project_view(Role.ADJUDICATOR)
@require_POST
def revert_change(request: HttpRequest, actor: Actor, change_id: int) -> HttpResponse:
    editing.revert_change(
        actor, get_object_or_404(list_sense_changes(actor), pk=change_id), request.POST.get("reason", "")
    )
    return redirect_to_referrer(request, actor.project.pk)


def _handle_sense_form(
    request: HttpRequest, actor: Actor, save_sense: Callable[[], Sense], context: dict[str, object]
) -> HttpResponse:
    """On POST, call `save_sense` and redirect. On GET or a `UserError`, render the form with `context`."""
    if request.method == "POST":
        try:
            return redirect("sense", actor.project.pk, save_sense().pk)
        except UserError as error:
            context["error"] = str(error)
    return render(request, "senses/edit.html", context)


urlpatterns = [
    path("terms/<int:term_id>/senses/new/", add_sense, name="add-sense"),
    path("senses/<int:sense_id>/edit/", edit_sense, name="edit-sense"),
    path("senses/<int:sense_id>/merge/", merge_sense, name="merge-sense"),
    path("senses/<int:sense_id>/retire/", retire_sense, name="retire-sense"),
    path("history/", show_history, name="history"),
    path("history/<int:change_id>/revert/", revert_change, name="revert-change"),
]

"""The dashboard, reviewer assignments, and the project's settings and guidelines."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from curator.web.access import project_view
from curator.web.pagination import get_page
from inventory.actions.reviewer_assignments import assign_reviewers
from inventory.actions.settings import MAX_GUIDELINES_LENGTH, MAX_REVIEWERS, update_settings
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.agreement import compute_agreement
from inventory.queries.members import list_project_members
from inventory.queries.progress import compute_progress, compute_reviewer_statistics
from inventory.queries.reviewer_assignments import list_assignable_terms
from inventory.queries.runs import list_project_runs
from sensewright.errors import UserError
from sensewright.formatting import format_count

MAX_RUN_CHOICES = 50


class SettingsForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=100)
    reviewers = forms.IntegerField(
        label="Reviewers for each term",
        min_value=1,
        max_value=MAX_REVIEWERS,
        help_text="Two or more review blind, and an adjudicator settles the cards on which they differ. "
        "A higher number applies only to terms that nobody has started.",
    )
    hide_suggestions = forms.BooleanField(
        required=False,
        help_text="For a study: cards show no suggested name, match or near-twin, "
        "and known senses stand in the inventory's order.",
    )
    guidelines = forms.CharField(
        required=False,
        max_length=MAX_GUIDELINES_LENGTH,
        widget=forms.Textarea({"rows": 6}),
        help_text="Plain text. Reviewers open it with <kbd>i</kbd>.",
    )


@project_view()
def show_dashboard(request: HttpRequest, actor: Actor) -> HttpResponse:
    recent_runs = list(list_project_runs(actor)[:MAX_RUN_CHOICES])
    run = next((run for run in recent_runs if str(run.number) == request.GET.get("run")), None)
    reviewers, median_seconds = compute_reviewer_statistics(actor, run)
    context = {
        "runs": recent_runs,
        "run": run,
        "progress": compute_progress(actor, run),
        "people": reviewers,
        "median_seconds": median_seconds,
        "agreement": compute_agreement(actor, run),
    }
    return render(request, "review/team/dashboard.html", context)


@project_view(Role.ADMIN)
def edit_assignments(request: HttpRequest, actor: Actor) -> HttpResponse:
    search = request.GET.get("q", "").replace("\0", "").strip()
    filter_ids = _parse_ids(request.GET.getlist("person"))
    term_runs = list_assignable_terms(actor, search, filter_ids[0] if filter_ids else None)
    if request.method == "POST":
        user_ids = [] if "free" in request.POST else _parse_ids(request.POST.getlist("people"))
        if not user_ids and "free" not in request.POST:
            raise UserError("Tick the people who are to review these terms.")
        selected_ids = _parse_ids(request.POST.getlist("terms"))
        if not selected_ids and "all" not in request.POST:
            raise UserError("Tick some terms, or all of them.")
        count = assign_reviewers(
            actor, term_runs if "all" in request.POST else term_runs.filter(pk__in=selected_ids), user_ids
        )
        messages.success(request, f"{format_count(count, 'term')} {'assigned' if user_ids else 'back in the queue'}.")
        return redirect(request.get_full_path())
    context = {
        "page": get_page(request, term_runs),
        "search": search,
        "selected_user_id": filter_ids[0] if filter_ids else None,
        "members": list_project_members(actor).filter(role__gte=Role.ANNOTATOR),
    }
    return render(request, "review/team/assignments.html", context)


@project_view(Role.ADMIN)
def edit_settings(request: HttpRequest, actor: Actor) -> HttpResponse:
    initial = {field: getattr(actor.project, field) for field in SettingsForm.base_fields}
    form = SettingsForm(request.POST or None, initial=initial)
    if form.is_valid():
        try:
            update_settings(actor, **form.cleaned_data)
        except UserError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The settings are saved.")
            return redirect("settings", actor.project.pk)
    return render(request, "review/team/settings.html", {"form": form})


@project_view()
def show_guidelines(request: HttpRequest, actor: Actor) -> HttpResponse:
    in_dialog = "HX-Request" in request.headers
    return render(request, "review/team/guidelines_body.html" if in_dialog else "review/team/guidelines.html")


def _parse_ids(values: list[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 18]


urlpatterns = [
    path("team/", show_dashboard, name="dashboard"),
    path("team/assignments/", edit_assignments, name="assignments"),
    path("settings/", edit_settings, name="settings"),
    path("guidelines/", show_guidelines, name="guidelines"),
]

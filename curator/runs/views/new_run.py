"""Starting a run: first the corpus, terms and method, then each term's spellings."""

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.runs.forms import RunForm
from curator.runs.services import start_run
from curator.runs.spellings import apply_spelling_selection, list_spelling_choices
from curator.web.access import project_view
from curator.web.pagination import get_page
from induction.index import Index
from inventory.actor import Actor
from inventory.models import Role
from sensewright.errors import UserError
from sensewright.terms import Term


@project_view(Role.ADMIN)
def create_run(request: HttpRequest, actor: Actor) -> HttpResponse:
    """`?term=` and `?corpus=` prefill the form. Other pages can also post their selected terms as `term`."""
    initial = {"terms": "\n".join(request.GET.getlist("term")), **request.GET.dict()}
    form_data = request.POST.copy()
    if "term" in form_data:
        form_data["terms"] = "\n".join(form_data.getlist("term")).strip()
        if not form_data["terms"]:
            raise UserError("Tick at least one term.")
    form = RunForm(actor, form_data or None, initial)
    if not form.is_valid() or "back" in request.POST:
        return render(request, "runs/new.html", {"form": form})
    if "start" not in request.POST:
        return render(request, "runs/spellings.html", {"form": form, **_build_spelling_context(request, form)})
    terms = _apply_selections(form.selected_terms, request.POST)
    if not terms:
        form.add_error(None, "Every term was left out. A run needs at least one.")
        return render(request, "runs/new.html", {"form": form})
    job = start_run(actor, form.cleaned_data["corpus"], terms, form.settings)
    return redirect("run", actor.project.pk, job.run.number if job.run else 0)


@project_view(Role.ADMIN)
@require_POST
def list_more_spellings(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = RunForm(actor, request.POST)
    if not form.is_valid():
        return HttpResponse(status=400)
    return render(request, "runs/spelling_rows.html", _build_spelling_context(request, form))


def _build_spelling_context(request: HttpRequest, form: RunForm) -> dict[str, object]:
    index, page = Index(form.cleaned_data["corpus"].directory), get_page(request, form.selected_terms, 25)
    return {"page": page, "rows": [(term, list_spelling_choices(index, term)) for term in page]}


def _apply_selections(terms: list[Term], form_data: QueryDict) -> list[Term]:
    """Apply the selections in `form_data`. A term whose row was never loaded keeps its spellings."""
    excluded_names = set(form_data.getlist("shown")) - set(form_data.getlist("include"))
    updated_terms = (
        apply_spelling_selection(
            term, form_data.getlist(f"offered:{term.name}"), form_data.getlist(f"ticked:{term.name}")
        )
        for term in terms
        if term.name not in excluded_names
    )
    return [term for term in updated_terms if term.spellings]


urlpatterns = [
    path("runs/new/", create_run, name="new-run"),
    path("runs/new/spellings/", list_more_spellings, name="more-spellings"),
]

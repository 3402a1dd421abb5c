from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.web.access import project_view, redirect_to_referrer
from curator.web.pagination import get_page
from inventory.actions.vocabularies import link_sense, remove_vocabulary
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.senses import list_active_senses
from inventory.queries.vocabularies import compute_coverage, list_project_vocabularies, search_concepts


@project_view()
def show_coverage(request: HttpRequest, actor: Actor, vocabulary_id: int | None = None) -> HttpResponse:
    project_vocabularies = list_project_vocabularies(actor)
    vocabulary = (
        get_object_or_404(project_vocabularies, pk=vocabulary_id) if vocabulary_id else project_vocabularies.first()
    )
    rows = compute_coverage(actor, vocabulary) if vocabulary else []
    groups = {"has": [row for row in rows if row.by], "lacks": [row for row in rows if not row.by]}
    group_name = request.GET.get("show", "")
    context = {
        "vocabularies": project_vocabularies,
        "vocabulary": vocabulary,
        "new_sense_count": len(rows),
        "term_listed_count": sum(row.lists_term for row in rows),
        "groups": groups,
        "group_name": group_name,
        "page": get_page(request, groups.get(group_name, rows)),
    }
    return render(request, "senses/vocabularies/report.html", context)


@project_view(Role.ANNOTATOR)
def show_concept_search(request: HttpRequest, actor: Actor, sense_id: int) -> HttpResponse:
    """Render the search box that links a sense to a concept, or the results for `?q=`."""
    sense = get_object_or_404(list_active_senses(actor), pk=sense_id)
    query = request.GET.get("q", sense.label).replace("\0", "").strip()[:300]
    context = {
        "sense": sense,
        "query": query,
        "matches": search_concepts(actor, query),
        "has_vocabulary": list_project_vocabularies(actor).exists(),
    }
    return render(request, f"senses/vocabularies/{'results' if 'q' in request.GET else 'search'}.html", context)


@project_view(Role.ANNOTATOR)
@require_POST
def submit_concept_link(request: HttpRequest, actor: Actor, sense_id: int) -> HttpResponse:
    link_sense(actor, get_object_or_404(list_active_senses(actor), pk=sense_id), request.POST.get("concept", ""))
    return redirect_to_referrer(request, actor.project.pk)


@project_view(Role.ADMIN)
@require_POST
def delete_vocabulary(request: HttpRequest, actor: Actor, vocabulary_id: int) -> HttpResponse:
    remove_vocabulary(actor, get_object_or_404(list_project_vocabularies(actor), pk=vocabulary_id))
    return redirect("vocabularies", actor.project.pk)


urlpatterns = [
    path("vocabularies/", show_coverage, name="vocabularies"),
    path("vocabularies/<int:vocabulary_id>/", show_coverage, name="vocabulary"),
    path("vocabularies/<int:vocabulary_id>/remove/", delete_vocabulary, name="remove-vocabulary"),
    path("senses/<int:sense_id>/concepts/", show_concept_search, name="search-concepts"),
    path("senses/<int:sense_id>/link/", submit_concept_link, name="link-sense"),
]

"""The page that ranks the terms of a corpus for study."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from curator.runs.services import get_latest_survey, start_survey
from curator.web.access import project_view
from curator.web.pagination import get_page
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.corpora import list_project_corpora
from inventory.queries.runs import list_active_term_runs

DEFAULT_SELECTION_SIZE = 20


@project_view(Role.ADMIN)
def show_survey(request: HttpRequest, actor: Actor) -> HttpResponse:
    corpora_by_id = {str(corpus.pk): corpus for corpus in list_project_corpora(actor)}
    corpus = corpora_by_id.get(request.GET.get("corpus", "")) or next(iter(corpora_by_id.values()), None)
    if corpus is None:
        return redirect("new-run", actor.project.pk)
    if request.method == "POST":
        start_survey(actor, corpus)
        return redirect(request.get_full_path())
    job = get_latest_survey(actor, corpus)
    page = get_page(request, job.result.get("terms", []) if job else [], 100)
    term_names = [row["term"] for row in page]
    page_term_runs = list_active_term_runs(actor).filter(run__corpus=corpus, term__name__in=term_names)
    studied_terms = set(page_term_runs.values_list("term__name", flat=True))
    context = {
        "corpus": corpus,
        "corpora": corpora_by_id.values(),
        "job": job,
        "page": page,
        "studied_terms": studied_terms,
        "selected_terms": [name for name in term_names if name not in studied_terms][:DEFAULT_SELECTION_SIZE],
    }
    return render(request, "runs/survey.html", context)


urlpatterns = [path("runs/survey/", show_survey, name="survey")]

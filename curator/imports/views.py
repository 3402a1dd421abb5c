from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.contrib import messages
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.imports import services
from curator.imports.forms import ColumnQuestion, apply_choice_answer, apply_patient_answer
from curator.imports.job_handlers.reading import parse_read_params
from curator.imports.server_files import list_server_paths
from curator.imports.services import import_corpus, import_inventory, import_pubmed, import_vocabulary, list_import_jobs
from curator.imports.uploads import import_files
from curator.imports.vector_files import save_vector_file
from curator.models import UNFINISHED_STATES, Job, State
from curator.web.access import project_view
from curator.web.pagination import get_page
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.corpora import list_project_corpora

RECENT_JOB_INTERVAL = timedelta(minutes=5)


@project_view(Role.ADMIN)
def show_imports(request: HttpRequest, actor: Actor) -> HttpResponse:
    jobs = list_import_jobs(actor)
    recent_jobs = jobs.filter(ended_at__gt=Now() - RECENT_JOB_INTERVAL).order_by("-ended_at")[:1]
    current_jobs = list(jobs.filter(state__in=UNFINISHED_STATES)) + list(recent_jobs)
    context = {
        "corpora": list_project_corpora(actor),
        "current_jobs": current_jobs,
        "page": get_page(request, jobs.exclude(pk__in=[job.pk for job in current_jobs]), 10),
        "server_paths": list_server_paths() if settings.IMPORT_ROOT else None,
    }
    return render(request, "imports/page.html", context)


@project_view(Role.ADMIN)
@require_POST
def upload_inventory(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _handle_upload(request, actor, import_inventory)


@project_view(Role.ADMIN)
@require_POST
def upload_corpus(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _handle_upload(request, actor, partial(import_corpus, name=request.POST.get("name", "")))


@project_view(Role.ADMIN)
@require_POST
def upload_vocabulary(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _handle_upload(request, actor, partial(import_vocabulary, name=request.POST.get("name", "")))


@project_view(Role.ADMIN)
@require_POST
def upload_vectors(request: HttpRequest, actor: Actor) -> HttpResponse:
    for file in request.FILES.getlist("files"):
        messages.success(request, f"{save_vector_file(actor, file)} is now among a run's choices of vectors.")
    return redirect("imports", actor.project.pk)


@project_view(Role.ADMIN)
@require_POST
def query_pubmed(request: HttpRequest, actor: Actor) -> HttpResponse:
    import_pubmed(actor, request.POST.get("query", ""), request.POST.get("name", ""))
    return redirect("imports", actor.project.pk)


@project_view(Role.ADMIN)
def choose_columns(request: HttpRequest, actor: Actor, job_id: int) -> HttpResponse:
    job = get_object_or_404(list_import_jobs(actor), pk=job_id)
    if job.state == State.ASKING:
        question = ColumnQuestion(job, request.POST or None)
        if not (options := question.get_read_options()):
            return render(request, "imports/columns.html", {"job": job, "question": question})
        services.resume_import(actor, job, options)
    return redirect("imports", actor.project.pk)


@project_view(Role.ADMIN)
@require_POST
def answer_question(request: HttpRequest, actor: Actor, job_id: int) -> HttpResponse:
    job = get_object_or_404(list_import_jobs(actor), pk=job_id)
    if "patient_column" in request.POST:
        options = apply_patient_answer(job, parse_read_params(job.params)[1], request.POST["patient_column"])
    else:
        options = apply_choice_answer(job, request.POST.get("choice", ""))
    services.resume_import(actor, job, options)
    return redirect("imports", actor.project.pk)


@project_view(Role.ADMIN)
def show_conflicts(request: HttpRequest, actor: Actor, job_id: int) -> HttpResponse:
    job = get_object_or_404(list_import_jobs(actor), pk=job_id)
    context = {"job": job, "page": get_page(request, job.result.get("conflicts", []))}
    return render(request, "imports/conflicts.html", context)


def _handle_upload(request: HttpRequest, actor: Actor, start_import: Callable[..., Job]) -> HttpResponse:
    files, server_path = request.FILES.getlist("files"), request.POST.get("server_path", "")
    import_files(actor, start_import, files, server_path, "preview" in request.POST)
    return redirect("imports", actor.project.pk)


urlpatterns = [
    path("imports/", show_imports, name="imports"),
    path("imports/inventory/", upload_inventory, name="upload-inventory"),
    path("imports/corpus/", upload_corpus, name="upload-corpus"),
    path("imports/vocabulary/", upload_vocabulary, name="upload-vocabulary"),
    path("imports/vectors/", upload_vectors, name="upload-vectors"),
    path("imports/pubmed/", query_pubmed, name="query-pubmed"),
    path("imports/<int:job_id>/columns/", choose_columns, name="import-columns"),
    path("imports/<int:job_id>/answer/", answer_question, name="answer-import"),
    path("imports/<int:job_id>/conflicts/", show_conflicts, name="import-conflicts"),
]

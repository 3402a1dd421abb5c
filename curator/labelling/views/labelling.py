"""Pages that label pasted text and whole corpora, and that show and export the model."""

from typing import Any

from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from curator.jobs.queue import list_project_jobs
from curator.jobs.registry import Step
from curator.labelling import labellings as labelled
from curator.labelling.disambiguators import MAX_TEXT_LENGTH, export_model, label_text
from curator.models import Job, State
from curator.releases.services import start_release, start_training
from curator.web.access import project_view, redirect_to_referrer
from curator.web.pagination import get_page
from induction.disambiguation import Label
from induction.disambiguation.model_file import MODEL_SUFFIX
from induction.pipeline.runner import MIN_OCCURRENCES
from inventory.actor import Actor
from inventory.models import Disambiguator, Labelling, Role
from inventory.queries.corpora import list_project_corpora
from inventory.queries.disambiguators import list_project_disambiguators, list_project_labellings
from inventory.queries.releases import get_release_by_number, list_project_releases
from inventory.queries.senses import list_active_senses
from sensewright.errors import UserError


@sensitive_post_parameters("text")
@project_view()
def label_pasted_text(request: HttpRequest, actor: Actor) -> HttpResponse:
    text = request.POST.get("text", "").replace("\r\n", "\n")
    context = _get_model_context(actor) | {"text": text, "max_text_length": MAX_TEXT_LENGTH}
    if request.method == "POST":
        try:
            labels = label_text(actor, text)
            context |= {"labels": labels, "segments": _split_labelled_text(text, labels)}
        except UserError as error:  # rendered inline, so that the form keeps its text
            context["error"] = str(error)
    return render(request, "labelling/text.html", context)


@project_view()
def show_model(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = _get_model_context(actor)
    if model := context["model"]:
        context |= {
            "page": get_page(request, model.terms),
            "scored_term_count": sum(row["accuracy"] is not None for row in model.terms),
        }
    return render(request, "labelling/model.html", context)


@project_view(Role.ADMIN)
@require_POST
def train_model(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Train from the posted `release`, or else make a new release, which trains its model automatically."""
    if number := request.POST.get("release"):
        start_training(actor, get_release_by_number(actor, number))
    else:
        start_release(actor)
    return redirect_to_referrer(request, actor.project.pk)


@project_view(Role.ADMIN)
@require_POST
def download_model(request: HttpRequest, actor: Actor, number: int) -> HttpResponseBase:
    return build_model_response(actor, get_object_or_404(list_project_disambiguators(actor), release__number=number))


def build_model_response(actor: Actor, disambiguator: Disambiguator) -> HttpResponseBase:
    name = slugify(f"{actor.project.name} {disambiguator.release.label}") + MODEL_SUFFIX
    return FileResponse(export_model(actor, disambiguator), as_attachment=True, filename=name)


@project_view()
def list_labellings(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        corpus_id = request.POST.get("corpus", "")
        labelled.start_labelling(
            actor, get_object_or_404(list_project_corpora(actor), pk=corpus_id if corpus_id.isdecimal() else 0)
        )
        return redirect("labellings", actor.project.pk)
    context = _get_model_context(actor) | {
        "corpora": list_project_corpora(actor),
        "page": get_page(request, list_project_labellings(actor)),
        "labelling_job": _get_unfinished_job(actor, Step.LABEL_CORPUS),
    }
    return render(request, "labelling/corpora.html", context)


@project_view()
def show_labelling(request: HttpRequest, actor: Actor, labelling_id: int) -> HttpResponse:
    labelling = get_object_or_404(list_project_labellings(actor), pk=labelling_id)
    context = {
        "labelling": labelling,
        "page": get_page(request, labelling.terms),
        "run": labelling.runs.last(),
        "can_run": any(row["unknown"] >= MIN_OCCURRENCES for row in labelling.terms),
    }
    return render(request, "labelling/labelling.html", context)


@project_view()
def show_examples(request: HttpRequest, actor: Actor, labelling_id: int) -> HttpResponse:
    labelling = get_object_or_404(list_project_labellings(actor), pk=labelling_id)
    row = next((row for row in labelling.terms if str(row["position"]) == request.GET.get("term")), None)
    if row is None:
        raise Http404
    sense = next(
        (sense_row for sense_row in row["senses"] if str(sense_row["position"]) == request.GET.get("sense")), None
    )
    lines = labelled.sample_examples(labelling, row["position"], sense["position"] if sense else None)
    context = {"row": row, "sense": sense, "lines": lines}
    in_dialog = "HX-Request" in request.headers
    return render(request, f"labelling/examples{'_body' * in_dialog}.html", context)


@project_view(Role.ADMIN)
@require_POST
def start_run_on_unknown(request: HttpRequest, actor: Actor, labelling_id: int) -> HttpResponse:
    job = labelled.start_run_on_unknown(actor, get_object_or_404(list_project_labellings(actor), pk=labelling_id))
    assert job.run
    return redirect("run", actor.project.pk, job.run.number)


@project_view(Role.ADMIN)
@require_POST
def download_labels(request: HttpRequest, actor: Actor, labelling_id: int) -> HttpResponseBase:
    return build_labels_response(
        actor, get_object_or_404(list_project_labellings(actor), pk=labelling_id), guard_formulas=True
    )


def build_labels_response(actor: Actor, labelling: Labelling, guard_formulas: bool = False) -> HttpResponseBase:
    headers = {
        "Content-Type": "text/tab-separated-values; charset=utf-8",
        "Content-Disposition": content_disposition_header(True, f"{slugify(labelling.corpus.name)}-labels.tsv"),
    }
    return StreamingHttpResponse(labelled.export_labelling(actor, labelling, guard_formulas), headers=headers)


def _get_model_context(actor: Actor) -> dict[str, Any]:
    model, release = list_project_disambiguators(actor).first(), list_project_releases(actor).first()
    return {
        "model": model,
        "untrained_release": release if release and not (model and model.release == release) else None,
        "job": _get_unfinished_job(actor, Step.MAKE_RELEASE, Step.TRAIN_MODEL),
        "has_senses": list_active_senses(actor).exists(),
    }


def _get_unfinished_job(actor: Actor, *steps: str) -> Job | None:
    job = list_project_jobs(actor).filter(step__in=steps).first()
    return job if job and (job.is_active or job.state == State.FAILED) else None


def _split_labelled_text(text: str, labels: list[Label]) -> list[tuple[str, str, Label | None, int]]:
    """Split `text` into (preceding text, term, label, table row number) segments."""
    segments: list[tuple[str, str, Label | None, int]] = []
    offset = 0
    for row_number, label in enumerate(labels, 1):
        if label.start >= offset:  # skips a term nested in another
            segments.append((text[offset : label.start], text[label.start : label.end], label, row_number))
            offset = label.end
    return [*segments, (text[offset:], "", None, 0)]


urlpatterns = [
    path("label/", label_pasted_text, name="label"),
    path("label/model/", show_model, name="model"),
    path("label/model/train/", train_model, name="train-model"),
    path("label/model/<int:number>/export/", download_model, name="export-model"),
    path("label/corpora/", list_labellings, name="labellings"),
    path("label/corpora/<int:labelling_id>/", show_labelling, name="labelling"),
    path("label/corpora/<int:labelling_id>/examples/", show_examples, name="labelling-examples"),
    path("label/corpora/<int:labelling_id>/run/", start_run_on_unknown, name="run-on-unknown"),
    path("label/corpora/<int:labelling_id>/export/", download_labels, name="export-labels"),
]

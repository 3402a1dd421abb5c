"""Pages that start and show line-ups, sweeps and homonym experiments."""

from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from curator.experiments.charts.homonyms import build_auc_box_chart, build_projection_chart, build_roc_chart
from curator.experiments.charts.lineup_curves import build_precision_recall_chart
from curator.experiments.charts.sweep_lines import METRIC_LABELS, build_sweep_chart
from curator.experiments.forms import EvaluationForm, ExperimentForm, HomonymsForm
from curator.experiments.services import EVALUATIONS, HOMONYM_EXPERIMENTS
from curator.jobs.registry import Step
from curator.web.access import project_view
from curator.web.pagination import get_page
from curator.web.tables import build_csv_response
from induction.evaluation.config import CONTROLS
from induction.homonyms.results import TERMS_PER_PLOT
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.checks import list_answered_checks
from inventory.queries.senses import list_project_contexts
from sensewright.errors import UserError


@project_view()
def list_evaluations(request: HttpRequest, actor: Actor) -> HttpResponse:
    has_contexts = list_project_contexts(actor).exists()
    return _render_list(request, actor, EvaluationForm, "evaluations", "evaluation", has_contexts)


@project_view()
def list_homonym_experiments(request: HttpRequest, actor: Actor) -> HttpResponse:
    has_contexts = list_project_contexts(actor).exists() or list_answered_checks(actor).exists()
    return _render_list(request, actor, HomonymsForm, "homonyms", "homonyms-experiment", has_contexts)


def _render_list(
    request: HttpRequest,
    actor: Actor,
    form_class: type[ExperimentForm],
    template_name: str,
    detail_url_name: str,
    has_contexts: bool,
) -> HttpResponse:
    """List the jobs of one experiment type with its form. A valid POST starts a job and redirects to it."""
    form = form_class(actor, request.POST if request.method == "POST" else None)
    if form.is_bound:
        actor.require_role(Role.ADMIN)
    if form.is_valid():
        try:
            return redirect(detail_url_name, actor.project.pk, form.start_job(actor).pk)
        except UserError as error:
            form.add_error(None, str(error))
    page = get_page(request, form.experiment_type.list_jobs(actor).defer("result"), 20)
    context = {"form": form, "page": page, "has_contexts": has_contexts}
    return render(request, f"experiments/{template_name}.html", context)


@project_view()
def show_evaluation(request: HttpRequest, actor: Actor, job_id: int) -> HttpResponse:
    job = EVALUATIONS.get_job(actor, job_id)
    result = EVALUATIONS.load_result(job)
    context = {"job": job, "config": EVALUATIONS.load_config(job), "result": result, "controls": CONTROLS}
    if result is None:
        return render(request, "experiments/evaluation.html", context)
    if "csv" in request.GET:
        return build_csv_response(actor, EVALUATIONS.build_table(job, detailed=request.GET["csv"] == "curves"))

    score_groups = [list(scores) for _, scores in groupby(result.scores, lambda score: (score.parameter, score.value))]
    if job.step != Step.EVALUATE_SWEEP:
        context |= {
            "sections": [(scores, build_precision_recall_chart(scores)) for scores in score_groups],
            "charts": True,
        }
        return render(request, "experiments/lineup.html", context)
    metric = request.GET["figure"] if request.GET.get("figure") in METRIC_LABELS else "area"
    parameters = dict.fromkeys(score.parameter for score in result.scores)
    context |= {
        "metric_labels": METRIC_LABELS,
        "metric": metric,
        "score_groups": [[(score, getattr(score, metric)) for score in scores] for scores in score_groups],
        "charts": [build_sweep_chart(result.scores, parameter, metric) for parameter in parameters],
    }
    return render(request, "experiments/sweep.html", context)


@project_view()
def show_homonym_experiment(request: HttpRequest, actor: Actor, job_id: int) -> HttpResponse:
    job = HOMONYM_EXPERIMENTS.get_job(actor, job_id)
    result = HOMONYM_EXPERIMENTS.load_result(job)
    context: dict[str, Any] = {"job": job, "result": result}
    if result and "csv" in request.GET:
        table = HOMONYM_EXPERIMENTS.build_table(job, detailed=request.GET["csv"] == "samples")
        return build_csv_response(actor, table)
    if result:
        summaries, labels = result.compute_summaries(), HOMONYM_EXPERIMENTS.load_config(job).vector_labels
        best_vectors = max(summaries, key=lambda summary: summary.auc.median).vectors
        vectors = request.GET["vectors"] if request.GET.get("vectors") in labels else best_vectors
        page = get_page(request, result.terms, TERMS_PER_PLOT)
        terms = list(page)
        charts = [build_projection_chart(terms, vectors), build_roc_chart(terms, vectors), build_auc_box_chart(terms)]
        context |= {"summaries": summaries, "labels": labels, "vectors": vectors, "page": page, "charts": charts}
    return render(request, "experiments/homonyms_experiment.html", context)


urlpatterns = [
    path("reports/evaluations/", list_evaluations, name="evaluations"),
    path("reports/evaluations/<int:job_id>/", show_evaluation, name="evaluation"),
    path("reports/homonyms/", list_homonym_experiments, name="homonyms"),
    path("reports/homonyms/<int:job_id>/", show_homonym_experiment, name="homonyms-experiment"),
]

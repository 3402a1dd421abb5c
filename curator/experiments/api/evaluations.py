"""Dong and Wang's line-ups and sweeps."""

from collections.abc import Iterable
from typing import Any, Literal

from django.http import HttpResponse
from ninja import Schema

from curator.experiments import services
from curator.experiments.services import EVALUATIONS
from curator.jobs.registry import Step
from curator.models import Job
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, build_body_schema
from curator.web.tables import build_csv_response
from induction.evaluation.results import Evaluation
from inventory.actor import Actor
from inventory.models import Role

operation = OperationRouter("evaluations")


class NewEvaluation(build_body_schema(EVALUATIONS.config_class)):  # type: ignore[misc]
    kind: Literal["lineup", "sweep"]
    corpus_id: DatabaseId


class EvaluationOut(Schema):
    job: JobOut
    result: Evaluation | None


@operation("GET /evaluations", list[JobOut])
def list_evaluations(actor: Actor) -> Iterable[Job]:
    return EVALUATIONS.list_jobs(actor)


@operation("POST /evaluations", JobOut, Role.ADMIN)
def start_evaluation(actor: Actor, body: NewEvaluation) -> Job:
    step = Step.EVALUATE_SWEEP if body.kind == "sweep" else Step.EVALUATE_LINEUP
    return services.start_evaluation(actor, step, body.corpus_id, dict(body))


@operation("GET /evaluations/{job_id}", EvaluationOut)
def get_evaluation(actor: Actor, job_id: DatabaseId) -> dict[str, Any]:
    job = EVALUATIONS.get_job(actor, job_id)
    return {"job": job, "result": EVALUATIONS.load_result(job)}


@operation("GET /evaluations/{job_id}/csv", bytes)
def download_evaluation(actor: Actor, job_id: DatabaseId, curves: bool = False) -> HttpResponse:
    """The scores or, with `curves`, each point of precision and recall."""
    return build_csv_response(actor, EVALUATIONS.build_table(EVALUATIONS.get_job(actor, job_id), detailed=curves))

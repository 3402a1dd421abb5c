"""Toddenroth's experiment."""

from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from ninja import Field, Schema

from curator.experiments import services
from curator.experiments.services import HOMONYM_EXPERIMENTS
from curator.models import Job
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, build_body_schema
from curator.web.tables import build_csv_response
from induction.homonyms.results import TermTrialResults
from inventory.actor import Actor
from inventory.models import Role

operation = OperationRouter("homonyms")


class NewExperiment(build_body_schema(HOMONYM_EXPERIMENTS.config_class)):  # type: ignore[misc]
    corpus_id: DatabaseId | None = Field(None, description="For counts and skip-gram.")
    senses: int | None = Field(None, description="Keeps a term's commonest senses. Null keeps all.")


class PooledAuc(Schema):
    vectors: str
    filtered: bool
    lower_quartile: float = Field(validation_alias="auc.lower")
    median: float = Field(validation_alias="auc.median")
    upper_quartile: float = Field(validation_alias="auc.upper")
    gain_from_vectors: float | None
    gain_from_filtering: float | None


class TrialOut(Schema):
    vectors: str
    filtered: bool
    aucs: list[float] = Field(description="One for each bootstrap sample.")
    roc: list[list[float]]


class TermTrials(Schema):
    term: str
    trials: list[TrialOut]


class ExperimentOut(Schema):
    job: JobOut
    summaries: list[PooledAuc]


@operation("GET /homonyms", list[JobOut])
def list_experiments(actor: Actor) -> Iterable[Job]:
    return HOMONYM_EXPERIMENTS.list_jobs(actor)


@operation("POST /homonyms", JobOut, Role.ADMIN)
def start_experiment(actor: Actor, body: NewExperiment) -> Job:
    return services.start_homonym_experiment(actor, body.corpus_id, "\n".join(body.terms), dict(body))


@operation("GET /homonyms/{job_id}", ExperimentOut)
def get_experiment(actor: Actor, job_id: DatabaseId) -> dict[str, Any]:
    job = HOMONYM_EXPERIMENTS.get_job(actor, job_id)
    result = HOMONYM_EXPERIMENTS.load_result(job)
    return {"job": job, "summaries": result.compute_summaries() if result else []}


@operation("GET /homonyms/{job_id}/terms", list[TermTrials])
def list_experiment_terms(actor: Actor, job_id: DatabaseId) -> list[TermTrialResults]:
    result = HOMONYM_EXPERIMENTS.load_result(HOMONYM_EXPERIMENTS.get_job(actor, job_id))
    return result.terms if result else []


@operation("GET /homonyms/{job_id}/csv", bytes)
def download_experiment(actor: Actor, job_id: DatabaseId, samples: bool = False) -> HttpResponse:
    """The medians or, with `samples`, each bootstrap sample's AUC."""
    job = HOMONYM_EXPERIMENTS.get_job(actor, job_id)
    return build_csv_response(actor, HOMONYM_EXPERIMENTS.build_table(job, detailed=samples))

"""Polling and cancelling jobs."""

from collections.abc import Iterable

from django.shortcuts import get_object_or_404

from curator.jobs import queue
from curator.models import Job, State
from curator.web.api_operations import OperationRouter, apply_filters
from curator.web.api_schemas import DatabaseId, JobOut
from inventory.actor import Actor
from inventory.models import Role

operation = OperationRouter("jobs")


@operation("GET /jobs", list[JobOut], Role.ADMIN)
def list_jobs(actor: Actor, state: State | None = None) -> Iterable[Job]:
    return apply_filters(queue.list_project_jobs(actor).select_related("run"), state=state)


@operation("GET /jobs/{job_id}", JobOut)
def get_job(actor: Actor, job_id: DatabaseId) -> Job:
    return get_object_or_404(queue.list_project_jobs(actor), pk=job_id)


@operation("POST /jobs/{job_id}/cancel", None, Role.ADMIN)
def cancel_job(actor: Actor, job_id: DatabaseId) -> None:
    queue.cancel_job(actor, get_job(actor, job_id))

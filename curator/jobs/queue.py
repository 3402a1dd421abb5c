"""Job state transitions. Each is one conditional UPDATE."""

import os
import shutil
import socket
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from curator.config.disk_space import DISK_FULL_MESSAGE, is_disk_full
from curator.jobs.registry import STEP_DEFINITIONS, Step
from curator.models import ACTIVE_STATES, UNFINISHED_STATES, Job, State
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Role
from sensewright.errors import UserError

MAX_CRASHES = 5
INPUT_TIMEOUT = timedelta(days=1)


def start_job(actor: Actor, step: str, title: str, params: dict[str, Any], **fields: Any) -> Job:
    actor.require_role(Role.ADMIN)
    if list_project_jobs(actor).filter(step=Step.DELETE_TEXT, state__in=UNFINISHED_STATES).exists():
        # The job could store words of the deleted text, or add documents to a corpus being deleted.
        raise UserError("Text is being deleted from this project, so try again when that has finished.")
    fields |= {"lane": STEP_DEFINITIONS[step].queue}
    job = Job.objects.create(
        project=actor.project, created_by=actor.user, step=step, title=title, params=params, **fields
    )
    if actor.user:  # a command uses local paths, and starts its own workers
        publish_jobs([job])
    return job


@transaction.atomic
def get_or_start_job(actor: Actor, step: str, title: str, params: dict[str, Any]) -> Job:
    """Return the active job with this `step` and `params`, or start one. The caller checks the role."""
    lock_project(actor.project)
    active_job = list_project_jobs(actor).filter(step=step, params=params, state__in=ACTIVE_STATES).first()
    return active_job or start_job(replace(actor, role=Role.ADMIN), step, title, params)


def publish_jobs(jobs: list[Job]) -> None:
    """Send `jobs` to the broker after the commit. Without a broker, workers poll the database."""
    if settings.REDIS_URL:
        from curator.jobs.broker import send_jobs  # Celery is slow to import

        transaction.on_commit(partial(send_jobs, jobs))


def list_project_jobs(actor: Actor) -> QuerySet[Job]:
    return actor.project.jobs.filter(parent=None).order_by("-pk")


def get_job_with_children(job_id: int) -> QuerySet[Job]:
    return Job.objects.filter(Q(pk=job_id) | Q(parent=job_id))


def get_worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def claim_job(job_id: int) -> Job | None:
    """Mark the job as running and return it, or return None if it is not queued."""
    queued_rows = Job.objects.filter(pk=job_id, state=State.QUEUED)
    with transaction.atomic():
        if queued_rows.update(state=State.RUNNING, attempt=F("attempt") + 1, worker=get_worker_name(), heartbeat=Now()):
            return Job.objects.get(pk=job_id)
    return None


def resume_job(actor: Actor, job: Job, params: dict[str, Any]) -> None:
    """Requeue a job that requested input. `params` includes the answer."""
    actor.require_role(Role.ADMIN)
    suspended_rows = Job.objects.filter(pk=job.pk, state=State.ASKING)
    if not suspended_rows.update(state=State.QUEUED, params=params, result={}, stage="", total=0, heartbeat=Now()):
        raise UserError("This import is no longer waiting for an answer.")
    publish_jobs([job])


def cancel_unanswered_jobs() -> None:
    """Cancel jobs that still wait for input after `INPUT_TIMEOUT`, because their uploads are private text."""
    for job in Job.objects.filter(state=State.ASKING, created_at__lt=Now() - INPUT_TIMEOUT):
        stop_job(job, State.CANCELLED, "Its question had no answer within a day, so its uploads were deleted.")


def cancel_job(actor: Actor, job: Job) -> None:
    actor.require_role(Role.ADMIN)
    if not STEP_DEFINITIONS[job.step].is_cancellable:
        raise UserError("A deletion cannot be cancelled, since part of the text may already have gone.")
    stop_job(job, State.CANCELLED)


@transaction.atomic
def stop_job(job: Job, state: State, error: str = "") -> None:
    """Set `state` on the root of `job` and on its children. Workers stop at their next heartbeat."""
    root_job_id = job.parent_id or job.pk
    lock_job(root_job_id)
    if (
        get_job_with_children(root_job_id)
        .filter(state__in=UNFINISHED_STATES)
        .update(state=state, error=error, ended_at=Now())
    ):
        transaction.on_commit(partial(remove_job_files, job))


def lock_job(job_id: int) -> None:
    """Lock the job's row. Call it before updating a job and its children, to prevent deadlocks."""
    list(Job.objects.select_for_update(no_key=True).filter(pk=job_id).values_list("pk"))


def remove_job_files(job: Job) -> None:
    """Remove the directory of the ended `job`, and run its step's cleanup hook."""
    shutil.rmtree(job.directory, ignore_errors=True)
    # `job` may be a child job, or may have been loaded before its step advanced.
    for step in {job.step, *Job.objects.filter(pk=job.parent_id or job.pk).values_list("step", flat=True)}:
        if cleanup := STEP_DEFINITIONS[step].cleanup:
            import_string(cleanup)(job)


def list_expired_jobs() -> QuerySet[Job]:
    """Return running jobs whose lease has expired by the database's clock, since hosts' clocks differ."""
    lease = timedelta(seconds=settings.JOB_LEASE_SECONDS)
    return Job.objects.filter(state=State.RUNNING, heartbeat__lt=Now() - lease)


def requeue_jobs(jobs: QuerySet[Job], *, crashed: bool, cause: str = "") -> None:
    """Requeue the running `jobs`. After `MAX_CRASHES` crashes a job fails, with `cause` as its error."""
    for job in jobs.filter(state=State.RUNNING):
        if crashed and job.crashes + 1 >= MAX_CRASHES:
            crash_message = f"The worker died {MAX_CRASHES} times. It may have run out of memory."
            stop_job(job, State.FAILED, cause or (DISK_FULL_MESSAGE if is_disk_full() else crash_message))
            continue
        claimed_rows = Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt)
        if claimed_rows.update(state=State.QUEUED, crashes=job.crashes + crashed, heartbeat=Now()):
            publish_jobs([job])

"""The interface through which a job handler reports progress and writes results."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from curator.jobs import queue
from curator.models import ACTIVE_STATES, Job, State
from inventory.actor import Actor
from inventory.models import Role


class ClaimLostError(BaseException):
    """The job was cancelled or reassigned. It is a `BaseException` so that `except Exception` ignores it."""


class JobContext:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.params: dict[str, Any] = job.params
        self.actor = Actor(job.project, job.created_by, Role.ADMIN)
        self.pending_progress: dict[str, Any] = {}  # written by the next heartbeat
        self.claim_lost_at: float | None = None
        self.is_released = False

    def get_claimed_rows(self) -> QuerySet[Job]:
        """Return the job's row, or no rows if this attempt has lost its claim."""
        return Job.objects.filter(pk=self.job.pk, state=State.RUNNING, attempt=self.job.attempt)

    def send_heartbeat(self) -> None:
        if not self.get_claimed_rows().update(heartbeat=Now(), **self.pending_progress) and self.claim_lost_at is None:
            self.claim_lost_at = time.monotonic()

    def report_progress(self, stage: str, done: int, total: int) -> None:
        if self.claim_lost_at is not None:
            raise ClaimLostError
        self.pending_progress = {"stage": stage, "done": int(done), "total": int(total)}

    @contextmanager
    def open_transaction(self, completed_units: int = 0) -> Iterator[None]:
        """Open a transaction that only this attempt can commit. Adds `completed_units` to the parent."""
        with transaction.atomic():
            queue.lock_job(self.job.parent_id or self.job.pk)
            if not self.get_claimed_rows().update(heartbeat=Now()):
                raise ClaimLostError
            yield
            if completed_units and self.job.parent_id:
                Job.objects.filter(pk=self.job.parent_id).update(done=F("done") + completed_units)

    @contextmanager
    def complete_job(self, completed_units: int = 0) -> Iterator[dict[str, Any]]:
        """Open the final transaction, which also marks the job as done. Yields the result dict to fill in."""
        result = dict(self.job.result)
        with self.open_transaction(completed_units):
            yield result
            self.get_claimed_rows().update(state=State.DONE, result=result, ended_at=Now())
            if self.job.parent_id:
                self._requeue_parent_if_complete(self.job.parent_id)
            else:
                transaction.on_commit(partial(queue.remove_job_files, self.job))
        self.is_released = True

    def start_child_jobs(
        self, step: str, child_job_params: Sequence[dict[str, Any]], *, next_step: str, stage: str, total: int
    ) -> None:
        """Queue a child job per item of `child_job_params`. When all are done, continue at `next_step`."""
        job = self.job
        common_fields = {"project": job.project, "created_by": job.created_by, "run": job.run, "key": job.key}
        with self.open_transaction():
            state = State.WAITING if child_job_params else State.QUEUED
            self.get_claimed_rows().update(
                state=state, step=next_step, params=self.params, stage=stage, done=0, total=total
            )
            child_jobs = Job.objects.bulk_create(
                Job(parent=job, step=step, params=params, **common_fields) for params in child_job_params
            )
            queue.publish_jobs(child_jobs or [job])
        self.is_released = True

    def continue_with_step(self, step: str, *, stage: str) -> None:
        """Queue this job again at `step`, with no child jobs."""
        self.start_child_jobs(step, [], next_step=step, stage=stage, total=0)

    def request_input(self, question: dict[str, str]) -> None:
        """Suspend the job and keep its directory until `queue.resume_job` answers `question`."""
        with self.open_transaction():
            self.get_claimed_rows().update(state=State.ASKING, result={"question": question})
        self.is_released = True

    def _requeue_parent_if_complete(self, parent_id: int) -> None:
        if not Job.objects.filter(parent=parent_id, state__in=ACTIVE_STATES).exists():
            parent = Job.objects.filter(pk=parent_id)
            if parent.filter(state=State.WAITING).update(state=State.QUEUED, heartbeat=Now()):
                queue.publish_jobs(list(parent))

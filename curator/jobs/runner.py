"""Executes one job, and separates user errors from crashes."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import InterfaceError, OperationalError, close_old_connections, connection
from django.utils.module_loading import import_string

from curator.config.disk_space import describe_storage_error
from curator.jobs import queue
from curator.jobs.context import ClaimLostError, JobContext
from curator.jobs.registry import STEP_DEFINITIONS
from curator.models import UNFINISHED_STATES, Job, State
from sensewright.errors import UserError

logger = logging.getLogger(__name__)

HEARTBEAT_INTERVAL_SECONDS = 0.5
STOP_TIMEOUT_SECONDS = 4
DATABASE_UNAVAILABLE_MESSAGE = "The database failed or could not be reached. `sensewright doctor` checks it."


def claim_and_execute_job(job_id: int) -> None:
    """Call this only in a worker process: it exits the process if a cancelled step does not stop."""
    close_old_connections()
    if job := queue.claim_job(job_id):
        context = JobContext(job)
        with _run_heartbeat_thread(context):
            execute_step(context)


def execute_step(context: JobContext) -> None:
    try:
        import_string(STEP_DEFINITIONS[context.job.step].handler)(context)
        if not context.is_released:
            with context.complete_job():
                pass
    except ClaimLostError:
        _remove_files_if_ended(context.job)
    except Exception as error:
        if isinstance(error, OperationalError | InterfaceError):
            close_old_connections()
            if not describe_storage_error(error):
                logger.exception("Job %s was interrupted. %s", context.job.pk, DATABASE_UNAVAILABLE_MESSAGE)
                queue.requeue_jobs(context.get_claimed_rows(), crashed=True, cause=DATABASE_UNAVAILABLE_MESSAGE)
                return
        if context.get_claimed_rows().exists():
            queue.stop_job(context.job, State.FAILED, _get_error_message(context.job, error))
        _remove_files_if_ended(context.job)


def _get_error_message(job: Job, error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if message := describe_storage_error(error):
        return message
    logger.exception("Job %s failed", job.pk)
    return f"The job failed unexpectedly ({type(error).__name__}). The server's log says where."


def _remove_files_if_ended(job: Job) -> None:
    """A cancelled step may have written to the job directory after it was removed."""
    if not Job.objects.filter(pk=job.parent_id or job.pk, state__in=UNFINISHED_STATES).exists():
        queue.remove_job_files(job)


@contextmanager
def _run_heartbeat_thread(context: JobContext) -> Iterator[None]:
    stop_event = threading.Event()

    def send_heartbeats() -> None:
        while not stop_event.wait(HEARTBEAT_INTERVAL_SECONDS):
            with suppress(OperationalError, InterfaceError):
                close_old_connections()
                context.send_heartbeat()
                if (
                    context.claim_lost_at
                    and not context.is_released
                    and time.monotonic() - context.claim_lost_at > STOP_TIMEOUT_SECONDS
                ):
                    _remove_files_if_ended(context.job)
                    os._exit(1)  # blocked in a library call; the supervisor starts a new process
        connection.close()

    threading.Thread(target=send_heartbeats, daemon=True).start()
    try:
        yield
    finally:
        stop_event.set()

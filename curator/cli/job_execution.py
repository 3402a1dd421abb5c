"""Executing a job from a command, with or without a running server."""

import multiprocessing
import sys
from functools import partial

from curator.cli.terminal import show_progress_bar
from curator.jobs import processes, queue
from curator.jobs.supervisor import supervise_workers
from curator.models import Job, JobQueue, State
from induction.parallel.threads import get_core_count
from sensewright.errors import UserError
from sensewright.merging import Conflict


def run_job_in_foreground(job: Job) -> None:
    """Execute `job` with a progress bar, and print its result. Ctrl-C cancels it."""
    worker_count = get_core_count() if job.lane == JobQueue.LONG else 1
    error_reader, error_writer = multiprocessing.Pipe(duplex=False)
    worker = partial(processes.poll_database, None, job.pk, error_writer)
    with error_reader, error_writer, supervise_workers([worker] * worker_count), show_progress_bar() as progress:
        try:
            while job.is_active:
                progress(job.stage or "Starting", job.done, job.total)
                if error_reader.poll(processes.POLL_INTERVAL_SECONDS):
                    queue.stop_job(job, State.FAILED, error_reader.recv())  # raises if the database is still full
                job.refresh_from_db()
        except KeyboardInterrupt:
            queue.stop_job(job, State.CANCELLED)
            raise
        except Job.DoesNotExist:
            raise UserError("The job's project was deleted.") from None
    if job.state != State.DONE:
        raise UserError(job.error or "The job was cancelled.")
    conflicts = (Conflict(**fields) for fields in job.result.get("conflicts", ()))
    for note in (*job.result.get("notes", ()), *conflicts):
        print(note, file=sys.stderr)
    print(job.result["summary"])

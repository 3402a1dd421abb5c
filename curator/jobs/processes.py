"""Entry points of worker processes. Each starts in a new interpreter, so it sets up Django itself."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

from curator.config.data_directory import initialize_data_directory
from curator.config.disk_space import describe_storage_error

POLL_INTERVAL_SECONDS = 0.1


def poll_database(queue_name: str | None, root_job_id: int | None = None, error_pipe: Connection | None = None) -> None:
    """Execute the queued jobs of `queue_name`, or only `root_job_id` and its children, without a broker.

    `error_pipe` receives the message of a storage error that prevented an update of the job's row.
    """
    _initialize_process(on_orphaned=lambda: os._exit(1))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the supervisor, which ends this process
    from django.db import InterfaceError, OperationalError, close_old_connections

    from curator.jobs import queue
    from curator.jobs.tasks import run_job
    from curator.models import Job, State

    jobs = queue.get_job_with_children(root_job_id) if root_job_id else Job.objects.filter(lane=queue_name)
    queued_ids = jobs.filter(state=State.QUEUED).order_by("pk").values_list("pk", flat=True)
    while True:
        try:
            close_old_connections()
            if job_id := queued_ids.first():
                run_job(job_id, raise_storage_errors=error_pipe is not None)
                continue
        except (OperationalError, InterfaceError) as error:
            if error_pipe and (message := describe_storage_error(error)):
                error_pipe.send(message)
        time.sleep(POLL_INTERVAL_SECONDS)


def consume_redis(queue_name: str, process_count: int) -> None:
    # SIGQUIT is Celery's cold shutdown, which ends its pool too.
    _initialize_process(on_orphaned=lambda: os.kill(os.getpid(), signal.SIGQUIT))
    os.environ["REMAP_SIGTERM"] = "SIGQUIT"
    from curator.jobs.tasks import app

    app.worker_main(
        [
            "--quiet",
            "worker",
            f"--queues={queue_name}",
            f"--concurrency={process_count}",
            f"--hostname={queue_name}-{os.getpid()}@%h",
            "--without-gossip",
            "--without-mingle",
            "--without-heartbeat",
        ]
    )


def _initialize_process(on_orphaned: Callable[[], None]) -> None:
    import django

    def watch_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            on_orphaned()

    threading.Thread(target=watch_parent, daemon=True).start()
    initialize_data_directory()
    django.setup()

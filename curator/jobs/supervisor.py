"""Restarts dead worker processes and requeues their jobs."""

import logging
import multiprocessing
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.process import BaseProcess
from pathlib import Path

import psutil
from django.conf import settings
from django.db import close_old_connections, connection
from django.db.models import QuerySet

from curator.jobs import processes, queue
from curator.jobs.cleanup import remove_orphaned_files
from curator.models import Job, JobQueue, State

logger = logging.getLogger(__name__)

Worker = Callable[[], None]
CHECK_INTERVAL_SECONDS = 1


def build_workers(long_process_count: int) -> list[Worker]:
    process_counts = {JobQueue.LONG.value: long_process_count, JobQueue.SHORT.value: 1}
    if settings.REDIS_URL:
        return [partial(processes.consume_redis, queue_name, count) for queue_name, count in process_counts.items()]
    return [
        partial(processes.poll_database, queue_name)
        for queue_name, count in process_counts.items()
        for _ in range(count)
    ]


def get_heartbeat_directory() -> Path:
    """Each host with workers touches a file here, which also proves that it shares the data directory."""
    return settings.HOME / "workers"


@contextmanager
def supervise_workers(workers: list[Worker]) -> Iterator[None]:
    worker_processes = [_spawn_process(worker) for worker in workers]
    stop_event = threading.Event()

    def monitor_workers() -> None:
        while not stop_event.wait(CHECK_INTERVAL_SECONDS):
            for worker_index, process in enumerate(worker_processes):
                if not process.is_alive():
                    worker_processes[worker_index] = _spawn_process(workers[worker_index])
            try:
                _recover_jobs()
                if workers:
                    get_heartbeat_directory().mkdir(exist_ok=True)
                    (get_heartbeat_directory() / socket.gethostname()).touch()
            except Exception:
                logger.exception("Jobs could not be checked")
        connection.close()

    monitor_thread = threading.Thread(target=monitor_workers, daemon=True)
    monitor_thread.start()
    try:
        yield
    finally:
        stop_event.set()
        monitor_thread.join()
        _terminate_processes(worker_processes)
        queue.requeue_jobs(_list_jobs_of_dead_processes(), crashed=False)


def _spawn_process(worker: Worker) -> BaseProcess:
    process = multiprocessing.get_context("spawn").Process(target=worker)
    process.start()
    return process


def _terminate_processes(worker_processes: list[BaseProcess]) -> None:
    for process in worker_processes:
        process.terminate()
    for process in worker_processes:
        process.join(timeout=10)
        process.kill()


def _recover_jobs() -> None:
    close_old_connections()
    queue.requeue_jobs(_list_jobs_of_dead_processes() | queue.list_expired_jobs(), crashed=True)
    queue.cancel_unanswered_jobs()
    remove_orphaned_files()
    if settings.REDIS_URL:
        from curator.jobs.broker import resend_lost_jobs

        resend_lost_jobs()


def _list_jobs_of_dead_processes() -> QuerySet[Job]:
    """Return the running jobs of dead processes on this host, without waiting for their leases."""
    local_jobs = Job.objects.filter(state=State.RUNNING, worker__startswith=f"{socket.gethostname()}:")
    worker_names = local_jobs.values_list("worker", flat=True)
    return Job.objects.filter(
        worker__in=[name for name in worker_names if not psutil.pid_exists(int(name.rpartition(":")[2]))]
    )

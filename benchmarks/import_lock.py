"""Measures how long an inventory import and a release hold SQLite's write lock, which a verdict waits for.

python -m benchmarks.import_lock [SENSE_COUNT]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import django

from curator.config.data_directory import initialize_data_directory

SENSES_PER_TERM = 10


@contextmanager
def measure_transactions(title: str) -> Iterator[None]:
    """Print the wall and CPU time of the block's longest write transaction, from BEGIN to after COMMIT."""
    from django.db import connection

    durations = [(0.0, 0.0)]

    def time_transaction(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        result = execute(sql, *arguments)
        if sql.startswith("BEGIN IMMEDIATE"):
            wall, cpu = time.perf_counter(), time.process_time()

            def record_duration() -> None:
                durations.append((time.process_time() - cpu, time.perf_counter() - wall))

            # `on_commit` refuses a callback while `atomic` is still starting its transaction.
            connection.run_on_commit.append((set(), record_duration, False))  # type: ignore[arg-type]
        return result

    start = time.process_time()
    # SQLite checkpoints inside the COMMIT call, but after it has released the write lock.
    connection.cursor().execute("PRAGMA wal_autocheckpoint = 0")
    with connection.execute_wrapper(time_transaction):
        yield
    connection.cursor().execute("PRAGMA wal_checkpoint")
    cpu_seconds, wall_seconds = max(durations)
    total_seconds = time.process_time() - start
    print(
        f"{title}: longest transaction {cpu_seconds:.2f} s CPU, {wall_seconds:.2f} s wall;"
        f" job {total_seconds:.1f} s CPU",
        flush=True,
    )


def run_benchmark(directory: Path, sense_count: int) -> None:
    from curator.imports.services import import_inventory
    from curator.jobs import queue
    from curator.jobs.context import JobContext
    from curator.jobs.runner import execute_step
    from curator.models import Job, State
    from curator.operations.upgrade import upgrade_database
    from curator.releases.services import start_release
    from inventory.actions.projects import create_project

    def run_job(title: str, job: Job) -> None:
        claimed_job = queue.claim_job(job.pk)
        assert claimed_job is not None
        with measure_transactions(title):
            execute_step(JobContext(claimed_job))
        job.refresh_from_db()
        assert job.state == State.DONE, job.error

    upgrade_database()
    actor = create_project(None, "Benchmark")
    path = directory / "inventory.csv"
    for title, definition in (("First import", ""), ("Same file", ""), ("Every sense changed", "defined")):
        rows = (f"T{number // SENSES_PER_TERM},long form {number},{definition}\n" for number in range(sense_count))
        path.write_text("term,name,definition\n" + "".join(rows), encoding="utf-8")
        run_job(title, import_inventory(actor, [path]))
    run_job("Release", start_release(actor))


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("REDIS_URL", None)
        os.environ.update(SENSEWRIGHT_HOME=f"{directory}/home", DJANGO_SETTINGS_MODULE="curator.settings")
        initialize_data_directory()
        django.setup()
        run_benchmark(Path(directory), int(sys.argv[1]) if len(sys.argv) > 1 else 170_000)


if __name__ == "__main__":
    main()

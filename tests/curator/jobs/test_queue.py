import logging
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from curator.config.log_formatter import PrivateFormatter
from curator.imports.services import import_inventory
from curator.jobs import queue
from curator.jobs.context import JobContext
from curator.jobs.runner import execute_step
from curator.models import Job, State
from curator.projects.job_handlers import DEMO_DIRECTORY
from inventory.models import Sense
from tests.support.projects import run_queued_jobs


@pytest.fixture
def job(team):
    return import_inventory(team.admin.actor, [DEMO_DIRECTORY / "inventory.csv"])


def test_claim_job_succeeds_only_once(job):
    assert queue.claim_job(job.pk)
    assert queue.claim_job(job.pk) is None


def test_worker_with_expired_lease_writes_nothing(job):
    expired_context = JobContext(queue.claim_job(job.pk))
    assert not queue.list_expired_jobs().exists()
    Job.objects.update(heartbeat=timezone.now() - timedelta(hours=1))
    queue.requeue_jobs(queue.list_expired_jobs(), crashed=True)
    current_context = JobContext(queue.claim_job(job.pk))
    execute_step(expired_context)
    assert not Sense.objects.exists()
    execute_step(current_context)
    assert (Job.objects.get().state, Sense.objects.count()) == (State.DONE, 10)


def test_job_fails_after_max_crashes(job):
    while queue.claim_job(job.pk):
        queue.requeue_jobs(Job.objects.all(), crashed=True)
    job.refresh_from_db()
    assert (job.state, job.attempt) == (State.FAILED, queue.MAX_CRASHES)


def test_job_and_page_report_full_database(team, job, monkeypatch):
    def raise_database_full(*_):
        with closing(sqlite3.connect("")) as database, connection.wrap_database_errors:
            database.executescript("PRAGMA max_page_count = 1; CREATE TABLE more (room)")

    monkeypatch.setattr("curator.imports.job_handlers.inventory.read_inventory", raise_database_full)
    run_queued_jobs()
    assert "is full. Free some space" in Job.objects.get().error
    monkeypatch.setattr("curator.jobs.queue.cancel_job", raise_database_full)
    team.admin.client.raise_request_exception = False
    assert "is full. Free some space" in team.admin.post("cancel-job", job.pk).text


def test_crash_logs_traceback_without_exception_message(job, monkeypatch, caplog):
    note = "words of a note"

    def raise_error(*_):
        raise ValueError(note)

    monkeypatch.setattr("curator.imports.job_handlers.inventory.read_inventory", raise_error)
    caplog.handler.setFormatter(PrivateFormatter())
    with caplog.at_level(logging.ERROR):
        execute_step(JobContext(queue.claim_job(job.pk)))
    assert "ValueError" in Job.objects.get().error
    assert "in raise_error" in caplog.text
    assert note not in caplog.text + Job.objects.get().error

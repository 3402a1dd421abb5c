"""Commands, servers and workers as processes, on SQLite alone and on PostgreSQL with Redis."""

import json
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import psutil
import psycopg
import pytest

from curator.projects.job_handlers import DEMO_DIRECTORY
from tests.support.app_instance import wait_until

START_RUN_SCRIPT = """
from curator.runs import services
from induction.settings import RunSettings
from inventory.actor import Actor
from sensewright.terms import Term
project = Project.objects.get()
actor = Actor(project, User.objects.get_or_create(username="admin")[0], 40)
terms = [Term.from_name(name) for name in {terms!r}]
print(services.start_run(actor, project.corpora.get(), terms, RunSettings()).pk)
"""
CARDS_QUERY = """
select t.name, c.position, c.size, c.name, cast(c.profile as text) from inventory_candidate c
join inventory_termrun tr on tr.id = c.term_run_id join inventory_term t on t.id = tr.term_id
join curator_job j on j.run_id = tr.run_id where j.id = {job} order by 1, 2
"""


def fetch_rows(site, query):
    url = site.environment.get("DATABASE_URL")
    with closing(psycopg.connect(url) if url else sqlite3.connect(site.home / "sensewright.sqlite3")) as database:
        return database.execute(query).fetchall()


def start_run(site):
    words = Counter((DEMO_DIRECTORY / "corpus.jsonl").read_text(encoding="utf-8").lower().split())
    terms = [word for word, _ in words.most_common(150) if word.isalpha()][-60:]
    return int(site.run_python(START_RUN_SCRIPT.format(terms=terms)))


def wait_until_done(site, job_id):
    state_query = f"select state from curator_job where id = {job_id} and ended_at is not null"
    assert wait_until(lambda: fetch_rows(site, state_query)) == [("done",)]


def kill_busy_worker(site, job_id):
    """Suspend the worker first, to ensure that it holds a child job when it is killed."""

    def try_kill():
        busy_query = f"select worker from curator_job where parent_id = {job_id} and state = 'running'"
        for (worker,) in fetch_rows(site, busy_query):
            process = psutil.Process(int(worker.rpartition(":")[2]))
            process.suspend()
            if (worker,) in fetch_rows(site, busy_query):
                process.kill()
                return True
            process.resume()

    wait_until(try_kill)


@pytest.mark.parametrize("kind", ["site", "team_site"])
def test_killed_worker_repeats_only_its_child_job(kind, request):
    site = request.getfixturevalue(kind)
    site.run_command("import", "corpus", DEMO_DIRECTORY / "corpus.jsonl", "--project", "Notes")
    interrupted_job_id = start_run(site)
    site.start_command("worker", "--processes", 2)
    kill_busy_worker(site, interrupted_job_id)
    wait_until_done(site, interrupted_job_id)
    assert fetch_rows(
        site, f"select count(*) from curator_job where parent_id = {interrupted_job_id} and attempt > 1"
    ) == [(1,)]
    site.close()
    site.start_command("worker", "--processes", 1)
    reference_job_id = start_run(site)
    wait_until_done(site, reference_job_id)
    assert (
        fetch_rows(site, CARDS_QUERY.format(job=interrupted_job_id))
        == fetch_rows(site, CARDS_QUERY.format(job=reference_job_id))
        != []
    )


def test_redis_restart_loses_no_job(team_site, broker):
    team_site.run_command("import", "corpus", DEMO_DIRECTORY / "corpus.jsonl", "--project", "Notes")
    team_site.start_command("worker", "--processes", 1)
    job_id = start_run(team_site)
    wait_until(lambda: fetch_rows(team_site, "select 1 from inventory_candidate"))
    broker.stop()
    broker.start()
    wait_until_done(team_site, job_id)
    assert fetch_rows(team_site, "select count(*) from inventory_termrun where status = 'pending'") == [(0,)]


def test_workers_exit_when_server_is_killed(site):
    server = site.start_server("--processes", 1)
    children = wait_until(lambda: len(server.children()) >= 3 and server.children())
    server.kill()
    wait_until(lambda: all(not child.is_running() or child.status() == "zombie" for child in children))


def test_commands_import_run_and_export(site, tmp_path):
    project = ("--project", "Notes")
    (tmp_path / "empty.jsonl").touch()
    result = site.run_command("import", "corpus", tmp_path / "empty.jsonl", *project, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert fetch_rows(site, "select * from inventory_project") == []
    assert "10 senses" in site.run_command("import", "inventory", DEMO_DIRECTORY / "inventory.csv", *project).stdout
    assert "258 documents" in site.run_command("import", "corpus", DEMO_DIRECTORY / "corpus.jsonl", *project).stdout
    assert "for 5 of 5 terms" in site.run_command("run", *project).stdout
    site.run_command("export", tmp_path / "inventory.json", *project)
    assert len(json.loads((tmp_path / "inventory.json").read_text())["terms"]) == 5
    assert site.home.stat().st_mode & 0o077 == 0


def test_web_process_imports_no_machine_learning_library(site):
    code = "import sys, django; django.setup(); import curator.urls; print(*sys.modules)"
    environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "curator.settings"}
    module_names = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    assert "curator.urls" in module_names
    assert not {"gensim", "sklearn", "spacy"}.intersection(module_names)

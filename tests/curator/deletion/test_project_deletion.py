"""After a project's deletion no file or table holds its text, also after a crash or a restore."""

import json
from contextlib import closing

import pytest
from django.db import connection

from curator.cli.recovery import resume_project_deletions
from curator.deletion.projects import delete_project
from curator.imports.services import import_corpus
from curator.jobs import queue
from curator.jobs.context import JobContext
from curator.jobs.runner import execute_step
from curator.projects.job_handlers import DEMO_DIRECTORY
from curator.releases.services import make_release, start_training
from curator.runs.services import start_run
from induction.settings import RunSettings
from inventory.actor import Actor
from inventory.models import Project
from tests.curator.web.populated_project import populate_project
from tests.support.app_instance import AppInstance
from tests.support.marker_search import find_markers_in_files, find_markers_in_tables
from tests.support.projects import run_queued_jobs

MARKERS = ("fentanyl", "morphine", "zebra", "okapi", "Cardiology")


def find_markers(settings):
    in_tables = find_markers_in_tables(connection.cursor(), connection.introspection.table_names(), *MARKERS)
    return in_tables + find_markers_in_files(settings.HOME, *MARKERS)


def test_delete_project_removes_every_row_and_file_of_that_project_only(project_with_candidates, settings, tmp_path):
    team = project_with_candidates
    populate_project(team, tmp_path)
    (other_path := tmp_path / "other.jsonl").write_text(json.dumps({"id": "1", "text": "An unrelated note."}))
    import_corpus(Actor.for_operator(team.other_project), [other_path], "other")
    run_queued_jobs()
    start_training(team.admin.actor, make_release(team.admin.actor))
    for name in (f"vectors/{team.project.pk}/a.vec", "backups/before-upgrade-1.tar"):
        (settings.HOME / name).parent.mkdir(parents=True, exist_ok=True)
        (settings.HOME / name).write_text("zebra")
    assert "nothing was deleted" in team.admin.post("delete-project", name="Elsewhere").text
    assert find_markers(settings)

    assert "Deleted the project" in team.admin.post("delete-project", name="Cardiology").text
    assert find_markers(settings) == []
    assert list(Project.objects.all()) == [team.other_project]
    remaining_paths = [
        path for name in ("corpora", "models", "vocabularies") for path in settings.HOME.glob(f"{name}/*")
    ]
    assert remaining_paths == [team.other_project.corpora.get().directory]
    assert team.admin.call_api("DELETE", "").status_code == 404


@pytest.mark.parametrize("function_name", ["ProjectDeletion", "_remove_project_files", "remove_residual_copies"])
def test_next_command_completes_an_interrupted_project_deletion(team, settings, monkeypatch, function_name):
    import_corpus(team.admin.actor, [DEMO_DIRECTORY / "corpus.jsonl"], "demo")
    run_queued_jobs()

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(f"curator.deletion.projects.{function_name}", interrupt)
        with pytest.raises(KeyboardInterrupt):
            delete_project(team.admin.actor)
    resume_project_deletions()
    assert list(Project.objects.all()) == [team.other_project]
    assert find_markers(settings) == []
    assert not list(settings.HOME.glob("deleting-project-*"))


def test_delete_project_removes_what_a_running_job_writes_before_it_stops(project_with_corpus, settings, monkeypatch):
    team = project_with_corpus
    job = start_run(team.admin.actor, team.corpus, [team.project.terms.first().rule], RunSettings())
    context = JobContext(queue.claim_job(job.pk))

    def continue_job(_):
        (team.corpus.directory / "vectors.draft").write_text("fentanyl")
        execute_step(context)

    monkeypatch.setattr("curator.deletion.projects.sleep", continue_job)
    assert team.admin.call_api("DELETE", "").json() == {"backups": []}
    assert find_markers(settings) == []


def test_restore_repeats_a_project_deletion_and_backup_still_works(site, tmp_path):
    backup, old_backup = tmp_path / "backup.tar", tmp_path / "old.tar"
    site.run_command("import", "corpus", DEMO_DIRECTORY / "corpus.jsonl", "--project", "Notes")
    site.run_command("backup", backup)
    old_backup.write_bytes(backup.read_bytes())
    assert str(backup) in site.run_command("delete", "--project", "Notes", "--whole-project", "--yes").stdout
    assert find_markers_in_files(site.home, "fentanyl") == []
    site.run_command("backup", backup)
    assert b"fentanyl" not in backup.read_bytes()

    (tmp_path / "restored").mkdir()
    with closing(AppInstance(tmp_path / "restored")) as restored_site:
        assert "Deleted the project “Notes” again" in restored_site.run_command("restore", old_backup).stdout
        assert find_markers_in_files(restored_site.home, "fentanyl") == []

import errno
import json
import os
from contextlib import contextmanager

import pytest
from django.db import OperationalError

from curator import cli
from curator.deletion.services import find_deletion_targets, start_deletion
from curator.imports.services import import_corpus
from curator.jobs.cleanup import remove_orphaned_files
from curator.jobs.context import JobContext
from curator.models import Job, State
from curator.runs.services import start_run
from induction.index import Index
from induction.settings import RunSettings
from inventory.actions.erasure import delete_contexts
from inventory.models import Candidate, Sense
from sensewright.errors import UserError
from tests.support.projects import list_term_cards, run_queued_jobs


@pytest.fixture(autouse=True)
def disable_vacuum(monkeypatch):
    """VACUUM cannot run inside a test's transaction. The tests on real servers cover it."""
    monkeypatch.setattr("curator.deletion.job_handlers._clear_free_pages", lambda: None)


def write_notes_file(directory, patient):
    note = {"id": f"note-{patient}", "patient": patient, "text": f"Mr {patient} has a PCA pump."}
    (file := directory / f"{patient}.jsonl").write_text(json.dumps(note) + "\n")
    return file


@pytest.mark.parametrize("name", ["demo", "fresh"])
def test_concurrent_imports_add_each_document_once(project_with_corpus, tmp_path, name):
    initial_count = project_with_corpus.corpus.documents if name == "demo" else 0
    for patient in ("quixotrel", "quixotrel", "vandermolt"):
        import_corpus(project_with_corpus.admin.actor, [write_notes_file(tmp_path, patient)], name)
    run_queued_jobs()
    assert not Job.objects.exclude(state=State.DONE).exists()
    assert project_with_corpus.project.corpora.get(name=name).documents == initial_count + 2


def test_run_completes_when_its_corpus_grows(project_with_corpus, tmp_path):
    terms = [term.rule for term in project_with_corpus.project.terms.filter(name__in=["PCA", "mole"])]
    import_corpus(project_with_corpus.admin.actor, [write_notes_file(tmp_path, "quixotrel")], "demo")
    start_run(project_with_corpus.admin.actor, project_with_corpus.corpus, terms, RunSettings())
    run_queued_jobs()
    assert not Job.objects.exclude(state=State.DONE).exists()
    assert list_term_cards("PCA")


def test_repeated_deletion_completes_one_that_failed_after_removing_ids(project_with_candidates, tmp_path):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "")

    import_corpus(project_with_candidates.admin.actor, [write_notes_file(tmp_path, "quixotrel")], "demo")
    run_queued_jobs()
    Candidate.objects.update(profile=["quixotrel", "morphine"], name="as typed here", name_source="person")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("curator.deletion.job_handlers.remove_deleted_words", raise_disk_full)
        project_with_candidates.admin.post("delete-text", patient="quixotrel", confirm="")
        run_queued_jobs()
    assert Job.objects.latest("pk").state == State.FAILED
    project_with_candidates.admin.post("delete-text", patient="quixotrel", confirm="")
    run_queued_jobs()
    assert (list_term_cards("PCA")[0].profile, list_term_cards("PCA")[0].name) == (["morphine"], "as typed here")
    assert project_with_candidates.project.corpora.get().documents == project_with_candidates.corpus.documents
    error_page = project_with_candidates.admin.post("delete-text", patient="quixotrel").text
    assert "No document has that patient" in error_page
    assert 'value="quixotrel"' in error_page


def test_deletion_preview_lists_other_corpora_with_the_patient(project_with_corpus, tmp_path):
    for name in ("demo", "letters"):
        import_corpus(project_with_corpus.admin.actor, [write_notes_file(tmp_path, "quixotrel")], name)
    run_queued_jobs()
    preview = project_with_corpus.admin.post(
        "delete-text", patient="quixotrel", corpus=project_with_corpus.corpus.pk
    ).text
    assert "1 document with the same id in “letters”" in preview.partition("What stays")[2]
    assert "the same id" not in project_with_corpus.admin.post("delete-text", patient="quixotrel").text


def test_active_deletion_absorbs_another_and_blocks_cancellation_and_new_jobs(project_with_corpus, tmp_path):
    actor, files = (
        project_with_corpus.admin.actor,
        [write_notes_file(tmp_path, name) for name in ("quixotrel", "vandermolt")],
    )
    import_corpus(actor, files, "demo")
    run_queued_jobs()
    for patient in ("quixotrel", "vandermolt"):
        job = start_deletion(actor, find_deletion_targets(actor, None, patient))
    assert "cannot be cancelled" in project_with_corpus.admin.post("cancel-job", job.pk).text
    with pytest.raises(UserError, match="being deleted"):
        import_corpus(actor, files, "demo")
    run_queued_jobs()
    assert Index(project_with_corpus.corpus.directory).active_document_count == project_with_corpus.corpus.documents


def test_delete_command_rejects_empty_id(project_with_corpus):
    command, parser = cli.load_command("delete")
    with pytest.raises(UserError, match="id is empty"):
        command.run_command(parser.parse_args(["--project=Cardiology", "--corpus=demo", "--patient=", "--yes"]))
    assert not Job.objects.filter(state=State.QUEUED).exists()


def test_deletion_removes_file_name_from_jobs(project_with_corpus, tmp_path):
    (file := tmp_path / "mrn90417.txt").write_text("The PCA pump was stopped.")
    import_corpus(project_with_corpus.admin.actor, [file], "demo")
    run_queued_jobs()
    project_with_corpus.admin.post(
        "delete-text",
        document=Index(project_with_corpus.corpus.directory).read_document(project_with_corpus.corpus.documents).id,
        confirm="",
    )
    run_queued_jobs()
    assert "mrn90417" not in str(list(Job.objects.values()))
    assert "inventory.csv" in project_with_corpus.admin.get("imports").text


def test_run_retry_rejects_deleted_corpus(project_with_candidates):
    project_with_candidates.admin.post("delete-text", corpus=project_with_candidates.corpus.pk, confirm="")
    run_queued_jobs()
    assert (
        "has been deleted"
        in project_with_candidates.admin.post("try-run-again", project_with_candidates.run.number).text
    )


def test_delete_contexts_removes_their_unique_words_from_the_sense(project_with_corpus):
    sense = Sense.objects.first()
    Sense.objects.update(profile=["quixotrel", "pump"], suggested_name="Quixotrel pump")
    deleted_context, _ = (
        sense.contexts.create(text=text, row=0, start=0, end=1) for text in ("Quixotrel pump", "A pump")
    )
    delete_contexts(project_with_corpus.admin.actor, [deleted_context.pk])
    sense.refresh_from_db()
    assert (sense.profile, sense.suggested_name) == (["pump"], "")


def test_remove_orphaned_files_keeps_uploads_of_suspended_import(team, settings, tmp_path):
    suspended_job = import_corpus(team.admin.actor, [tmp_path / "notes.csv"])
    Job.objects.update(state=State.ASKING)
    orphaned_directories, upload_directory = (
        [settings.HOME / "jobs" / "lost", settings.HOME / "tmp" / "old"],
        settings.HOME / "jobs/new",
    )
    for directory in (*orphaned_directories, suspended_job.directory):
        directory.mkdir(parents=True)
        os.utime(directory, (0, 0))
    upload_directory.mkdir()
    remove_orphaned_files()
    assert set(settings.HOME.glob("*/*")) == {suspended_job.directory, upload_directory}


def test_document_deletion_includes_other_texts_with_its_id(project_with_corpus, tmp_path):
    def import_notes(*notes):
        lines = [json.dumps({"id": id, "text": f"Mr {name} has a PCA pump."}) for id, name in notes]
        (file := tmp_path / "notes.jsonl").write_text("\n".join(lines))
        import_corpus(project_with_corpus.admin.actor, [file], "notes")
        run_queued_jobs()

    import_notes(("n.1", "quixotrel"), ("n.1", "vandermolt"), ("n.10", "stays"), ("n.1~b", "remains"))
    import_notes(("n.1", "zorbeck"), ("n.1", "yarrowby"))
    Sense.objects.first().contexts.create(text="Mr vandermolt has a PCA", document="n.1", row=0, start=0, end=1)
    assert "go too: n.1~2, n.1~3" in project_with_corpus.admin.post("delete-text", document="n.1").text
    project_with_corpus.admin.post("delete-text", document="n.1", confirm="")
    run_queued_jobs()
    index = Index(project_with_corpus.project.corpora.get(name="notes").directory)
    assert set(index.read_column("id", range(index.document_count))) == {"", "n.10", "n.1~b"}
    assert not Sense.objects.first().contexts.filter(document="n.1").exists()


@pytest.mark.parametrize("is_killed", [False, True])
def test_import_removes_index_when_final_commit_keeps_failing(project_with_corpus, settings, tmp_path, is_killed):
    complete_job = JobContext.complete_job

    @contextmanager
    def fail_on_commit(context, completed_units=0):
        with complete_job(context, completed_units) as result:
            yield result
            if context.job.step == "corpus_import.commit":
                raise OperationalError

    (foreign_directory := settings.HOME / "corpora" / "of another database").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(JobContext, "complete_job", fail_on_commit)
        patch.setattr("curator.jobs.runner.close_old_connections", lambda: None)
        if is_killed:
            patch.setattr("curator.jobs.queue.remove_job_files", lambda job: None)
        job = import_corpus(project_with_corpus.admin.actor, [write_notes_file(tmp_path, "quixotrel")], "notes")
        run_queued_jobs()
    if is_killed:
        remove_orphaned_files()
    assert Job.objects.get(pk=job.pk).state == State.FAILED
    assert set(settings.HOME.glob("corpora/*")) == {project_with_corpus.corpus.directory, foreign_directory}

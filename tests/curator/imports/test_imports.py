import io
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from curator.imports.services import import_corpus, import_inventory
from curator.models import Job, State
from curator.projects.job_handlers import DEMO_DIRECTORY
from curator.releases.exports import export_inventory
from inventory.actor import Actor
from inventory.models import Sense
from sensewright.formats.inventory import read_inventory
from tests.support.projects import list_term_cards, run_queued_jobs

ARFF = """@RELATION C0000001_C0000002

@ATTRIBUTE PMID integer
@ATTRIBUTE citation string
@ATTRIBUTE class {M1, M2}

@DATA
""" + "".join(
    f'{n},"Ward {n}: morphine by patient-controlled analgesia (<e>PCA</e>) pump.",M1\n'
    f'{n + 100},"Study {n}: variance in principal component analysis (<e>PCA</e>) scores.",M2\n'
    for n in range(1, 9)
)


def list_stored_files(settings):
    return [path for path in settings.HOME.rglob("*") if path.is_file()]


def test_inventory_import_profiles_unnamed_senses_and_suggests_names(team, tmp_path):
    (tmp_path / "PCA_pmids_tagged.arff").write_text(ARFF)
    for _ in range(2):
        import_inventory(team.admin.actor, [tmp_path / "PCA_pmids_tagged.arff"])
        run_queued_jobs()
    sense = Sense.objects.get(concept="C0000001")
    assert (sense.name, sense.suggested_name, sense.contexts.count()) == ("", "patient-controlled analgesia", 8)
    assert "morphine" in sense.profile
    assert "morphine by" in team.annotator.get("sense", sense.pk).text
    team.annotator.post("name-sense", sense.pk, name="pain pump")
    assert Sense.objects.get(pk=sense.pk).name == "pain pump"


@pytest.mark.parametrize("content", [b"", b"\x1f\x8b\x08\x00 cut short", b"\x00\x01\x02" * 50])
def test_corpus_import_names_invalid_file_and_stores_nothing(team, settings, content):
    upload = io.BytesIO(content)
    upload.name = "notes.jsonl.gz"
    team.admin.post("upload-corpus", files=upload)
    run_queued_jobs()
    job = Job.objects.get()
    assert job.state == State.FAILED
    assert job.error.startswith("notes.jsonl")
    assert not team.project.corpora.exists()
    assert not list_stored_files(settings)


def test_cancelled_corpus_import_stores_nothing(team, settings):
    job = import_corpus(team.admin.actor, [DEMO_DIRECTORY / "corpus.jsonl"])
    run_queued_jobs(max_jobs=2)
    assert list_stored_files(settings)
    team.admin.post("cancel-job", job.pk)
    run_queued_jobs()
    assert not team.project.corpora.exists()
    assert not list_stored_files(settings)


def test_corpus_import_appends_only_new_documents_and_keeps_cards(project_with_candidates, tmp_path):
    initial_count = project_with_candidates.corpus.documents
    (tmp_path / "more.jsonl").write_text('{"id": "new", "text": "One more PCA."}\n')
    import_corpus(
        project_with_candidates.admin.actor, [DEMO_DIRECTORY / "corpus.jsonl", tmp_path / "more.jsonl"], "demo"
    )
    run_queued_jobs()
    assert project_with_candidates.project.corpora.get().documents == initial_count + 1
    assert "<mark>PCA</mark>" in project_with_candidates.annotator.get("review").text


def test_corpus_import_rejects_insufficient_disk_space(team, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda directory: SimpleNamespace(free=1000))
    import_corpus(team.admin.actor, [DEMO_DIRECTORY / "corpus.jsonl"])
    run_queued_jobs()
    assert "GB free" in Job.objects.get().error


def test_server_path_must_be_inside_import_root(team, settings, tmp_path):
    root = tmp_path / "allowed"
    for directory in ("notes", "linked"):
        (root / directory).mkdir(parents=True)
    (root / "notes" / "one.txt").write_text("A note.")
    (tmp_path / "secret.txt").write_text("Not for import.")
    (root / "linked" / "link.txt").symlink_to(tmp_path / "secret.txt")
    assert "Importing from the server is off" in team.admin.post("upload-corpus", server_path="notes").text
    settings.IMPORT_ROOT = str(root)
    for outside_path in ("../secret.txt", str(tmp_path / "secret.txt"), "linked"):
        team.admin.post("upload-corpus", server_path=outside_path)
    assert not Job.objects.exists()
    team.admin.post("upload-corpus", server_path="notes")
    run_queued_jobs()
    assert team.project.corpora.get().documents == 1
    assert (root / "notes" / "one.txt").exists()


def test_json_export_round_trips_through_import(project_with_candidates, tmp_path):
    def export_terms(actor, name):
        with (tmp_path / name).open("wb") as file:
            export_inventory(actor, "json", file, with_contexts=True)
        return read_inventory([tmp_path / name]).terms

    project_with_candidates.annotator.submit_verdict(list_term_cards("PCA")[0], "new", name="=pain pump")
    exported_terms = export_terms(project_with_candidates.admin.actor, "first.json")
    assert [sense.decided_by for entry in exported_terms for sense in entry.senses if sense.contexts] == ["annotator"]
    other_actor = Actor.for_operator(project_with_candidates.other_project)
    import_inventory(other_actor, [tmp_path / "first.json"])
    run_queued_jobs()
    assert [sense.name for entry in exported_terms for sense in entry.senses if sense.is_new] == ["=pain pump"]
    # A sense is new only in the project whose review added it.
    expected_terms = tuple(
        replace(entry, senses=tuple(replace(sense, is_new=False) for sense in entry.senses)) for entry in exported_terms
    )
    assert export_terms(other_actor, "second.json") == expected_terms

import json

import pytest

from curator.deletion.services import find_deletion_targets, start_deletion
from curator.imports.services import import_corpus, import_inventory
from curator.models import Job, State
from curator.projects.job_handlers import DEMO_DIRECTORY
from curator.releases.services import make_release, start_release
from curator.runs.services import start_run
from induction.index import Index
from induction.settings import RunSettings
from inventory.models import Candidate, Disambiguator
from sensewright.formats.options import ReadOptions
from tests.curator.imports.test_pubmed_updates import export_release
from tests.support.projects import list_term_cards, run_queued_jobs

NOTES = [{"id": f"n{n}", "text": f"Note {n} on a PCA pump.", "patient_id": f"p{n // 2}"} for n in range(4)]


@pytest.fixture
def import_rows(team, tmp_path):
    def run_import(rows, file_name="notes.jsonl", **options):
        (file := tmp_path / file_name).write_text("\n".join(map(json.dumps, rows)))
        job = import_corpus(team.admin.actor, [file], "notes", ReadOptions(**options))
        run_queued_jobs()
        return Job.objects.get(pk=job.pk)

    return run_import


def read_documents(team):
    index = Index(team.project.corpora.get(name="notes").directory)
    return [
        (document.id, document.patient) for document in index.read_documents(range(index.document_count)) if document.id
    ]


def test_renamed_file_with_a_new_first_row_adds_only_that_row(team, import_rows):
    rows = [{"text": note["text"]} for note in NOTES]
    import_rows(rows[1:])
    assert "gained 0" in import_rows(rows[1:], "renamed.jsonl").result["summary"]
    assert "gained 1 and now holds 4" in import_rows(rows).result["summary"]
    assert "Completed 4 stored documents" in import_rows(NOTES).result["summary"]
    assert sorted(read_documents(team)) == [(note["id"], note["patient_id"]) for note in NOTES]
    assert "Completed" not in import_rows(NOTES).result["summary"]


def test_duplicate_row_fills_in_missing_fields(team, import_rows):
    job = import_rows([{"text": NOTES[0]["text"]}, NOTES[1] | {"patient_id": ""}, *NOTES])
    assert read_documents(team) == [(note["id"], note["patient_id"]) for note in NOTES]
    assert "Repeated records, left out: 2." in job.result["notes"]


@pytest.mark.django_db(transaction=True)
def test_deleted_documents_are_imported_only_on_request(team, import_rows):
    import_rows(NOTES)
    start_deletion(team.admin.actor, find_deletion_targets(team.admin.actor, None, patient="p0"))
    run_queued_jobs()
    job = import_rows(NOTES)
    assert "contain 2 documents deleted" in job.result["question"]["cause"]
    job = import_rows(NOTES, deleted_documents="skip")
    assert "Documents that were deleted earlier, left out: 2." in job.result["notes"]
    assert len(read_documents(team)) == 2
    assert "gained 2" in import_rows(NOTES, deleted_documents="import").result["summary"]
    assert import_rows(NOTES).state == State.DONE


def test_filling_in_patients_removes_their_words_and_keeps_the_release(team, import_rows):
    actor = team.admin.actor
    texts = [json.loads(line)["text"] for line in (DEMO_DIRECTORY / "corpus.jsonl").read_text().splitlines()]
    import_inventory(actor, [DEMO_DIRECTORY / "inventory.csv"])
    import_rows([{"text": text} for text in texts])
    rule = team.project.terms.get(name="PCA").rule
    start_run(actor, team.project.corpora.get(), [rule], RunSettings())
    run_queued_jobs()
    card = list_term_cards("PCA")[0]
    team.annotator.submit_verdict(card, "new", name="zebra")
    start_release(actor)
    run_queued_jobs()
    initial_export, word = export_release(actor, "1"), card.profile[0]
    assert Disambiguator.objects.exists()

    patients = ["one" if word.lower() in text.lower() else f"p{n}" for n, text in enumerate(texts)]
    import_rows([{"id": f"n{n}", "text": text, "patient_id": patients[n]} for n, text in enumerate(texts)])
    remaining_words = {
        profile_word for profile in Candidate.objects.values_list("profile", flat=True) for profile_word in profile
    }
    assert remaining_words
    assert word not in remaining_words
    assert not Disambiguator.objects.exists()
    assert export_release(actor, "1") == initial_export
    make_release(actor)
    assert b'"document": "n' in export_release(actor, "2")[0]
    assert b"notes:" not in export_release(actor, "2")[0]

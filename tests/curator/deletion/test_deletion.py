"""After a deletion no file, table or export holds a marker, and the project still works."""

import io
import json
import zipfile
from dataclasses import replace
from itertools import product

import pytest
from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.contrib.messages.storage.session import SessionStorage
from django.db import connection
from django.test import RequestFactory

from curator import cli
from curator.contexts.concordance import Concordance
from curator.contexts.deleted_documents import (
    DeletedDocumentFilter,
    compute_portable_digests,
    record_deleted_documents,
    store_digests,
)
from curator.contexts.documents import open_document
from curator.deletion.job_handlers import apply_deletion
from curator.deletion.services import DeletionTarget, find_deletion_targets, start_deletion
from curator.imports.corpus_names import choose_default_name
from curator.imports.services import import_corpus, import_inventory
from curator.models import Job, State
from curator.projects.job_handlers import DEMO_DIRECTORY
from curator.releases.exports import export_inventory
from curator.releases.services import load_release_inventory, make_release, start_training
from curator.runs.services import start_run
from induction.index import Index
from induction.settings import RunSettings
from inventory.actor import Actor
from inventory.models import Disambiguator, Membership, Role
from inventory.queries.runs import compute_run_totals
from sensewright.formats.export import EXPORT_FORMATS
from sensewright.formats.options import DEFAULT_READ_OPTIONS
from sensewright.records import Document
from tests.support.marker_search import contains_marker, find_markers_in_files, find_markers_in_tables
from tests.support.projects import list_term_cards, run_queued_jobs
from tests.support.routes import fetch_project_pages

SURNAME, PATIENT, NOTE_ID, FILE_NAME = MARKERS = "quixotrel", "mrnzebulon", "notexanthe", "filewyvern"
TEXT = f"Mr {SURNAME} started patient-controlled analgesia (PCA) with morphine for postoperative pain."


def write_source(directory, kind):
    """Return a path to import, and the id that its note gets."""
    path = directory / f"{FILE_NAME}.{kind}"
    if kind == "csv":
        path.write_text(f"note_id,patient_id,text\n{NOTE_ID},{PATIENT},{TEXT}\n")
    elif kind == "jsonl":
        path.write_text(json.dumps({"id": NOTE_ID, "patient": PATIENT, "text": TEXT}))
    elif kind == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(f"{NOTE_ID}.txt", TEXT)
            archive.writestr(f"{PATIENT}.pdf", b"%PDF-1.4\0")
    else:
        (path := directory / FILE_NAME).mkdir()
        (path / f"{NOTE_ID}.txt").write_text(TEXT)
        (path / f"{PATIENT}.pdf").write_bytes(b"%PDF-1.4\0")
    return path


def run_deletion(team, corpus=None, **ids):
    job = start_deletion(team.admin.actor, find_deletion_targets(team.admin.actor, corpus, **ids))
    run_queued_jobs()
    job.refresh_from_db()
    return job


def run_pca(team, corpus):
    rule = team.project.terms.get(name="PCA").rule
    job = start_run(team.admin.actor, corpus, [rule], RunSettings())
    run_queued_jobs()
    job.refresh_from_db()
    assert job.state == State.DONE, job.error
    return list_term_cards("PCA")


def export_all(actor, release):
    for name, export in EXPORT_FORMATS.items():
        if export.contexts != "always":
            file = io.BytesIO()
            export_inventory(actor, name, file, with_contexts=export.contexts != "never", release=release)
            yield file.getvalue()


def find_markers(settings):
    tables = connection.introspection.table_names()
    in_tables = find_markers_in_tables(connection.cursor(), tables, *MARKERS)
    return in_tables + find_markers_in_files(settings.HOME, *MARKERS)


def list_deletions(team):
    return list(team.project.activities.filter(action="deleted").values_list("subject", flat=True))


@pytest.mark.parametrize(
    ("kind", "scope"),
    [
        *product(["csv", "jsonl"], ["patient"]),  # text files have no patient id
        *product(["csv", "jsonl", "zip", "directory"], ["document", "corpus"]),
    ],
)
def test_no_marker_survives_any_kind_of_import_and_deletion(team, settings, tmp_path, kind, scope):
    actor, source = team.admin.actor, write_source(tmp_path, kind)
    # Version 1 gave the corpus this name by default.
    import_corpus(actor, [source], FILE_NAME)
    (invalid_path := tmp_path / f"{SURNAME}.jsonl").write_bytes(b"\0\1")
    import_corpus(actor, [invalid_path], SURNAME)
    run_queued_jobs()
    corpus = team.project.corpora.get()
    note = open_document(actor, corpus, 0)
    ids = {"patient": {"patient": PATIENT}, "document": {"document": note.id}, "corpus": {}}[scope]
    for name in ("tmp/a.upload", "jobs/lost/uploads/a", "backups/before-upgrade-1.tar"):
        (settings.HOME / name).parent.mkdir(parents=True, exist_ok=True)
        (settings.HOME / name).write_text(TEXT)
    request = RequestFactory().get("/")
    request.session = team.admin.client.session
    SessionStorage(request)._store([Message(messages.ERROR, f"{FILE_NAME} is damaged.")], None)
    request.session.save()
    assert {"curator_job.title", "django_session.session_data", "tmp/a.upload"} <= {*find_markers(settings)}

    assert run_deletion(team, corpus, **ids).state == State.DONE
    assert find_markers(settings) == []
    assert len(list_deletions(team)) == 1
    assert "Corpus import" in team.admin.get("imports").text
    assert DeletedDocumentFilter(team.project).find_deleted([Document("other", TEXT)]) == [True]


@pytest.mark.parametrize("ids", [{"patient": PATIENT}, {}], ids=["patient", "corpus"])
def test_pages_runs_releases_and_models_work_after_a_deletion(project_with_corpus, settings, tmp_path, ids):
    actor = project_with_corpus.admin.actor
    for path in (write_source(tmp_path, "csv"), DEMO_DIRECTORY / "corpus.jsonl"):
        import_corpus(actor, [path], FILE_NAME)
        run_queued_jobs()
    corpus = project_with_corpus.project.corpora.get(name=FILE_NAME)
    cards = run_pca(project_with_corpus, corpus)
    for card in cards:
        project_with_corpus.admin.submit_verdict(card, "new", name=f"sense {card.position}")
    release = make_release(actor)
    start_training(actor, release)
    run_queued_jobs()
    with (tmp_path / f"{FILE_NAME}.json").open("wb") as file:
        export_inventory(actor, "json", file, with_contexts=True, release=release)
    assert any(contains_marker(content, SURNAME) for content in export_all(actor, release))
    import_inventory(actor, [tmp_path / f"{FILE_NAME}.json"])
    run_queued_jobs()
    deleted_page = f"/p/{project_with_corpus.project.pk}/review/{cards[0].term_run_id}/occurrences/0/"
    working_pages = fetch_project_pages(project_with_corpus.admin, cards[0]).keys()

    assert run_deletion(project_with_corpus, corpus, **ids).state == State.DONE
    assert find_markers(settings) == []
    pages = fetch_project_pages(project_with_corpus.admin, cards[0])
    assert working_pages - pages.keys() == {deleted_page}
    assert not any(contains_marker(page.content, *MARKERS) for page in pages.values())
    release.refresh_from_db()
    project_with_corpus.admin.submit_verdict(
        run_pca(project_with_corpus, project_with_corpus.corpus)[0], "new", name="later sense"
    )
    later_release = make_release(actor)
    for exported_release in (release, later_release, None):
        assert not any(contains_marker(content, *MARKERS) for content in export_all(actor, exported_release))
    start_training(actor, later_release)
    run_queued_jobs()
    assert Disambiguator.objects.get().file.exists()
    assert find_markers(settings) == []


def test_deletion_excludes_emptied_card_from_queue_and_counts(project_with_candidates):
    judged_card, *_, emptied_card = cards = list_term_cards("PCA")
    project_with_candidates.admin.submit_verdict(judged_card, "unclear")
    term_run = emptied_card.term_run
    assignments = Concordance(term_run).assignments
    numbers = sorted(set(assignments.document[assignments.candidate == emptied_card.position].tolist()))
    expected_count = sum(number not in numbers for number in assignments.document.tolist())
    for _ in range(2):
        apply_deletion(project_with_candidates.admin.actor, [DeletionTarget(project_with_candidates.corpus, numbers)])
    assert list_deletions(project_with_candidates) == [f"{len(numbers)} of the documents in “demo”"]
    term_run.refresh_from_db()
    assert term_run.occurrences == expected_count == sum(card.size for card in term_run.candidates.all())
    assert (term_run.cards, term_run.resolved_card_count) == (len(cards) - 1, 1)
    assert project_with_candidates.admin.submit_verdict(emptied_card, "new", name="nothing").status_code == 409
    assert f'data-card="{emptied_card.pk}"' not in project_with_candidates.admin.get("review-term", term_run.pk).text

    run_deletion(project_with_candidates, project_with_candidates.corpus)
    actor = project_with_candidates.admin.actor
    assert compute_run_totals(actor, [project_with_candidates.run])[project_with_candidates.run.pk]["settled"] == 1
    assert "1 of 1 judged" in project_with_candidates.admin.get("runs").text
    assert "Deletions removed all the contexts of" in load_release_inventory(actor, make_release(actor)).statement


def test_activity_records_a_deletion_once_and_only_when_it_has_succeeded(project_with_corpus, monkeypatch):
    def raise_os_error(*_):
        raise OSError

    for step in ("remove_documents", "remove_deleted_words"):
        with monkeypatch.context() as patch:
            patch.setattr(f"curator.deletion.job_handlers.{step}", raise_os_error)
            assert run_deletion(project_with_corpus, document="demo-160").state == State.FAILED
        assert list_deletions(project_with_corpus) == []
    run_deletion(project_with_corpus, document="demo-160")
    assert list_deletions(project_with_corpus) == ["1 of the documents in “demo”"]


def test_deletion_keeps_other_document_ids_and_neutral_corpus_name(team):
    import_corpus(team.admin.actor, [DEMO_DIRECTORY / "corpus.jsonl"], "Cardiology 2020")
    run_queued_jobs()
    corpus = team.project.corpora.get()
    deleted_document, remaining_document = (open_document(team.admin.actor, corpus, number) for number in (0, 1))
    run_deletion(team, document=deleted_document.id)
    assert [entry.subject for entry in team.project.activities.filter(action="opened").order_by("pk")] == [
        "a deleted document of “Cardiology 2020”",
        f"document {remaining_document.id} of “Cardiology 2020”",
    ]


def test_deletion_removes_quoting_context_without_document_id(project_with_corpus, tmp_path):
    import_corpus(project_with_corpus.admin.actor, [write_source(tmp_path, "csv")], "demo")
    run_queued_jobs()
    contexts = project_with_corpus.project.terms.get(name="PCA").senses.first().contexts
    for text in (TEXT[1:70], TEXT.replace("morphine", "fentanyl").replace(SURNAME, "X")):
        contexts.create(text=text, row=0, start=0, end=1)
    run_deletion(project_with_corpus, patient=PATIENT)
    assert "fentanyl" in contexts.get().text


def test_other_projects_with_the_patient_are_named_only_to_their_admins(team, tmp_path, capsys):
    for project in (team.project, team.other_project):
        import_corpus(Actor.for_operator(project), [write_source(tmp_path, "csv")])
    run_queued_jobs()
    command, parser = cli.load_command("delete")
    command.run_command(parser.parse_args(["--project=Cardiology", f"--patient={PATIENT}"]))
    assert "of the project Elsewhere" in capsys.readouterr().out
    for role in (Role.VIEWER, Role.ADMIN):
        Membership.objects.update_or_create(project=team.other_project, user=team.admin.user, defaults={"role": role})
        page = team.admin.post("delete-text", patient=PATIENT).text
        assert ("in the project “Elsewhere”" in page) == (role == Role.ADMIN)
        preview = team.admin.call_api("POST", "/deletions/preview", {"patient": PATIENT}).json()
        assert preview["other_projects"] == ["Elsewhere"] * (role == Role.ADMIN)


def test_deletion_queued_by_version_1_is_not_logged_twice(project_with_corpus):
    params = {"parts": [[project_with_corpus.corpus.pk, [0]]], "what": "1 of the documents in “demo”"}
    Job.objects.create(project=project_with_corpus.project, step="deletion.erase", params=params)
    run_queued_jobs()
    assert not Index(project_with_corpus.corpus.directory).read_document(0).text
    assert list_deletions(project_with_corpus) == []


@pytest.mark.parametrize(
    ("stem", "patients", "expected"),
    [
        ("cardiology", ["A100", "A200"], "cardiology"),
        ("extract_20240101", ["A100", "A200"], "extract_20240101"),
        ("notes", ["A100"], "notes"),
        ("Smith", ["A100", "A100"], "patient notes"),
        ("Smith_a100", ["A100", "A200"], "patient notes"),
        ("Smith_4471902", [""], "patient notes"),
    ],
)
def test_choose_default_name_avoids_patient_identifiers(tmp_path, stem, patients, expected):
    rows = (f"{patient},Note {number} on a PCA pump.\n" for number, patient in enumerate(patients))
    (path := tmp_path / f"{stem}.csv").write_text("patient_id,text\n" + "".join(rows))
    assert choose_default_name(path, DEFAULT_READ_OPTIONS) == expected


def test_choose_default_name_considers_unconfirmed_patient_column(tmp_path):
    (path := tmp_path / "Quill_Ann.csv").write_text("patient_name,text\nAnn Quill,A PCA pump.\n")
    assert choose_default_name(path, DEFAULT_READ_OPTIONS) == "patient notes"


def test_digests_match_the_same_note_under_any_id_but_not_another_patients(team):
    note = Document(NOTE_ID, TEXT, PATIENT)
    incoming = [
        replace(note, id="renamed:1", text=TEXT.replace(" ", "\n")),
        replace(note, patient=""),
        replace(note, patient="another"),
        replace(note, text="Another note."),
    ]
    record_deleted_documents(team.project, [note])
    assert DeletedDocumentFilter(team.project).find_deleted(incoming) == [True, True, False, False]
    assert not any(DeletedDocumentFilter(team.other_project).find_deleted(incoming))
    store_digests(team.other_project, *compute_portable_digests([note]))
    assert DeletedDocumentFilter(team.other_project).find_deleted(incoming) == [True, True, True, False]

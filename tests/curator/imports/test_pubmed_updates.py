import errno
import io
import json

import numpy as np
import pytest

from curator.contexts.concordance import Concordance
from curator.contexts.sense_occurrences import resolve_term
from curator.deletion.services import find_deletion_targets, start_deletion
from curator.jobs import queue
from curator.labelling import labellings
from curator.labelling.training_data import load_training_data
from curator.models import Job, State
from curator.projects.job_handlers import DEMO_DIRECTORY
from curator.releases.exports import export_inventory
from curator.releases.services import make_release, start_release
from curator.review.sampling import start_spot_check
from curator.runs.services import start_run
from induction.index import Index
from induction.settings import RunSettings
from inventory.actions.checks import answer_check
from inventory.models import Labelling
from inventory.queries.releases import get_release_by_number
from tests.curator.imports.test_questions import upload_file
from tests.sensewright.formats.samples import build_citation, build_pubmed_xml
from tests.support.projects import list_accepted_sense_names, list_term_cards, run_queued_jobs

BASE_RECORDS = [build_citation(pmid, "Old.") for pmid in "123"]


def build_deletion(*pmids, version=1):
    pmid_elements = "".join(f'<PMID Version="{version}">{pmid}</PMID>' for pmid in pmids)
    return f"<DeleteCitation>{pmid_elements}</DeleteCitation>"


UPDATE_RECORDS = [build_citation("1", "Revised."), build_citation("4", "New."), build_deletion(2, 99)]
EXPECTED_ABSTRACTS = {"3": "Old.", "1": "Revised.", "4": "New."}


def import_records(team, *records, file="any.xml"):
    return upload_file(team, "corpus", file, build_pubmed_xml(*records), name="medline")


def open_index(team):
    return Index(team.project.corpora.get(name="medline").directory)


def read_abstracts(team):
    index = open_index(team)
    documents = [document for document in index.read_documents(range(index.document_count)) if document.id]
    abstracts = {document.id: document.text.removeprefix("Title. ") for document in documents}
    assert len(abstracts) == len(documents) == team.project.corpora.get(name="medline").documents
    return abstracts


@pytest.mark.parametrize("names", [("base.xml", "new.xml"), ("pubmed25n0001.xml", "pubmed25n1275.xml")])
def test_update_replaces_and_deletes_records_idempotently(team, names):
    import_records(team, *BASE_RECORDS, file=names[0])
    result = import_records(team, *UPDATE_RECORDS, file=names[1]).result
    assert read_abstracts(team) == EXPECTED_ABSTRACTS
    assert "gained 1 and now holds 3" in result["summary"]
    assert result["notes"][:2] == [
        "Records in the corpus replaced by a later version: 1.",
        "Records in the corpus deleted by an update file: 1.",
    ]
    initial_manifest = open_index(team).manifest
    assert import_records(team, *UPDATE_RECORDS, file=names[1]).result["notes"] == []
    assert (
        import_records(team, *BASE_RECORDS, file=names[0]).result["notes"][0].endswith("later version or deletion: 2.")
    )
    assert open_index(team).manifest == initial_manifest


def test_numbered_files_are_order_independent(team):
    import_records(team, *UPDATE_RECORDS, file="pubmed25n1275.xml")
    import_records(team, *BASE_RECORDS, file="pubmed25n0001.xml")
    assert read_abstracts(team) == EXPECTED_ABSTRACTS
    import_records(team, build_citation("1", "Old."), build_citation("2", "Back."), file="pubmed25n1300.xml")
    import_records(team, *UPDATE_RECORDS, file="pubmed25n1275.xml")
    assert read_abstracts(team) == EXPECTED_ABSTRACTS | {"1": "Old.", "2": "Back."}


def test_revision_date_orders_unnumbered_files(team):
    revised = "</PMID><DateRevised><Year>2024</Year><Month>02</Month><Day>10</Day></DateRevised>"
    import_records(team, build_citation("1", "February.").replace("</PMID>", revised))
    for day, expected_abstract in (("20240131", "February."), ("20240301", "20240301")):
        upload_file(team, "corpus", "a.nbib", f"PMID- 1\nLR  - {day}\nTI  - Title.\nAB  - {day}\n", name="medline")
        assert read_abstracts(team) == {"1": expected_abstract}


def test_delete_citation_applies_only_to_its_version(team):
    assert "no document with text" in import_records(team, build_deletion(1)).error
    import_records(team, build_citation("1", "Second.", version=2), build_citation("2", "Second.", version=2))
    import_records(team, build_citation("2", "First."), build_deletion(1))
    assert read_abstracts(team) == {"1": "Second.", "2": "Second."}
    import_records(team, build_deletion(1, version=2))
    assert read_abstracts(team) == {"2": "Second."}


def test_update_keeps_notes_whose_ids_equal_pmids(team):
    upload_file(team, "corpus", "notes.csv", "id,text\n1,A note.\n2,Another.\n", name="medline")
    import_records(team, *BASE_RECORDS)
    import_records(team, *UPDATE_RECORDS)
    upload_file(team, "corpus", "notes.csv", "id,text\n3,A third.\n", name="medline")
    notes = {"1": "A note.", "2": "Another.", "3~2": "A third."}
    assert read_abstracts(team) == notes | {"1~2": "Revised.", "3": "Old.", "4": "New."}


def test_update_with_same_text_keeps_document_number(team):
    import_records(team, *BASE_RECORDS)
    import_records(team, BASE_RECORDS[0].replace("2020", "2021"))
    assert (open_index(team).document_count, open_index(team).read_document(0).date) == (3, "2021-03")


def test_failed_update_changes_nothing(team, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "")

    import_records(team, *BASE_RECORDS)
    shards = set(open_index(team).directory.glob("shards/*"))
    monkeypatch.setattr("induction.index.catalogue.write_manifest", raise_disk_full)
    assert import_records(team, *UPDATE_RECORDS).state == State.FAILED
    assert read_abstracts(team) == dict.fromkeys("123", "Old.")
    assert set(open_index(team).directory.glob("shards/*.text")) <= shards


def test_update_applies_once_after_worker_crash(team):
    def exit_worker(*_):
        raise SystemExit

    import_records(team, *BASE_RECORDS)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("curator.imports.job_handlers.corpus.record_corpus", exit_worker)
        import_records(team, *UPDATE_RECORDS)
    queue.requeue_jobs(Job.objects.all(), crashed=True)
    run_queued_jobs()
    assert read_abstracts(team) == EXPECTED_ABSTRACTS


def export_release(actor, number):
    file = io.BytesIO()
    notes = export_inventory(actor, "json", file, with_contexts=True, release=get_release_by_number(actor, number))
    return file.getvalue(), notes


def read_training_texts(actor, number):
    inventory, corpora = load_training_data(actor, get_release_by_number(actor, number))
    return inventory, [(document.id, document.text) for documents in corpora.values() for document in documents]


@pytest.mark.django_db(transaction=True)
def test_update_keeps_releases_and_unchanged_contexts_until_an_explicit_deletion(project_with_corpus):
    actor, lines = project_with_corpus.admin.actor, (DEMO_DIRECTORY / "corpus.jsonl").read_text().splitlines()
    texts = [json.loads(line)["text"].replace("&", "and").replace("<", " ") for line in lines]
    import_records(project_with_corpus, *(build_citation(pmid, text) for pmid, text in enumerate(texts)))
    corpus, rule = (
        project_with_corpus.project.corpora.get(name="medline"),
        project_with_corpus.project.terms.get(name="PCA").rule,
    )
    start_run(actor, corpus, [rule], RunSettings())
    run_queued_jobs()
    card = list_term_cards("PCA")[0]
    project_with_corpus.annotator.submit_verdict(card, "new", name="zebra")
    start_release(actor)
    run_queued_jobs()
    labellings.start_labelling(actor, corpus)
    run_queued_jobs()
    initial_concordance = Concordance(card.term_run)
    pmid = int(initial_concordance.assignments.document[initial_concordance.select_typical(card, 1)[0]])

    check = start_spot_check(actor, card, 0).checks.exclude(document=pmid).first()
    answer_check(actor, check, "right", None)
    assignments = initial_concordance.assignments
    checked_index = np.flatnonzero((assignments.document == check.document) & (assignments.start == check.start))[0]
    first_release, training_texts = export_release(actor, "1"), read_training_texts(actor, "1")

    for suffix in ("First erratum.", "Second erratum."):
        import_records(
            project_with_corpus, *(build_citation(number, f"{text} {suffix}") for number, text in enumerate(texts))
        )
    appended_concordance = Concordance(card.term_run)
    assert appended_concordance.select_members(card).tolist() == initial_concordance.select_members(card).tolist()
    current_texts = appended_concordance.index.read_texts(appended_concordance.assignments.document)
    assert all(text.endswith("Second erratum.") for text in current_texts)
    assert list(resolve_term(actor, card.term_run.term).checked_senses) == [
        appended_concordance.build_reference(checked_index)
    ]
    make_release(actor)
    second_release = export_release(actor, "2")
    assert b"Second erratum" in second_release[0]
    assert "First erratum" not in str(read_training_texts(actor, "2"))

    import_records(project_with_corpus, build_citation(pmid, f"Corrected. {texts[pmid]}"))
    revised_concordance = Concordance(card.term_run)
    assert {line.hit for line in revised_concordance.read_lines(revised_concordance.select_members(card))} == {"PCA"}
    assert len(revised_concordance.select_members(card)) < len(initial_concordance.select_members(card))
    assert list_accepted_sense_names() == ["zebra"]
    assert "Contexts that are gone" not in project_with_corpus.admin.get("release", 1).text
    rows = b"".join(labellings.export_labelling(actor, Labelling.objects.get())).decode().splitlines()
    column = rows[0].split("\t").index("doc")
    assert {row.split("\t")[column] for row in rows}.isdisjoint({"", str(pmid)})
    start_run(actor, corpus, [rule], RunSettings())
    run_queued_jobs()
    assert list_term_cards("PCA")[0].term_run.occurrences == card.term_run.occurrences

    import_records(project_with_corpus, build_deletion(pmid))
    project_with_corpus.annotator.submit_verdict(card, "unclear")
    assert str(pmid) not in read_abstracts(project_with_corpus)
    assert (export_release(actor, "1"), export_release(actor, "2")) == (first_release, second_release)
    assert read_training_texts(actor, "1") == training_texts

    start_deletion(actor, find_deletion_targets(actor, corpus, document=str(pmid)))
    run_queued_jobs()
    assert "Contexts that are gone" in project_with_corpus.admin.get("release", 1).text
    files = [path for path in corpus.directory.rglob("*") if path.is_file()]
    assert not any(texts[pmid].encode() in path.read_bytes() for path in files)

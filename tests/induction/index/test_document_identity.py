import random
from contextlib import closing
from dataclasses import replace

import pytest

from induction.index import DocumentMatcher, Index, build_index
from induction.storage.array_file import read_arrays, write_arrays
from sensewright.records import Document
from tests.support.index_import import import_documents


def read_all_documents(index):
    return index.read_documents(range(index.document_count))


def create_document_without_id(id, text, **fields):
    return Document(id, text, has_generated_id=True, **fields)


def apply_reference_model(stored, document):
    """Quadratic model of the identity rule. `stored` has a dict for each document, with its id as read."""
    explicit_id = "" if document.has_generated_id else document.id
    matches = [
        entry
        for entry in stored
        if entry["text"] == document.text
        and (entry["id"] == explicit_id or "" in (entry["id"], explicit_id))
        and (entry["patient"] == document.patient or "" in (entry["patient"], document.patient))
    ]
    if not matches:
        stored.append({"id": explicit_id, "text": document.text, "patient": document.patient})
        return
    best_match = min(
        matches, key=lambda entry: (bool(explicit_id) and not entry["id"], entry["patient"] != document.patient)
    )
    best_match["id"], best_match["patient"] = (
        best_match["id"] or explicit_id,
        best_match["patient"] or document.patient,
    )


@pytest.mark.parametrize("seed", range(8))
def test_imports_match_the_reference_model_and_are_idempotent(tmp_path, seed):
    rng = random.Random(seed)
    expected = []
    build_index([], tmp_path)
    for import_number in range(3):
        documents = []
        for row in range(25):
            text_number, patient = rng.randrange(12), rng.choice(["", "", "p1", "p2"])
            # One own id for each text, since the rule does not say which of several a row without one means.
            document = Document(f"n{text_number % 3}", f"text {text_number}", patient)
            if rng.random() < 0.5:
                document = replace(document, id=f"file{import_number}:{row}", has_generated_id=True)
            documents.append(document)
            apply_reference_model(expected, document)
        actual = read_all_documents(import_documents(documents, tmp_path))
        assert [(entry.text, entry.patient) for entry in actual] == [
            (record["text"], record["patient"]) for record in expected
        ]
        assert len({entry.id for entry in actual}) == len(actual)
        manifest = Index(tmp_path).manifest
        assert import_documents(documents, tmp_path).manifest == manifest


def test_reimport_fills_missing_fields_and_keeps_existing_ones(tmp_path):
    build_index([Document("a", "one", date="2020"), Document("b", "two")], tmp_path)
    documents = [Document("a", "one", "p1", "2021", "ECG"), Document("a", "one", "p2"), Document("a", "new")]
    assert read_all_documents(import_documents(documents, tmp_path)) == [
        Document("a", "one", "p1", "2020", "ECG"),
        Document("b", "two"),
        Document("a~2", "one", "p2"),
        Document("a~3", "new"),
    ]


def test_date_without_a_patient_is_not_given_to_one_of_several_patients(tmp_path):
    stored = [Document("a", "normal", "p1"), Document("b", "normal", "p2")]
    build_index(stored, tmp_path)
    assert (
        read_all_documents(import_documents([create_document_without_id("f:1", "normal", date="2020")], tmp_path))
        == stored
    )


def test_explicit_ids_with_the_generated_form_stay_distinct(tmp_path):
    documents = [Document("note:1", "normal"), Document("note:2", "normal", "p1")]
    build_index(documents[:1], tmp_path)
    for _ in range(2):
        assert read_all_documents(import_documents(documents[1:], tmp_path)) == documents


def test_copies_in_a_version_1_index_all_get_their_patient(tmp_path):
    stored = [Document("a", "one"), Document("a~2", "one", "p1"), Document("f:1", "two"), Document("g:1", "two")]
    build_index(stored, tmp_path)
    for path in tmp_path.glob("shards/*.text"):
        arrays = read_arrays(path, long_lived=True)
        write_arrays(path, {name: array for name, array in arrays.items() if not name.startswith("retained")})
    assert read_all_documents(Index(tmp_path)) == stored
    index = import_documents(
        [Document("a", "one", "p1"), create_document_without_id("h:7", "two", patient="p2")], tmp_path
    )
    assert [entry.patient for entry in read_all_documents(index)] == ["p1", "p1", "p2", "p2"]


@pytest.mark.parametrize(
    "create_document",
    [
        lambda number: Document("same", f"text {number}"),
        lambda number: Document("same", "same", f"p{number}"),
        lambda number: Document(f"n{number}", "same", f"p{number}" * (number % 2)),
        lambda number: create_document_without_id(f"f:{number}", "same", patient=f"p{number}" * (number % 2)),
    ],
)
def test_matching_takes_linear_work_when_ids_or_texts_repeat(create_document):
    def count_steps(document_count):
        steps = []
        with closing(DocumentMatcher()) as matcher:
            matcher._database.set_progress_handler(lambda: steps.append(1), 10)
            list(matcher.filter_new(map(create_document, [*range(document_count)] * 2)))
        return len(steps)

    assert count_steps(800) < 5 * count_steps(200)

import argparse

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curator.cli.commands import definitions, inspect_corpus
from curator.cli.training_files import add_training_arguments, read_training_files
from curator.contexts.deleted_documents import record_deleted_documents
from curator.models import Job, State
from sensewright.errors import UserError
from sensewright.records import Document
from tests.curator.imports.test_questions import build_column_fields, post_answer, read_corpus_documents
from tests.support.projects import run_queued_jobs

FILES = {
    "a.csv": "note_id,patient_name,dob,text\na1,Ann Quill,1950-01-02,On a PCA pump.\n",
    "b.csv": "note_id,patient_num,text\nb1,70001,A PCA infarct.\n",
    "c.jsonl": '{"id": "c1", "surname": "Brandt", "text": "PCA of the scores."}\n',
}


def upload_files(team, files, **fields):
    uploads = [SimpleUploadedFile(name, content.encode()) for name, content in files.items()]
    team.admin.post("upload-corpus", files=uploads, name="notes", **fields)
    run_queued_jobs()
    return Job.objects.filter(parent=None).latest("pk")


def get_patients(team):
    return {document.id: document.patient for document in read_corpus_documents(team)}


def test_page_asks_for_the_patient_column_of_each_file(team):
    job = upload_files(team, FILES)
    page = team.admin.get("imports").text
    assert "Use patient_name" in page
    assert "Use dob" in page
    assert "Quill" not in page
    assert "must be empty or one of" in post_answer(team, "answer-import", job, patient_column="text").text
    post_answer(team, "answer-import", job, patient_column="patient_name")
    assert "Use surname" in team.admin.get("imports").text
    assert not team.project.corpora.exists()
    post_answer(team, "answer-import", job, patient_column="")
    assert get_patients(team) == {"a1": "Ann Quill", "b1": "70001", "c1": ""}


def test_api_asks_for_the_patient_column(team):
    job = upload_files(team, FILES)
    for expected_columns, answer in ((["patient_name", "dob"], ""), (["surname"], "surname")):
        question = team.admin.call_api("GET", f"/imports/{job.pk}").json()["question"]
        assert (question["about"], question["columns"]) == ("patient-column", expected_columns)
        team.admin.call_api("POST", f"/imports/{job.pk}/answer", {"patient_column": answer})
        run_queued_jobs()
    assert get_patients(team) == {"a1": "", "b1": "70001", "c1": "Brandt"}


def test_preview_without_a_patient_keeps_the_patients_of_other_files(team):
    job = upload_files(team, {name: FILES[name] for name in ("a.csv", "b.csv")}, preview="on")
    post_answer(team, "import-columns", job, **build_column_fields(id="note_id", text="text"))
    assert job.state == State.ASKING
    post_answer(team, "answer-import", job, patient_column="")
    assert get_patients(team) == {"a1": "", "b1": "70001"}


def test_preview_can_reject_a_recognised_patient_column(team):
    job = upload_files(team, {"b.csv": FILES["b.csv"]}, preview="on")
    post_answer(team, "import-columns", job, **build_column_fields(id="note_id", text="text"))
    assert get_patients(team) == {"b1": ""}


@pytest.mark.parametrize("by_api", [False, True])
@pytest.mark.parametrize(("answer", "expected_ids"), [("skip", {"b2"}), ("import", {"b1", "b2"})])
def test_import_asks_about_deleted_documents(team, by_api, answer, expected_ids):
    record_deleted_documents(team.project, [Document("b1", "A PCA infarct.", "70001")])
    job = upload_files(team, {"b.csv": FILES["b.csv"] + "b2,70002,On RA.\n"})
    if by_api:
        assert team.admin.call_api("GET", f"/imports/{job.pk}").json()["question"]["about"] == "deleted-documents"
        team.admin.call_api("POST", f"/imports/{job.pk}/answer", {"deleted_documents": answer})
        run_queued_jobs()
    else:
        assert "Leave the deleted documents out" in team.admin.get("imports").text
        post_answer(team, "answer-import", job, choice=f"{answer}-deleted")
    assert set(get_patients(team)) == expected_ids


@pytest.fixture
def paths(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_text(content)
    return [str(tmp_path / name) for name in FILES]


def parse_arguments(add_arguments, *arguments):
    add_arguments(parser := argparse.ArgumentParser())
    return parser.parse_args(arguments)


def test_only_commands_that_use_patients_require_patient_options(paths, capsysbinary):
    with pytest.raises(UserError, match=r"'patient_name', 'dob'.*--patient-column.*--no-patient-column"):
        inspect_corpus.run_command(parse_arguments(inspect_corpus.add_arguments, *paths))
    for options, expected_count in (
        (["--no-patient-column"], 1),
        (["--patient-column", ""], 0),
        (["--patient-column", "surname", "--patient-column", "patient_name"], 3),
    ):
        inspect_corpus.run_command(parse_arguments(inspect_corpus.add_arguments, *paths, *options))
        assert capsysbinary.readouterr().out.count(b'"patient":') == expected_count
    definitions.run_command(parse_arguments(definitions.add_arguments, *paths))
    assert capsysbinary.readouterr().out == b"doc\tshort\tlong\n"


def test_train_takes_the_patient_column_of_its_corpus(paths, tmp_path):
    (inventory := tmp_path / "inventory.csv").write_text("term,sense\nPCA,patient-controlled analgesia\n")
    arguments = [str(inventory), "--corpus", paths[0]]
    with pytest.raises(UserError, match="--patient-column"):
        read_training_files(parse_arguments(add_training_arguments, *arguments))
    args = parse_arguments(add_training_arguments, *arguments, "--patient-column", "patient_name")
    assert [document.patient for document in read_training_files(args)[1][0]] == ["Ann Quill"]

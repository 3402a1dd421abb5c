import json

from django.core.files.uploadedfile import SimpleUploadedFile

from curator.imports.services import import_inventory
from inventory.models import Context, Sense
from tests.sensewright.formats.samples import MEDLINE
from tests.support.projects import run_queued_jobs


def import_context(team, directory, **context):
    sense = {"name": "pain\0pump", "definition": r"\u0000", "contexts": [{"start": 2, "end": 5, **context}]}
    term = {"term": {"name": "PCA", "spellings": ["PCA"], "match_case": True}, "senses": [sense]}
    content = {"format": "sensewright-inventory", "version": 1, "name": "odd", "terms": [term]}
    (file := directory / "odd.json").write_text(json.dumps(content))
    job = import_inventory(team.admin.actor, [file])
    run_queued_jobs()
    job.refresh_from_db()
    return job


def test_import_replaces_nul_with_space(team, tmp_path):
    assert import_context(team, tmp_path, text="a\0PCA").error == ""
    assert Sense.objects.values_list("name", "definition").get() == ("pain pump", r"\u0000")
    assert Context.objects.get().text == "a PCA"


def test_import_rejects_out_of_range_row_number(team, tmp_path):
    assert "row is negative or too large" in import_context(team, tmp_path, text="a PCA", row=2**63).error


def test_medline_text_file_gets_separate_corpus(team):
    for name, content in (("MRN12345.txt", "A note."), ("pubmed-PCA-set.txt", MEDLINE)):
        team.admin.post("upload-corpus", files=SimpleUploadedFile(name, content.encode()))
        run_queued_jobs()
    assert {corpus.name for corpus in team.project.corpora.all()} == {"text files", "pubmed-PCA-set"}

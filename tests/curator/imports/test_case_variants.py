import csv
import io

from curator.imports.services import import_corpus, import_inventory
from curator.models import Job
from inventory.models import Labelling
from tests.sensewright.formats.test_case_variants import EXPECTED, ROWS, TEXT
from tests.support.projects import run_queued_jobs


def import_rows(team, tmp_path, rows):
    path = tmp_path / "inventory.csv"
    path.write_text("\n".join(["term,sense", *rows]))
    job = import_inventory(team.admin.actor, [path])
    run_queued_jobs()
    return Job.objects.get(pk=job.pk)


def test_import_reports_case_variants_and_matches_each_by_case(team, tmp_path):
    for row in ROWS:
        job = import_rows(team, tmp_path, [row])
    assert "two case-sensitive terms" in team.admin.get("import-conflicts", job.pk).text
    for row in ROWS:
        assert "0 terms, 0 senses" in import_rows(team, tmp_path, [row]).result["summary"]
    terms = team.project.terms.all()
    assert {term.senses.get().name: term.rule.pattern.findall(TEXT) for term in terms} == EXPECTED


def test_labels_download_escapes_formulas_and_api_keeps_ids(team, tmp_path):
    import_rows(team, tmp_path, ROWS)
    (tmp_path / "notes.csv").write_text(f"id,text\n=1+2,{TEXT}\n")
    import_corpus(team.admin.actor, [tmp_path / "notes.csv"], "notes")
    run_queued_jobs()
    team.admin.post("train-model")
    run_queued_jobs()
    team.admin.post("labellings", corpus=team.project.corpora.get().pk)
    run_queued_jobs()
    labelling_id = Labelling.objects.get().pk
    for response, expected_id in (
        (team.admin.post("export-labels", labelling_id), "'=1+2"),
        (team.admin.call_api("POST", f"/labellings/{labelling_id}/export"), "=1+2"),
    ):
        rows = list(csv.DictReader(io.StringIO(response.getvalue().decode()), delimiter="\t"))
        assert {row["doc"] for row in rows} == {expected_id}
        assert [(TEXT[int(row["start"]) : int(row["end"])], row["term"]) for row in rows] == [
            ("mg", "mg"),
            ("MG", "MG"),
            ("ALL", "all"),
        ]

from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from curator.imports.services import import_corpus
from curator.jobs import queue
from curator.models import Job, State
from induction.index import Index
from inventory.actor import Actor
from inventory.models import Run, Sense
from sensewright.records import Document
from tests.sensewright.formats.samples import build_citation, build_pubmed_xml
from tests.support.projects import run_queued_jobs

EXTRACT = """Nr;Wer;Art;Tag;Inhalt
n1;p1;Admission;01/02/2024;Started on a PCA pump tonight.
n2;p2;Discharge;03/04/2024;The PCA infarct is stable.
n3;p2;admission;05/06/2024;One cell;too many
"""
COLUMNS = {"id": "Nr", "patient": "Wer", "type": "Art", "date": "Tag", "text": "Inhalt"}


def upload_file(team, purpose, file_name, content, **fields):
    team.admin.post(f"upload-{purpose}", files=SimpleUploadedFile(file_name, content.encode()), **fields)
    run_queued_jobs()
    return Job.objects.filter(parent=None).latest("pk")


def post_answer(team, route, job, **fields):
    page = team.admin.post(route, job.pk, **fields)
    run_queued_jobs()
    job.refresh_from_db()
    return page


def build_column_fields(**columns):
    return {f"column-{role}": name for role, name in columns.items()}


def read_corpus_documents(team):
    index = Index(team.project.corpora.get().directory)
    return index.read_documents(range(index.document_count))


def test_import_asks_for_columns_damaged_records_and_date_order(team):
    job = upload_file(team, "corpus", "extract.csv", EXTRACT)
    assert "Choose the columns" in team.admin.get("imports").text
    assert "Started on a PCA pump" in team.admin.get("import-columns", job.pk).text
    assert team.adjudicator.get("import-columns", job.pk).status_code == 403
    assert "only once" in post_answer(team, "import-columns", job, **build_column_fields(text="Nr", id="Nr")).text
    post_answer(team, "import-columns", job, **build_column_fields(**COLUMNS))
    assert "extract.csv, line 4: " in team.admin.get("imports").text
    post_answer(team, "answer-import", job, choice="skip")
    assert "01/02 is 1 February" in team.admin.get("imports").text
    assert not team.project.corpora.exists()
    post_answer(team, "answer-import", job, choice="day-first")
    assert read_corpus_documents(team) == [
        Document("n1", "Started on a PCA pump tonight.", "p1", "2024-02-01", "Admission"),
        Document("n2", "The PCA infarct is stable.", "p2", "2024-04-03", "Discharge"),
    ]
    page = team.admin.get("imports").text
    assert "Read 2 documents" in page
    assert "Skipped extract.csv, line 4" in page
    assert not job.directory.exists()
    assert "no longer waiting" in post_answer(team, "answer-import", job, choice="skip").text


def test_run_form_lists_document_types_and_dates(team):
    rows = ("a,Admission,2020-01-05,PCA", "b,ADMISSION,2021-03-01,PCA", "c,Echo; stress,,PCA")
    upload_file(team, "corpus", "notes.csv", "\n".join(["id,type,date,text", *rows]))
    page = team.admin.get("new-run").text
    for expected_text in ("Admission (2)", "Echo; stress (1)", "from 2020-01-05 to 2021-03-01", "1 undated document"):
        assert expected_text in page
    team.admin.post("new-run", corpus=team.project.corpora.get().pk, terms="PCA", kinds="Echo; stress", start="")
    run_queued_jobs()
    assert Run.objects.get().term_runs.get().occurrences == 1


def test_preview_accepts_columns_and_layout_changes(team):
    job = upload_file(team, "inventory", "list.csv", "term,sense,other\nRA,wrong,room air\n", preview="on")
    assert "Column 3" in post_answer(team, "import-columns", job, header_row=0, again="").text
    assert "no text encoding" in post_answer(team, "import-columns", job, encoding="runes", again="").text
    assert job.state == State.ASKING
    post_answer(team, "import-columns", job, **build_column_fields(term="term", sense="other"))
    assert Sense.objects.get().name == "room air"


def test_preview_is_skipped_for_non_tabular_files(team):
    assert (
        upload_file(team, "corpus", "a.xml", build_pubmed_xml(build_citation("1", "Text.")), preview="on").state
        == State.DONE
    )


def test_uploads_are_deleted_on_cancel_or_after_one_day(team):
    cancelled_job, expired_job, recent_job = (upload_file(team, "corpus", "extract.csv", EXTRACT) for _ in range(3))
    post_answer(team, "cancel-job", cancelled_job)
    Job.objects.filter(pk=expired_job.pk).update(created_at=timezone.now() - timedelta(hours=24, minutes=1))
    queue.cancel_unanswered_jobs()
    assert [job.directory.exists() for job in (cancelled_job, expired_job, recent_job)] == [False, False, True]
    assert "no answer within a day" in team.admin.get("imports").text


def test_upload_is_deleted_if_import_cannot_start(team, settings):
    team.admin.post("upload-corpus", files=SimpleUploadedFile("a.txt", b"A note."), name="x" * 101)
    assert not list(settings.HOME.glob("jobs/*"))


def test_default_corpus_name_omits_text_file_name(team):
    upload_file(team, "corpus", "MRN12345.txt", "A note.")
    assert team.project.corpora.get().name == "text files"


def test_command_import_fails_with_option_hint(team, tmp_path):
    (tmp_path / "extract.csv").write_text(EXTRACT)
    import_corpus(Actor.for_operator(team.project), [tmp_path / "extract.csv"])
    run_queued_jobs()
    assert "-column options" in Job.objects.get(state=State.FAILED).error


def test_second_inventory_import_reports_conflicts_idempotently(team):
    upload_file(team, "inventory", "first.csv", "term,sense,cui\nRA,room air,C0000001\n")
    for added_count in (1, 0):
        job = upload_file(team, "inventory", "second.csv", "term,sense,cui\nra,Room Air,C0000002\nra,right atrium,\n")
        assert f"0 terms, {added_count} sense" in job.result["summary"]
    assert "2 conflicts</a>" in team.admin.get("imports").text
    page = team.admin.get("import-conflicts", job.pk).text
    assert page.index("C0000001") < page.index("C0000002")

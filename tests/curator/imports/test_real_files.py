import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from curator.models import Job
from tests.support.projects import run_queued_jobs
from tests.support.shared_data import DATA_DIRECTORY, needs_shared_data


# The counts are those of the files' own lines or records.
@needs_shared_data
@pytest.mark.parametrize(
    ("purpose", "pattern", "expected_text"),
    [
        ("inventory", "inventories/vanderbilt*", "1,476 senses"),
        ("inventory", "inventories/casi_fsh_rows.csv", "190 labelled contexts"),
        ("inventory", "inventories/Anonymized*", "12 labelled contexts"),
        ("corpus", "formats/*", f"{1 + 26 + 30 + 4 + 1 + 1} documents from 6 files"),
        ("corpus", "abbreviations/*", "1,250 documents"),
        ("vocabulary", "vocabularies/*.RRF", "2 concepts"),
        ("vocabulary", "vocabularies/*.xml", "1 concept from"),
    ],
)
def test_real_file_import_reports_expected_counts(team, purpose, pattern, expected_text):
    uploads = [SimpleUploadedFile(path.name, path.read_bytes()) for path in DATA_DIRECTORY.glob(pattern)]
    team.admin.post(f"upload-{purpose}", files=uploads)
    run_queued_jobs()
    assert expected_text in Job.objects.get(parent=None).result["summary"].partition(". ")[0]

import pytest

from curator.models import Job
from tests.sensewright.formats.test_fetch_pubmed import (
    ENTRY_DATES,
    server,  # noqa: F401
)
from tests.support.projects import run_queued_jobs


@pytest.fixture
def ncbi(server, settings):  # noqa: F811
    settings.EUTILS_URL, settings.NCBI_API_KEY = f"http://127.0.0.1:{server.server_port}/", "SECRET"
    return server


def test_pubmed_import_creates_corpus_and_sends_only_query(team, ncbi):
    assert team.adjudicator.post("query-pubmed", query="PCA").status_code == 403
    team.admin.post("query-pubmed", query="PCA & pain[mh]", name="Private name")
    run_queued_jobs()
    assert team.project.corpora.get(name="Private name").documents == len(ENTRY_DATES)
    sent_values = {value for form in ncbi.requests for key, value in form.items() if key != "id"}
    assert sent_values == {"PCA & pain[mh]", "SECRET", "pubmed", "xml", "sensewright", "9999"}
    assert "PubMed matched 5 records." in team.admin.get("imports").text
    assert "SECRET" not in str(list(Job.objects.values()))


def test_failed_pubmed_import_reports_cause_and_stores_nothing(team, ncbi, settings):
    ncbi.faults = {3: (400, "")}
    team.admin.post("query-pubmed", query="PCA")
    run_queued_jobs()
    assert "PubMed refused the request" in team.admin.get("imports").text
    assert not team.project.corpora.exists()
    assert not list(settings.HOME.glob("jobs/*"))


def test_pubmed_command_reads_api_key_from_environment(site, ncbi, settings):
    site.environment |= {
        "SENSEWRIGHT_EUTILS_URL": settings.EUTILS_URL,
        "NCBI_API_KEY": "FROM-ENVIRONMENT",
        "no_proxy": "127.0.0.1",
    }
    assert "Read 5 documents" in site.run_command("import", "pubmed", "PCA", "--project", "Abstracts").stdout
    assert {form["api_key"] for form in ncbi.requests} == {"FROM-ENVIRONMENT"}

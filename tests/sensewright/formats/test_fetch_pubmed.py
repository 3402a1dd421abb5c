import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from urllib.parse import parse_qsl

import pytest

from sensewright.errors import UserError
from sensewright.formats import eutils
from tests.sensewright.formats.samples import build_citation, build_pubmed_xml, load_texts

ENTRY_DATES = {"1": "1990/01/01", "2": "2001/05/05", "3": "2020/02/02", "4": "2020/02/02", "5": "2024/12/31"}


class EutilsHandler(BaseHTTPRequestHandler):
    """Mocks the E-utilities. `server.faults` maps a request number to a (status, body) override."""

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.requests.append(form)
        status, body = self.server.faults.get(len(self.server.requests)) or (200, self.build_response(form))
        self.send_response(status)
        self.send_header("Retry-After", "2")
        self.end_headers()
        self.wfile.write(body.encode())

    def build_response(self, form):
        if self.path == "/efetch.fcgi":
            return build_pubmed_xml(*(build_citation(id, "Text.") for id in form["id"].split(",")))
        ids = [id for id, day in ENTRY_DATES.items() if form.get("mindate", "0") <= day <= form.get("maxdate", "9")]
        id_elements = "".join(f"<Id>{id}</Id>" for id in ids[: int(form["retmax"])])
        return f"<eSearchResult><Count>{len(ids)}</Count><IdList>{id_elements}</IdList></eSearchResult>"

    def log_message(self, *arguments):
        pass


class FakeClock:
    """Advances on `sleep`, so that tests check delays without waiting."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds + 1e-9


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(eutils, "_PAGE_SIZE", 2)
    monkeypatch.setattr(eutils, "time", clock := FakeClock())
    with HTTPServer(("127.0.0.1", 0), EutilsHandler) as server:
        server.requests, server.faults, server.times = [], {}, []
        server.verify_request = lambda *_: not server.times.append(clock.now)
        url = f"http://127.0.0.1:{server.server_port}/"
        server.fetch = lambda **options: eutils.fetch_pubmed("PCA & pain[mh]", tmp_path, url, **options)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("key", "per_second"), [("", 3), ("KEY", 10)])
def test_fetch_pubmed_pages_within_rate_limit(server, key, per_second):
    result = server.fetch(api_key=key)
    assert (list(load_texts(*result.files)), len(result.files), result.notes) == (list(ENTRY_DATES), 3, [])
    expected_form = {
        "db": "pubmed",
        "retmode": "xml",
        "tool": "sensewright",
        "term": "PCA & pain[mh]",
        "retmax": "9999",
    }
    assert server.requests[0] == expected_form | ({"api_key": key} if key else {})
    assert min(later - earlier for earlier, later in pairwise(server.times)) >= 1 / per_second


def test_fetch_pubmed_splits_large_query_by_date(server, monkeypatch):
    monkeypatch.setattr(eutils, "_MAX_SEARCH_RESULTS", 2)
    assert list(load_texts(*server.fetch().files)) == list(ENTRY_DATES)
    monkeypatch.setattr(eutils, "_MAX_SEARCH_RESULTS", 1)
    assert server.fetch().notes == ["PubMed counted 5 records, and gave out 4."]


def test_fetch_pubmed_retries_transient_errors_and_honours_retry_after(server):
    server.faults = {1: (429, '{"error":"API rate limit exceeded"}'), 3: (502, ""), 4: (200, "<PubmedArticleSet>")}
    assert server.fetch().fetched_count == 5
    assert server.times[1] - server.times[0] >= 2


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ({1: (400, '{"error":"API key invalid","api-key":"KEY"}')}, "does not accept the API key"),
        ({1: (200, "<eSearchResult><Count>0</Count></eSearchResult>")}, "No PubMed record matches"),
        ({1: (200, "<eSearchResult><Count>9000000</Count></eSearchResult>")}, "narrow it"),
        (dict.fromkeys(range(3, 9), (200, "<eFetchResult><ERROR>Down</ERROR></eFetchResult>")), "it reported 'Down'"),
    ],
)
def test_fetch_pubmed_raises_on_permanent_error_and_leaves_no_file(server, tmp_path, faults, cause):
    server.faults = faults
    with pytest.raises(UserError, match=cause):
        server.fetch(api_key="KEY")
    assert not list(tmp_path.iterdir())

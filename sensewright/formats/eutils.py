"""Fetches the PubMed records that match a query, through NCBI's E-utilities."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import urlopen

from lxml import etree

from sensewright.errors import UserError
from sensewright.formats import limits
from sensewright.progress import ProgressCallback, ignore_progress

NCBI_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/"
_MAX_SEARCH_RESULTS = 9_999  # PubMed's limit per search, regardless of paging
_PAGE_SIZE = 200
_MAX_ATTEMPTS = 5
_MAX_RESPONSE_BYTES = 200 * limits.MB
_MIN_ENTRY_DATE = date(1700, 1, 1)


@dataclass(frozen=True)
class FetchResult:
    files: list[Path]  # PubMed XML, for `read_corpus`
    matched_count: int
    fetched_count: int
    notes: list[str]


def fetch_pubmed(
    query: str,
    output_directory: Path,
    base_url: str,
    api_key: str = "",
    max_records: int = limits.MAX_QUERY_RECORDS,
    progress: ProgressCallback = ignore_progress,
) -> FetchResult:
    """Download the records that match `query` to `output_directory`. On failure, no file remains.

    NCBI receives the query, the ids that it returned, `api_key` and this program's name.
    """
    if not (query := query.strip()):
        raise UserError("The PubMed query is empty.")
    client = _Client(base_url, api_key, progress)
    response_xml = client.search_records(query)
    matched_count = _parse_count(response_xml)
    if not matched_count:
        raise UserError("No PubMed record matches the query.")
    if matched_count > max_records:
        raise UserError(f"The query matches {matched_count:,} records, and the limit is {max_records:,}; narrow it.")
    notes = [
        f"PubMed ignored '{error.text}', which it does not recognise." for error in response_xml.iterfind("ErrorList/*")
    ]
    matched_ids = (
        _parse_ids(response_xml)
        if matched_count <= _MAX_SEARCH_RESULTS
        else _search_date_range(client, query, _MIN_ENTRY_DATE, _get_tomorrow())
    )
    ids = list(dict.fromkeys(matched_ids))[:max_records]
    files: list[Path] = []
    fetched_count = 0
    output_directory.mkdir(parents=True, exist_ok=True)
    try:
        for start in range(0, len(ids), _PAGE_SIZE):
            client.progress_state = ("Fetching from PubMed", start, len(ids))
            content, records = client.send_request(
                "efetch", "PubmedArticleSet", id=",".join(ids[start : start + _PAGE_SIZE])
            )
            fetched_count += sum(record.tag in ("PubmedArticle", "PubmedBookArticle") for record in records)
            files.append(output_directory / f"pubmed-{len(files) + 1:05}.xml")
            files[-1].write_bytes(content)
    except BaseException:
        for file in files:
            file.unlink(missing_ok=True)
        raise
    if fetched_count < matched_count:
        notes.append(f"PubMed counted {matched_count:,} records, and gave out {fetched_count:,}.")
    return FetchResult(files, matched_count, fetched_count, notes)


def _get_tomorrow() -> date:
    return date.today() + timedelta(1)


def _search_date_range(client: "_Client", query: str, start_date: date, end_date: date) -> Iterator[str]:
    """Yield the matching ids, bisecting the entry dates until each range is within `_MAX_SEARCH_RESULTS`."""
    response_xml = client.search_records(
        query, datetype="edat", mindate=f"{start_date:%Y/%m/%d}", maxdate=f"{end_date:%Y/%m/%d}"
    )
    if _parse_count(response_xml) <= _MAX_SEARCH_RESULTS or start_date == end_date:
        yield from _parse_ids(response_xml)
    else:
        middle_date = start_date + (end_date - start_date) // 2
        yield from _search_date_range(client, query, start_date, middle_date)
        yield from _search_date_range(client, query, middle_date + timedelta(1), end_date)


def _parse_count(response_xml: etree._Element) -> int:
    if not (count := response_xml.findtext("Count", "").strip()).isdecimal():
        raise UserError("PubMed's response to the search has no count.")
    return int(count)


def _parse_ids(response_xml: etree._Element) -> Iterator[str]:
    return (id.text.strip() for id in response_xml.iterfind("IdList/Id") if id.text)


class _Client:
    def __init__(self, base_url: str, api_key: str, progress: ProgressCallback) -> None:
        if not base_url.startswith(("https://", "http://")):
            raise UserError("The E-utilities URL must start with https:// or http://.")
        self._base_url, self._api_key, self._progress = base_url.rstrip("/"), api_key, progress
        self._interval = 0.11 if api_key else 0.34  # NCBI allows 10 requests a second with a key, or else 3
        self._next_request_time = 0.0
        self.progress_state = ("Searching PubMed", 0, 0)

    def search_records(self, query: str, **dates: str) -> etree._Element:
        return self.send_request("esearch", "eSearchResult", term=query, retmax=str(_MAX_SEARCH_RESULTS), **dates)[1]

    def send_request(self, utility: str, root_tag: str, **parameters: str) -> tuple[bytes, etree._Element]:
        """Return the response as bytes and as XML, retrying transient errors with exponential backoff."""
        parameters |= {"db": "pubmed", "retmode": "xml", "tool": "sensewright"}
        # A POST keeps the key and the query out of the URLs that proxies log.
        form = urlencode(parameters | ({"api_key": self._api_key} if self._api_key else {})).encode()
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        for attempt in range(_MAX_ATTEMPTS):
            self._wait_for_rate_limit()
            delay = self._interval * 3**attempt
            try:
                with urlopen(f"{self._base_url}/{utility}.fcgi", form, timeout=60) as response:
                    content = response.read(_MAX_RESPONSE_BYTES)
                response_xml = etree.fromstring(content, parser)
            except HTTPError as error:
                with error:
                    cause, retry_after = _describe_http_error(error), error.headers.get("Retry-After", "")
                delay = max(delay, min(int(retry_after), 120) if retry_after.isdecimal() else 0)
            except (OSError, HTTPException):
                cause = "it could not be reached"
            except etree.XMLSyntaxError:
                cause = "its response was truncated or was not XML"
            else:
                if response_xml.tag == root_tag and response_xml.find("ERROR") is None:
                    self._next_request_time = time.monotonic() + self._interval
                    return content, response_xml
                server_message = " ".join(response_xml.findtext("ERROR", "").split())[:200].rstrip(".")
                server_message = server_message.replace(self._api_key, "…") if self._api_key else server_message
                cause = (
                    f"it reported '{server_message}'"
                    if server_message
                    else "its response was not in the E-utilities format"
                )
            self._next_request_time = time.monotonic() + delay
        raise UserError(f"PubMed failed {_MAX_ATTEMPTS} times, and the last time {cause}.")

    def _wait_for_rate_limit(self) -> None:
        self._progress(*self.progress_state)
        while (remaining := self._next_request_time - time.monotonic()) > 0:
            time.sleep(min(remaining, 1))
            self._progress(*self.progress_state)


def _describe_http_error(error: HTTPError) -> str:
    """Return the cause of a transient `error`. Raise `UserError` for a permanent one."""
    if error.code == 429:
        return "it reported too many requests from this address or key (HTTP 429)"
    if error.code >= 500:
        return f"it returned HTTP {error.code}"
    if b"api key" in error.read(10_000).lower():
        raise UserError("PubMed does not accept the API key.") from None
    raise UserError(f"PubMed refused the request with HTTP {error.code}.") from None

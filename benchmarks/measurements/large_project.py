"""Pages with 10,000 terms and 100,000 candidates, against the same pages with ten terms."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from statistics import median
from uuid import uuid4

from benchmarks.harness import BenchmarkContext, Metric
from tests.support.app_instance import AppInstance, PageClient

GROW_SCRIPT = """
from tests.support.large_project import grow_project
grow_project(TermRun.objects.earliest("pk"), {terms})
"""
PAGES = ("", "review/", "inventory/", "inventory/?q=artery", "terms/1/", "runs/", "runs/1/")
_REPEAT_COUNT = 15


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    with closing(AppInstance(context.scratch_directory / "large-project")) as site:
        site.start_server()
        admin = PageClient(site).sign_up(site.get_setup_link(), "admin")
        admin.post("/demo/")
        admin.wait_for_page_jobs("/p/1/")
        requests = {f"/{page}": partial(admin.get, f"/p/1/{page}") for page in PAGES}
        requests["a verdict"] = _build_verdict_request(admin)
        milliseconds = {}
        for term_count in (10, 10_000):
            site.run_python(GROW_SCRIPT.format(terms=term_count))
            milliseconds[term_count] = {name: _measure_median_ms(request) for name, request in requests.items()}
    for name in requests:
        yield Metric(f"{name}, ten terms", milliseconds[10][name], "ms")
        yield Metric(f"{name}, 10,000 terms", milliseconds[10_000][name], "ms", max_value=100)


def _build_verdict_request(admin: PageClient) -> Callable[[], None]:
    card_id, tokens = re.findall(r'data-card="(\d+)"', admin.get("/p/1/review/").text)[0], [""]

    def submit_verdict() -> None:
        tokens.append(uuid4().hex)
        verdict = {"kind": "unclear", "seen": tokens[-2], "token": tokens[-1]}
        admin.post(f"/p/1/cards/{card_id}/verdict/", json=verdict)

    return submit_verdict


def _measure_median_ms(request: Callable[[], object]) -> float:
    seconds = []
    for _ in range(_REPEAT_COUNT):
        start_time = time.perf_counter()
        request()
        seconds.append(time.perf_counter() - start_time)
    return 1000 * median(seconds)

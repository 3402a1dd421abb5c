"""The first run again through a running server, from the upload to the cards."""

import time
from collections.abc import Iterator
from contextlib import closing

from benchmarks.harness import BenchmarkContext, Metric
from tests.support.app_instance import AppInstance, PageClient


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    command_usage = context.first_run
    with closing(AppInstance(context.scratch_directory / "web-app")) as site, context.corpus.open("rb") as corpus:
        site.start_server()
        admin = PageClient(site).sign_up(site.get_setup_link(), "admin")
        admin.post("/", name="Benchmark")
        start_time = time.perf_counter()
        admin.post("/p/1/imports/corpus/", files={"files": corpus})
        admin.wait_for_page_jobs("/p/1/imports/")
        import_end_time = time.perf_counter()
        admin.post("/p/1/runs/new/", corpus=1, terms="\n".join(context.terms), start="")
        admin.wait_for_page_jobs("/p/1/runs/1/")
        assert "<mark>" in admin.get("/p/1/review/").text
        seconds = time.perf_counter() - start_time
    yield Metric("upload and import", import_end_time - start_time, "s")
    yield Metric("upload to cards", seconds, "s")
    yield Metric("times the command's", seconds / command_usage.seconds, "x", max_value=1.3)

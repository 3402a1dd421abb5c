"""Components fail while verdicts are submitted and an import and a run are in progress."""

import json
import random
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from itertools import count, cycle
from threading import Event

import psutil
import pytest

from curator.projects.job_handlers import DEMO_DIRECTORY
from tests.support.app_instance import AppInstance, PageClient, wait_until

COPY_COUNT = 40
DEMO_LINES = (DEMO_DIRECTORY / "corpus.jsonl").read_text(encoding="utf-8").splitlines()
NOTES = "".join(
    json.dumps({"id": f"{copy}-{number}", "text": f"{json.loads(line)['text']} Visit {copy}."}) + "\n"
    for copy in range(COPY_COUNT)
    for number, line in enumerate(DEMO_LINES)
)
DUMP_STATE_SCRIPT = """
import json
print(json.dumps({
    "verdicts": dict(Verdict.objects.values_list("candidate", "token")),
    "documents": list(Corpus.objects.order_by("pk").values_list("documents", flat=True)),
    "states": sorted(set(Job.objects.values_list("state", flat=True))),
    "pending": TermRun.objects.filter(status="pending").count(),
}))
"""


def serve_demo(site):
    server = site.start_server("--processes", 1)
    admin = PageClient(site).sign_up(site.get_setup_link(), "admin")
    admin.post("/demo/")
    admin.wait_for_page_jobs("/p/1/")
    return server, admin


@contextmanager
def submit_verdicts_in_background(admin):
    """Yield each card's last acknowledged token. Requests are retried, as on the review page."""
    cards = re.findall(r'data-card="(\d+)"', admin.get("/p/1/review/").text)[:3]
    acknowledged, stop_event = {}, Event()

    def submit_verdicts():
        for number, card in zip(count(), cycle(cards)):
            # The server refuses this unless it still holds the verdict that it last acknowledged.
            verdict = {"kind": "unclear", "token": str(number), "seen": acknowledged.get(card, "")}
            wait_until(lambda card=card, verdict=verdict: admin.post(f"/p/1/cards/{card}/verdict/", json=verdict), 60)
            acknowledged[card] = verdict["token"]
            if stop_event.wait(0.05):
                return

    with ThreadPoolExecutor() as pool:
        future = pool.submit(submit_verdicts)
        wait_until(lambda: acknowledged)
        try:
            yield acknowledged
        finally:
            stop_event.set()
        future.result()


def start_jobs(admin):
    admin.post("/p/1/imports/corpus/", files={"files": ("notes.jsonl", NOTES)})
    admin.post("/p/1/runs/new/", corpus=1, terms="patients\npain\ndisease\nstudy\ntreatment\nblood", start="")


def assert_recovered(site, admin, acknowledged):
    for page in ("/p/1/imports/", "/p/1/runs/2/"):
        admin.wait_for_page_jobs(page)
    documents = [len(DEMO_LINES), COPY_COUNT * len(DEMO_LINES)]
    expected = {"verdicts": acknowledged, "documents": documents, "states": ["done"], "pending": 0}
    assert json.loads(site.run_python(DUMP_STATE_SCRIPT)) == expected


def test_killed_server_and_workers_lose_no_data(site):
    server, admin = serve_demo(site)
    rng = random.Random(0)
    with submit_verdicts_in_background(admin) as acknowledged:
        start_jobs(admin)
        for _ in range(3):
            time.sleep(rng.uniform(0, 1.5))
            for process in [server, *server.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            server.wait()
            server = site.start_server("--processes", 1, port=site.port)
    assert_recovered(site, admin, acknowledged)


def test_postgresql_and_redis_restarts_lose_no_data(team_site, postgres, broker):
    team_site.environment["SENSEWRIGHT_JOB_LEASE_SECONDS"] = "5"
    _, admin = serve_demo(team_site)
    with submit_verdicts_in_background(admin) as acknowledged:
        start_jobs(admin)
        for service in (postgres, broker, postgres):
            service.stop()
            service.start()
            time.sleep(0.3)
    assert_recovered(team_site, admin, acknowledged)


@pytest.fixture
def small_disk(tmp_path):
    directory = tmp_path / "disk"
    directory.mkdir()
    try:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", directory], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("only root can mount a small disk")
    yield directory
    subprocess.run(["umount", "--lazy", directory], check=True)


def test_full_disk_loses_no_data(small_disk):
    with closing(AppInstance(small_disk, SENSEWRIGHT_JOB_LEASE_SECONDS="5")) as site:
        _, admin = serve_demo(site)
        with submit_verdicts_in_background(admin) as acknowledged:
            start_jobs(admin)
            with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
                while True:
                    filler.write(bytes(2**16))
            time.sleep(3)
            (small_disk / "filler").unlink()
        with suppress(AssertionError):
            admin.wait_for_page_jobs("/p/1/imports/")
        state = json.loads(site.run_python(DUMP_STATE_SCRIPT))
        assert state["verdicts"] == acknowledged
        assert state["documents"][1:] in ([], [COPY_COUNT * len(DEMO_LINES)])
        assert len(list((site.home / "corpora").iterdir())) == len(state["documents"])
        admin.post("/p/1/imports/corpus/", files={"files": ("notes.jsonl", NOTES)})
        assert f"now holds {COPY_COUNT * len(DEMO_LINES):,}" in admin.wait_for_page_jobs("/p/1/imports/").text

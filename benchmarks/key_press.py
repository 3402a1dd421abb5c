"""Measures latency from a key press to the next card, against Label Studio in the same browser.

python -m benchmarks.key_press TASK --label-studio VENV/bin/label-studio
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.harness import Metric
from benchmarks.label_studio import LabelStudio
from sensewright.formats.corpus import read_corpus
from tests.support.app_instance import AppInstance, PageClient, wait_until

# Intercepting requests in Playwright would add latency and disable the cache.
LOOPBACK_ONLY_FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
CARD_SELECTOR, STUDIO_CARD_SELECTOR = ".card:not([hidden])", ".card-number"
PAUSE_MS = 200
WARM_UP_PRESSES = 3
BACKGROUND_TERM_COUNT = 1500

# Measures from the key event's timestamp to the end of the first frame that shows another card.
LATENCY_SCRIPT = """([selector, key]) => {
  const getVisibleText = () =>
    [...document.querySelectorAll(selector)].find((e) => e.checkVisibility())?.textContent;
  const before = getVisibleText();
  window.latency = new Promise((resolve) => addEventListener("keydown", function start(event) {
    if (event.key !== key) return;
    removeEventListener("keydown", start, true);
    const painted = new MessageChannel();
    painted.port1.onmessage = () => resolve(performance.now() - event.timeStamp);
    const checkFrame = () =>
      (getVisibleText() ?? before) === before
        ? requestAnimationFrame(checkFrame)
        : painted.port2.postMessage(0);
    requestAnimationFrame(checkFrame);
    setTimeout(() => resolve(null), 30000);
  }, true));
}"""


def time_key_press(page: Page, card_selector: str, keys: str) -> float:
    page.wait_for_timeout(PAUSE_MS)
    page.evaluate(LATENCY_SCRIPT, [card_selector, keys.split("+")[-1]])
    page.keyboard.press(keys)
    milliseconds = page.evaluate("window.latency")
    assert milliseconds is not None, "No next card appeared. Reduce --presses, or use a task with more terms."
    return milliseconds


def judge_cards(page: Page, keys: str) -> tuple[list[float], list[float], list[str]]:
    """Press `keys`. Return all latencies, the latencies of term changes, and the card texts."""
    times, term_change_times, cards = [], [], []
    for key in keys:
        term = page.title()
        cards.append(page.locator(CARD_SELECTOR).inner_text())
        times.append(time_key_press(page, CARD_SELECTOR, key))
        if page.title() != term:
            term_change_times.append(times[-1])
    expect(page.locator("#saving")).to_be_empty()
    expect(page.locator("#refusal")).to_be_hidden()
    return times, term_change_times, cards


def submit_tasks(page: Page, press_count: int) -> list[float]:
    """Return the latency of each submission. The key press that selects the answer is not timed."""
    times = []
    for _ in range(press_count):
        page.locator(STUDIO_CARD_SELECTOR).wait_for()
        page.wait_for_timeout(PAUSE_MS)
        page.keyboard.press("1")
        times.append(time_key_press(page, STUDIO_CARD_SELECTOR, "ControlOrMeta+Enter"))
    return times


def prepare_site(site: AppInstance, task_directory: Path) -> PageClient:
    site.start_server()
    admin = PageClient(site).sign_up(site.get_setup_link(), "admin")
    admin.post("/", name="Benchmark")
    with (task_directory / "corpus.jsonl").open("rb") as corpus:
        admin.post("/p/1/imports/corpus/", files={"files": corpus})
    admin.wait_for_page_jobs("/p/1/imports/")
    admin.post("/p/1/runs/new/", corpus=1, terms=(task_directory / "terms.txt").read_text(encoding="utf-8"), start="")
    admin.wait_for_page_jobs("/p/1/runs/1/")
    return admin


def list_frequent_words(task_directory: Path) -> list[str]:
    """Return enough terms to keep the workers busy during the measurement."""
    texts = (document.text for document in read_corpus([task_directory / "corpus.jsonl"]))
    counts = Counter(word for text in texts for word in re.findall(r"\b[a-z]{7,}\b", text))
    return [word for word, _ in counts.most_common(BACKGROUND_TERM_COUNT)]


def measure_metrics(options: argparse.Namespace, scratch_directory: Path) -> Iterator[Metric]:
    press_count = WARM_UP_PRESSES + options.presses
    with (
        closing(LabelStudio(options.label_studio, scratch_directory / "label-studio")) as studio,
        closing(AppInstance(scratch_directory / "site")) as site,
        sync_playwright() as playwright,
    ):
        admin = prepare_site(site, options.task)
        studio.wait_until_ready()
        browser = playwright.chromium.launch(executable_path=options.chromium, args=LOOPBACK_ONLY_FLAGS)
        page, studio_page = (browser.new_page(viewport={"width": 1280, "height": 720}) for _ in range(2))
        cookies = admin.session.cookies.items()
        page.context.add_cookies([{"name": name, "value": value, "url": site.url} for name, value in cookies])
        page.goto(f"{site.url}/p/1/review/")
        idle_times, _, cards = judge_cards(page, "u" * press_count)

        # Add one extra task, so that the last submission has a next task to show.
        studio.start_labelling(studio_page, [*cards, cards[0]])
        studio_times = submit_tasks(studio_page, press_count)
        assert studio.count_annotations(studio_page) == press_count
        studio_page.close()
        median_ms, studio_median_ms = (
            float(np.median(times[WARM_UP_PRESSES:])) for times in (idle_times, studio_times)
        )
        yield Metric("Sensewright, median", median_ms, "ms")
        yield Metric("Label Studio, median", studio_median_ms, "ms")
        yield Metric("times as fast", studio_median_ms / median_ms, "x", min_value=5)

        admin.post("/p/1/runs/new/", corpus=1, terms="\n".join(list_frequent_words(options.task)), start="")
        wait_until(lambda: "/review/" in admin.get("/p/1/runs/2/").text.partition("<tbody>")[2])
        # Every fifth key moves to the next term, regardless of the number of cards per term.
        busy_times, term_change_times, _ = judge_cards(page, ("uuuu]" * press_count)[: 2 * options.presses])
        assert re.search(r'hx-get="\S+/jobs/', admin.get("/p/1/runs/2/").text), (
            "The run ended before the last key press."
        )
        yield Metric(
            f"during a run, 95th percentile of {len(busy_times)}", np.percentile(busy_times, 95), "ms", max_value=100
        )
        yield Metric(f"during a run, slowest of {len(term_change_times)} to another term", max(term_change_times), "ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path, help="a directory with corpus.jsonl and terms.txt")
    parser.add_argument("--label-studio", type=Path, required=True, help="its executable")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="its executable")
    parser.add_argument("--presses", type=int, default=20, help="in each tool; twice as many during a run")
    options, missed_target = parser.parse_args(), False
    with tempfile.TemporaryDirectory() as scratch_directory:
        for metric in measure_metrics(options, Path(scratch_directory)):
            print(
                f"{metric.name:48}{metric.value:8.1f} {metric.unit}{'  MISSED' * bool(metric.misses_target)}",
                flush=True,
            )
            missed_target |= metric.misses_target
    return int(missed_target)


if __name__ == "__main__":
    sys.exit(main())

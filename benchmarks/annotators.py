"""Load test: 20 simulated annotators review blind over loopback HTTP during consecutive runs.

    python -m benchmarks.annotators CORPUS [--seconds 60]

It uses SQLite, or the empty database at DATABASE_URL. The terms are the most frequent words of CORPUS.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import quantiles
from uuid import uuid4

from sensewright.formats.corpus import read_corpus
from tests.support.app_instance import AppInstance, PageClient

ANNOTATOR_COUNT = 20
TERMS_PER_RUN = 40
THINK_TIME_SECONDS = 0.5  # mean delay between verdicts, far shorter than a person's

# Create sessions directly, because signing up would spend the time hashing passwords.
CREATE_SESSIONS_SCRIPT = f"""
import json
from django.test import Client
from inventory.actions.settings import update_settings
from inventory.actor import Actor
project = Project.objects.get()
update_settings(Actor.for_operator(project), reviewers=2)
logins = []
for number in range({ANNOTATOR_COUNT} + 1):
    user, client = User.objects.create_user(f"person{{number}}"), Client()
    project.memberships.create(user=user, role=20 if number else 40)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    logins.append([user.pk, client.session.session_key])
print(json.dumps(logins))
"""
LIST_VERDICTS_SCRIPT = """
import json
verdicts = Verdict.objects.filter(carried=False)
print(json.dumps(list(verdicts.values_list("user", "candidate", "token"))))
"""


@dataclass(frozen=True)
class SimulationResult:
    response_seconds: list[float]  # one per acknowledged verdict
    run_count: int
    mismatch_count: int  # cards whose stored verdict differs from the last acknowledged one


class Annotator:
    """Sends the requests of the review page. An error response raises an exception."""

    def __init__(self, client: PageClient, user_id: int) -> None:
        self.client, self.user_id, self.rng = client, user_id, random.Random(user_id)
        self.acknowledged_tokens: dict[int, str] = {}
        self.response_seconds: list[float] = []
        self.term_state = self.next_term_state = None

    def review_next_card(self) -> None:
        """Judge an open card, or revise a verdict if no open card remains."""
        if not self._list_open_card_ids() and (
            term_state := self.next_term_state or self._fetch_term_state("/p/1/review/")
        ):
            self.term_state, self.next_term_state = (term_state, self._fetch_term_state(f"{term_state['url']}next/"))
        judged_ids = [card["id"] for card in self.term_state["cards"] if card["id"] in self.acknowledged_tokens]
        if card_ids := self._list_open_card_ids() or judged_ids:
            self._submit_verdict(card_ids[0])

    def review_until(self, deadline: float) -> None:
        while time.monotonic() < deadline:
            self.review_next_card()
            time.sleep(self.rng.uniform(0, 2 * THINK_TIME_SECONDS))

    def _list_open_card_ids(self) -> list[int]:
        cards = self.term_state["cards"] if self.term_state else []
        return [
            card["id"] for card in cards if not card["leftover"] and str(card["id"]) not in self.term_state["standings"]
        ]

    def _fetch_term_state(self, path: str) -> dict | None:
        state_match = re.search(r'<script type="application/json">(.*?)</script>', self.client.get(path).text)
        return state_match and json.loads(state_match[1])

    def _submit_verdict(self, card_id: int) -> None:
        verdict = {"kind": self.rng.choice(["new", "new", "unclear"]), "name": f"sense {uuid4().hex[:6]}"}
        new_sense_card_ids = [key for key, status in self.term_state["standings"].items() if status["kind"] == "new"]
        if new_sense_card_ids and self.rng.random() < 0.4:
            verdict = {"kind": "wholly", "sense_of": int(new_sense_card_ids[0])}
        verdict |= {"token": uuid4().hex, "seen": self.acknowledged_tokens.get(card_id, ""), "seconds": 1}
        start_time = time.perf_counter()
        self.term_state |= self.client.post(f"/p/1/cards/{card_id}/verdict/", json=verdict).json()
        self.response_seconds.append(time.perf_counter() - start_time)
        self.acknowledged_tokens[card_id] = verdict["token"]
        if self.rng.random() < 0.1:  # simulate a retry after a lost response
            self.client.post(f"/p/1/cards/{card_id}/verdict/", json=verdict)


def simulate_annotators(site: AppInstance, corpus: Path, seconds: float, *serve_options: object) -> SimulationResult:
    site.run_command("import", "corpus", corpus, "--project", "Load")
    logins = json.loads(site.run_python(CREATE_SESSIONS_SCRIPT))
    site.start_server(*serve_options)
    admin, *clients = (_build_session_client(site, session) for _, session in logins)
    words = cycle(_list_frequent_words(corpus))

    def start_run(number: int) -> str:
        admin.post("/p/1/runs/new/", corpus=1, terms="\n".join(islice(words, TERMS_PER_RUN)), start="")
        return f"/p/1/runs/{number}/"

    admin.wait_for_page_jobs(start_run(1))
    annotators = [Annotator(client, user) for client, (user, _) in zip(clients, logins[1:], strict=True)]
    for annotator in annotators:
        annotator.review_next_card()
    run_count, run_page = 1, start_run(2)
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(ANNOTATOR_COUNT) as pool:
        futures = [pool.submit(annotator.review_until, deadline) for annotator in annotators]
        while admin.wait_for_page_jobs(run_page) and time.monotonic() < deadline:
            run_count += 1
            run_page = start_run(run_count + 1)
        for future in futures:
            future.result()
    assert "Traceback" not in site.log_path.read_text(), "The server logged an error."

    count_differences = Counter(map(tuple, json.loads(site.run_python(LIST_VERDICTS_SCRIPT))))
    count_differences.subtract(
        (annotator.user_id, *verdict) for annotator in annotators for verdict in annotator.acknowledged_tokens.items()
    )
    mismatches = {(user, card) for (user, card, _), difference in count_differences.items() if difference}
    return SimulationResult(
        [duration for annotator in annotators for duration in annotator.response_seconds], run_count, len(mismatches)
    )


def _build_session_client(site: AppInstance, session: str) -> PageClient:
    client = PageClient(site)
    client.session.cookies.set("sensewright_session", session, domain="127.0.0.1")
    client.get("/")
    return client


def _list_frequent_words(corpus: Path) -> list[str]:
    text = " ".join(document.text for document in islice(read_corpus([corpus]), 2000))
    return [word for word, _ in Counter(re.findall(r"\b[a-z]{4,}\b", text)).most_common(50 * TERMS_PER_RUN)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, closing(AppInstance(Path(directory))) as site:
        result = simulate_annotators(site, args.corpus, args.seconds, "--processes", 1)
    quantiles_ms = quantiles((1000 * duration for duration in result.response_seconds), n=20)
    print(f"{len(result.response_seconds):,} verdicts during {result.run_count} runs, with no error")
    print(f"response time: {quantiles_ms[9]:.0f} ms median, {quantiles_ms[18]:.0f} ms 95th percentile")
    print(f"{result.mismatch_count} lost or stored twice")
    sys.exit(bool(result.mismatch_count))


if __name__ == "__main__":
    main()

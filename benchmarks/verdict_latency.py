"""Measures the time to save a verdict, through the review page's endpoint and through the API.

    python -m benchmarks.verdict_latency [--only SCENARIO...] [--profile]

It calls the application in this process, on SQLite and the demo. The exit status is 1 if a median CPU time is
above the target.
"""

import argparse
import cProfile
import json
import os
import pstats
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from statistics import median
from uuid import uuid4

import django
import numpy as np

from curator.config.data_directory import initialize_data_directory

TARGET_MS = 50
REPEAT_COUNT = 7
# The size of the judged card (None keeps the demo's), and the number of decisions that the term already has.
SCENARIOS = {"small-card": (None, 0), "long-log": (None, 1000), "million-occurrences": (1_000_000, 0)}


class VerdictBenchmark:
    """A project with the demo's term PCA. Django must be set up first."""

    def __init__(self, name: str, card_size: int | None, profiler: cProfile.Profile | None) -> None:
        from django.contrib.auth.models import User

        from curator.imports.services import import_corpus
        from curator.projects.job_handlers import DEMO_DIRECTORY
        from inventory.actions.projects import create_project
        from tests.support.projects import MemberClient, run_queued_jobs

        self.member = MemberClient(create_project(User.objects.create_superuser(name), name))
        self.card_size, self.profiler = card_size, profiler
        self.durations: dict[str, list[tuple[float, float]]] = defaultdict(list)  # CPU and wall seconds
        import_corpus(self.member.actor, [DEMO_DIRECTORY / "corpus.jsonl"], "demo")
        run_queued_jobs()

    def run_induction(self):
        """Run PCA, and return its first card with `card_size` occurrences."""
        from inventory.actions.projection import project_decisions
        from tests.support.api_review import ApiReviewer
        from tests.support.projects import list_term_cards

        ApiReviewer(self.member).run_induction()
        card = list_term_cards("PCA")[0]
        if self.card_size:
            _enlarge_card(card, self.card_size)
            project_decisions(self.member.actor.project, card.term_run.term, update_coverage=True)
        return card

    def append_decisions(self, card, count: int) -> None:
        from inventory.actions.decisions import append_decision
        from inventory.actions.projection import project_decisions
        from inventory.models import Decision

        actor, term = self.member.actor, card.term_run.term
        with django.db.transaction.atomic():
            for number in range(count):  # the last is a withdrawal
                outcome = "unclear" if number < count - 1 else ""
                append_decision(actor, term, Decision.Type.VERDICT, card=card, outcome=outcome)
            project_decisions(actor.project, term)

    def measure_verdicts(self, label: str, card) -> None:
        """Give a verdict on `card` through each endpoint, and undo it."""
        from inventory.queries.review import load_verdict_statuses

        member = self.member
        for endpoint in ("page", "API") * REPEAT_COUNT:
            status = load_verdict_statuses(member.actor, card.term_run).get(card.pk)
            body = {"kind": "new", "name": uuid4().hex, "token": uuid4().hex, "seen": status.token if status else ""}
            with self._measure_duration(f"{label}, {endpoint}"):
                response = (
                    member.client.post(member.build_url("verdict", card.pk), json.dumps(body), "application/json")
                    if endpoint == "page"
                    else member.call_api("PUT", f"/cards/{card.pk}/verdict", body)
                )
            assert response.status_code == 200, response.content
            with self._measure_duration(f"{label}, undo"):
                response = member.call_api("POST", "/undo", {"token": body["token"]})
            assert response.status_code < 300, response.content

    @contextmanager
    def _measure_duration(self, label: str) -> Iterator[None]:
        cpu_start, wall_start = time.thread_time(), time.perf_counter()
        with self.profiler or nullcontext():
            yield
        self.durations[label].append((time.thread_time() - cpu_start, time.perf_counter() - wall_start))


def _enlarge_card(card, size: int) -> None:
    """Add synthetic occurrences to `card`. Their offsets are beyond the text, which a verdict does not read."""
    from induction.pipeline.result_store import load_assignments, save_assignments
    from induction.results import Assignments

    term_run, added_count = card.term_run, size - card.size
    assignments, rng = load_assignments(term_run.assignments_file), np.random.default_rng(0)
    starts = 100_000 + np.arange(added_count)
    added = Assignments(
        rng.choice(assignments.document, added_count),
        starts,
        starts + 3,
        np.full(added_count, card.position),
        rng.random(added_count),
    )
    arrays = {name: np.concatenate([array, getattr(added, name)]) for name, array in vars(assignments).items()}
    corpus_order = np.lexsort([arrays["start"], arrays["document"]])
    save_assignments(
        term_run.assignments_file, Assignments(**{name: array[corpus_order] for name, array in arrays.items()})
    )
    card.size, term_run.occurrences = size, len(corpus_order)
    card.save(update_fields=["size"])
    term_run.save(update_fields=["occurrences"])


def measure_scenario(name: str, profiler: cProfile.Profile | None) -> dict[str, list[tuple[float, float]]]:
    card_size, decision_count = SCENARIOS[name]
    benchmark = VerdictBenchmark(name, card_size, profiler)
    older_card = benchmark.run_induction()
    benchmark.append_decisions(older_card, decision_count)
    benchmark.measure_verdicts("one run", older_card)
    newer_card = benchmark.run_induction()
    benchmark.measure_verdicts("two runs", newer_card)
    assert benchmark.member.submit_verdict(older_card, "unclear").status_code == 200
    benchmark.measure_verdicts("correction in older run", older_card)
    return benchmark.durations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--profile", action="store_true", help="print a profile, which inflates the times")
    options = parser.parse_args()
    profiler, is_target_missed = cProfile.Profile(time.thread_time) if options.profile else None, False
    with tempfile.TemporaryDirectory() as directory:
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        os.environ.update(SENSEWRIGHT_HOME=f"{directory}/home", DJANGO_SETTINGS_MODULE="curator.settings")
        initialize_data_directory()
        django.setup()
        from django.test.utils import setup_test_environment

        from curator.operations.upgrade import upgrade_database

        setup_test_environment()
        upgrade_database()
        for name in options.only:
            for label, durations in measure_scenario(name, profiler).items():
                cpu_ms, wall_ms = (1000 * median(seconds) for seconds in zip(*durations, strict=True))
                is_target_missed |= cpu_ms > TARGET_MS
                suffix = "  MISSED" if cpu_ms > TARGET_MS else ""
                print(f"{name:<21}{label:<32}{cpu_ms:6.0f} ms CPU{wall_ms:6.0f} ms wall{suffix}", flush=True)
    if profiler:
        pstats.Stats(profiler).sort_stats("cumulative").print_stats(r"curator/|inventory/|induction/|numpy/", 40)
    sys.exit(is_target_missed)


if __name__ == "__main__":
    main()

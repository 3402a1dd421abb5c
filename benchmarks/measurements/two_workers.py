"""The per-term stage with one and two workers, including process start-up."""

import time
from collections.abc import Iterator

from benchmarks.harness import BenchmarkContext, Metric
from induction.index import Index
from induction.pipeline.runner import induce_terms, prepare_workspace
from induction.settings import RunSettings
from sensewright.records import TermEntry
from sensewright.terms import Term


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    entries = [TermEntry(Term.from_name(name)) for name in context.terms]
    seconds, cards = {}, {}
    for worker_count in (1, 2):
        workspace = prepare_workspace(Index(context.index_directory), RunSettings())
        start_time = time.perf_counter()
        cards[worker_count] = [
            (result.candidates, result.assignments.candidate.tobytes(), result.assignments.p.tobytes())
            for result in induce_terms(workspace, entries, worker_count=worker_count)
        ]
        seconds[worker_count] = time.perf_counter() - start_time
    yield Metric("one worker", seconds[1], "s")
    yield Metric("two workers, times as fast", seconds[1] / seconds[2], "x", min_value=1.7)
    mismatch_count = sum(serial != parallel for serial, parallel in zip(cards[1], cards[2], strict=True))
    yield Metric("terms whose results differ", mismatch_count, "", max_value=0)

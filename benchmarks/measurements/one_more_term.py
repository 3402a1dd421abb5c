"""The whole `induce` command for one term, on an existing index."""

from collections.abc import Iterator
from statistics import median

from benchmarks.harness import BenchmarkContext, Metric

_TERM_COUNT = 7


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    terms = context.terms[:: max(len(context.terms) // _TERM_COUNT, 1)][:_TERM_COUNT]
    seconds = median(
        context.run_induce(context.corpus, [term], "--index", context.index_directory).seconds for term in terms
    )
    yield Metric(f"time, median of {len(terms)} terms", seconds, "s")
    yield Metric("share of the first run", seconds / context.first_run.seconds, "", max_value=0.05)

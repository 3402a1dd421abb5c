"""`induce` with no existing index, on a corpus scaled by `--times`."""

import shutil
from collections.abc import Iterator

from benchmarks.harness import GB, BenchmarkContext, Metric
from benchmarks.large_corpus import write_large_corpus
from induction.index import Index


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    size_factor, first_run = context.options.times, context.first_run
    large_corpus, index_directory = (
        context.scratch_directory / "large.jsonl",
        context.scratch_directory / "large-index",
    )
    write_large_corpus(context.corpus, large_corpus, size_factor)
    usage = context.run_induce(large_corpus, context.terms, "--index", index_directory)
    yield Metric("corpus", large_corpus.stat().st_size / GB, "GB")
    yield Metric(
        "vocabulary, times the task's",
        len(Index(index_directory).words) / len(Index(context.index_directory).words),
        "x",
    )
    yield Metric("time", usage.seconds, "s")
    yield Metric("times the first run", usage.seconds / first_run.seconds, "x", max_value=round(1.1 * size_factor, 1))
    yield Metric("peak memory", usage.gigabytes, "GB", max_value=4)
    yield Metric("index on disk", sum(file.stat().st_size for file in index_directory.rglob("*")) / GB, "GB")
    large_corpus.unlink()
    shutil.rmtree(index_directory, ignore_errors=True)

"""`induce` with no existing index, against the paper's pipeline on scikit-learn and gensim."""

from collections.abc import Iterator

from benchmarks.harness import BenchmarkContext, Metric, measure_script


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    yield Metric("time", context.first_run.seconds, "s")
    yield Metric("peak memory", context.first_run.gigabytes, "GB", max_value=2)
    if context.options.baseline:
        baseline = measure_script(
            context.options.baseline, context.options.task, context.scratch_directory / "baseline", "--skip-gram"
        )
        yield Metric("the baseline's time", baseline.seconds, "s")
        yield Metric("times as fast as the baseline", baseline.seconds / context.first_run.seconds, "x", min_value=12)

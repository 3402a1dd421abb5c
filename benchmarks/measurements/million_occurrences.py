"""`induce` on the rarest word with at least a million occurrences, or else the most frequent word."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import BenchmarkContext, Metric
from induction.index import Index


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    index = Index(context.index_directory)
    frequent_word_ids = np.flatnonzero(index.word_counts >= min(1_000_000, index.word_counts.max()))
    word_id = frequent_word_ids[index.word_counts[frequent_word_ids].argmin()]
    usage = context.run_induce(context.corpus, [index.words[word_id]], "--index", context.index_directory)
    with (context.output_directory / "occurrences.tsv").open("rb") as file:
        row_count = sum(1 for _ in file) - 1
    yield Metric(
        f"occurrences of '{index.words[word_id]}' assigned", row_count, "", min_value=int(index.word_counts[word_id])
    )
    yield Metric("time", usage.seconds, "s")
    yield Metric("peak memory", usage.gigabytes, "GB", max_value=4)

"""The time to add 1% more documents to an index and search them."""

import random
import shutil
import time
from collections.abc import Iterator
from itertools import islice

import msgspec

from benchmarks.harness import BenchmarkContext, Metric
from benchmarks.large_corpus import iter_perturbed_records
from induction.index import build_index, find_occurrences
from sensewright.formats.corpus import read_corpus
from sensewright.terms import Term
from tests.support.index_import import import_documents


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    index_directory, additions_path = (context.scratch_directory / "growing", context.scratch_directory / "more.jsonl")
    start_time = time.perf_counter()
    document_count = build_index(read_corpus([context.corpus]), index_directory).document_count
    first_import_seconds = time.perf_counter() - start_time

    new_records = islice(iter_perturbed_records(context.corpus, 1, random.Random(0)), 0, None, 100)
    additions_path.write_bytes(msgspec.json.Encoder().encode_lines(new_records))
    start_time = time.perf_counter()
    index = import_documents(read_corpus([additions_path]), index_directory)
    occurrences = find_occurrences(index, Term.from_name("results"))
    seconds = time.perf_counter() - start_time
    shutil.rmtree(index_directory, ignore_errors=True)

    yield Metric("the first import", first_import_seconds, "s")
    yield Metric("hits in the new documents", int((occurrences.document >= document_count).sum()), "", min_value=1)
    yield Metric("1% more, as a share of the first import", seconds / first_import_seconds, "", max_value=0.1)

"""Inputs, resource measurement and the cached first run that the speed benchmarks share."""

import argparse
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil

MANAGE_SCRIPT = Path(__file__).resolve().parents[1] / "manage.py"
GB = 1e9
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Metric:
    name: str
    value: float
    unit: str
    min_value: float | None = None
    max_value: float | None = None

    @property
    def misses_target(self) -> bool:
        too_low = self.min_value is not None and self.value < self.min_value
        return too_low or (self.max_value is not None and self.value > self.max_value)


@dataclass(frozen=True)
class ResourceUsage:
    seconds: float
    # Peak resident memory summed over all processes. A shared page counts once per process.
    gigabytes: float


def measure_script(*command: object) -> ResourceUsage:
    """Run the Python script and arguments in `command`, and return its duration and peak memory."""
    start_time, peak_bytes = time.perf_counter(), 0
    process = subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    while process.returncode is None:
        with suppress(psutil.Error):
            root = psutil.Process(process.pid)
            peak_bytes = max(
                peak_bytes, sum(member.memory_info().rss for member in (root, *root.children(recursive=True)))
            )
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return ResourceUsage(time.perf_counter() - start_time, peak_bytes / GB)


class BenchmarkContext:
    def __init__(self, options: argparse.Namespace, scratch_directory: Path) -> None:
        self.options = options
        self.scratch_directory = scratch_directory
        self.corpus: Path = options.task / "corpus.jsonl"
        self.terms: list[str] = (options.task / "terms.txt").read_text(encoding="utf-8").splitlines()
        self.output_directory = scratch_directory / "out"

    def run_induce(self, corpus: Path, terms: list[str], *options: object) -> ResourceUsage:
        """Run `induce` on `corpus`. The results stay in `output_directory` until the next call."""
        terms_file = self.scratch_directory / "terms.txt"
        terms_file.write_text("\n".join(terms), encoding="utf-8")
        return measure_script(
            MANAGE_SCRIPT, "induce", corpus, "--terms", terms_file, "--out", self.output_directory, *options
        )

    @cached_property
    def first_run(self) -> ResourceUsage:
        """The resource usage of `induce` on the whole task, with no existing index."""
        return self.run_induce(self.corpus, self.terms, "--index", self.scratch_directory / "index")

    @property
    def index_directory(self) -> Path:
        """The directory with the index and vectors of the first run."""
        _ = self.first_run
        return self.scratch_directory / "index"

"""Prints the speed and memory figures of docs/speed.md.

    python -m benchmarks.speed TASK [--only NAME...]

TASK is a directory with corpus.jsonl and terms.txt. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import BenchmarkContext, Metric

# Each is a module in `benchmarks.measurements` with `measure_metrics(context) -> Iterator[Metric]`.
MEASUREMENTS = (
    "first-run",
    "web-app",
    "features",
    "one-more-term",
    "more-documents",
    "two-workers",
    "million-occurrences",
    "rare-sense",
    "large-project",
    "larger-corpus",
)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure speed and memory against the targets.")
    parser.add_argument("task", type=Path, help="a directory with corpus.jsonl and terms.txt")
    parser.add_argument(
        "--only", nargs="+", choices=MEASUREMENTS, default=MEASUREMENTS, metavar="NAME", help=", ".join(MEASUREMENTS)
    )
    parser.add_argument("--baseline", type=Path, metavar="SCRIPT", help="run this as SCRIPT TASK OUT --skip-gram")
    parser.add_argument("--times", type=int, default=10, help="size factor of the larger corpus")
    parser.add_argument("--scratch", type=Path, help="needs 4 times the size of the largest corpus")
    options = parser.parse_args()
    missed_target = False
    with TemporaryDirectory(dir=options.scratch) as scratch_directory:
        context = BenchmarkContext(options, Path(scratch_directory))
        for name in options.only:
            for metric in import_module(f"benchmarks.measurements.{name.replace('-', '_')}").measure_metrics(context):
                print(f"{name:<21}{_format_row(metric)}", flush=True)
                missed_target |= metric.misses_target
    sys.exit(missed_target)


def _format_row(metric: Metric) -> str:
    bounds = (("at least", metric.min_value), ("at most", metric.max_value))
    target = ", ".join(f"{side} {bound:g}" for side, bound in bounds if bound is not None)
    value = f"{metric.value:,}" if isinstance(metric.value, int) else f"{metric.value:.3g}"
    suffix = "  MISSED" if metric.misses_target else ""
    return f"{metric.name:<46}{value:>11} {metric.unit:<6}{target}{suffix}".rstrip()


if __name__ == "__main__":
    main()

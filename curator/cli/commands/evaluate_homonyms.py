"""Runs Toddenroth's experiment on files, with no project or database."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path

from curator.cli.file_index import open_corpus_index, open_index_directory
from curator.cli.parameter_options import add_parameter_options
from curator.cli.read_options import add_read_options, report_read_problems
from curator.cli.terminal import show_progress_bar
from induction.homonyms.config import HomonymExperimentConfig
from induction.homonyms.experiment import build_datasets, run_experiment
from induction.homonyms.results import HomonymExperimentResult, Quartiles
from induction.index import Index, build_index
from induction.parameters import build_settings
from induction.vectors import TRAINED_SOURCES
from sensewright.errors import UserError
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadOptions
from sensewright.progress import ProgressCallback
from sensewright.records import Document, TermEntry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inventory", nargs="+", type=Path, metavar="INVENTORY", help="one with labelled contexts")
    add(
        "--corpus",
        nargs="+",
        type=Path,
        metavar="CORPUS",
        help="what counts and skip-gram are trained on (default: the inventory's own text)",
    )
    add("--index", type=Path, metavar="DIR", help="keep the index and vectors here; it holds the corpus's text")
    add("--json", action="store_true", help="print JSON, with every sample's AUC and the plots' points")
    add_parameter_options(parser, HomonymExperimentConfig)
    parser.set_defaults(
        **asdict(HomonymExperimentConfig()) | {"terms": [], "vectors": None}
    )  # argparse appends to a default
    add_read_options(parser, "corpus")


def run_command(args: argparse.Namespace) -> None:
    config = build_settings(HomonymExperimentConfig, vars(args))
    with report_read_problems() as report:
        entries = read_inventory(args.inventory, ReadOptions(skip_damaged=args.skip_damaged), report).terms
    build_datasets(entries, config)  # validates the inventory before the corpus is read
    needs_index = any(name in TRAINED_SOURCES for name in config.vectors)
    with (
        show_progress_bar() as progress,
        _open_training_index(args, entries, progress) if needs_index else nullcontext() as index,
    ):
        result = run_experiment(entries, config, index, progress)
    if result.left_out:
        print(f"Left out, for want of two senses with enough contexts: {', '.join(result.left_out)}.", file=sys.stderr)
    if args.json:
        summaries = [asdict(summary) | {"auc": summary.auc._asdict()} for summary in result.compute_summaries()]
        print(json.dumps({"summaries": summaries, **asdict(result)}))
    else:
        _print_table(result)


@contextmanager
def _open_training_index(
    args: argparse.Namespace, entries: Sequence[TermEntry], progress: ProgressCallback
) -> Iterator[Index]:
    """Yield the index of `args.corpus` or, without one, of the inventory's unlabelled context texts."""
    if args.corpus:
        with open_corpus_index(args, progress) as index:
            yield index
        return
    if args.index:
        raise UserError("--index keeps the index of a corpus, so give --corpus too.")
    texts = sorted({context.text for entry in entries for sense in entry.senses for context in sense.contexts})
    documents = (Document(str(number), text) for number, text in enumerate(texts))
    with open_index_directory(None) as directory, closing(build_index(documents, directory, progress)) as index:
        yield index


def _print_table(result: HomonymExperimentResult) -> None:
    print(f"{'':24}{'vectors':24}{'stop words':12}median AUC (quartiles)")
    for term in result.terms:
        for trial in term.trials:
            print(_format_row(term.term, trial.vectors, trial.filtered, trial.quartiles))
    print()
    for summary in result.compute_summaries():
        gains = (
            (summary.gain_from_vectors, f"over {result.baseline}"),
            (summary.gain_from_filtering, "from filtering"),
        )
        suffix = ", ".join(f"{points:+.1f} points {source}" for points, source in gains if points is not None)
        print(f"{_format_row('All terms', summary.vectors, summary.filtered, summary.auc)}  {suffix}".rstrip())


def _format_row(term: str, vectors: str, filtered: bool, auc: Quartiles) -> str:
    stop_words = "removed" if filtered else "kept"
    return f"{term:23} {vectors:23} {stop_words:12}{auc.median:.3f} ({auc.lower:.3f} to {auc.upper:.3f})"

"""Finds the senses of terms in corpus files, with no project or database."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from curator.cli.file_index import open_corpus_index
from curator.cli.parameter_options import add_parameter_options
from curator.cli.read_options import add_read_options
from curator.cli.terminal import show_progress_bar
from induction.methods import METHODS
from induction.parameters import build_settings
from induction.pipeline.result_files import write_results
from induction.pipeline.runner import induce_terms, prepare_workspace
from induction.settings import RunSettings
from sensewright.errors import UserError
from sensewright.formats.term_list import read_terms
from sensewright.records import TermEntry

_MAX_LISTED_TERMS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", type=Path, metavar="CORPUS", help="files, directories or archives")
    parser.add_argument("--terms", required=True, type=Path, metavar="FILE", help="one term a line")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="for senses.jsonl and occurrences.tsv")
    parser.add_argument(
        "--index", type=Path, metavar="DIR", help="keep the index and vectors here; it holds the corpus's text"
    )
    parser.add_argument("--workers", type=int, metavar="N", help="processes for the terms (default: one a core)")
    add_parameter_options(parser, RunSettings, method=METHODS)
    add_read_options(parser, "corpus")


def run_command(args: argparse.Namespace) -> None:
    settings = build_settings(RunSettings, vars(args))
    entries = [TermEntry(term) for term in read_terms(args.terms)]
    _check_writable(args.out)
    with show_progress_bar() as progress, open_corpus_index(args, progress) as index:
        workspace = prepare_workspace(index, settings, progress)
        with closing(induce_terms(workspace, entries, progress, args.workers)) as results:
            terms_by_status = write_results(index, results, args.out)
    scope = "documents of that type or date" if settings.has_document_filter else "the corpus"
    _print_terms(f"Not in {scope}", terms_by_status["absent"])
    _print_terms("Too rare to split into senses (copies of a passage count once)", terms_by_status["too-rare"])
    print(f"Found senses for {len(terms_by_status['found']):,} of {len(entries):,} terms. They are in {args.out}.")


def _check_writable(output_directory: Path) -> None:
    """Fail before the corpus is read if `output_directory` cannot be written."""
    existing_ancestor = next(path for path in (output_directory, *output_directory.resolve().parents) if path.exists())
    if not (existing_ancestor.is_dir() and os.access(existing_ancestor, os.W_OK)):
        raise UserError(f"Cannot write to {output_directory}, since {existing_ancestor} is a file or is read-only.")


def _print_terms(heading: str, names: Sequence[str]) -> None:
    if names:
        suffix = f" and {len(names) - _MAX_LISTED_TERMS:,} more" if len(names) > _MAX_LISTED_TERMS else ""
        print(f"{heading}: {', '.join(names[:_MAX_LISTED_TERMS])}{suffix}.", file=sys.stderr)

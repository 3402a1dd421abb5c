"""Labels corpus files with a disambiguator, as a stream."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from curator.cli.read_options import add_read_options, build_read_options, report_read_problems
from induction.disambiguation import load_model
from induction.disambiguation.corpus_labels import TSV_HEADER, LabelFormatter, predict_corpus
from induction.storage.atomic_write import write_atomically
from sensewright.errors import UserError
from sensewright.formats.corpus import read_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", type=Path, metavar="CORPUS", help="files, directories or archives")
    parser.add_argument("--model", required=True, type=Path, metavar="FILE", help="exported, or from 'train'")
    parser.add_argument("--out", type=Path, metavar="FILE", help="for the TSV (default: standard output)")
    add_read_options(parser, "corpus")
    parser.set_defaults(ask_patient_column=False)  # labels do not depend on patients


def run_command(args: argparse.Namespace) -> None:
    model = load_model(args.model)
    table = LabelFormatter(model)
    with report_read_problems() as report, _open_output(args.out) as file:
        file.write(TSV_HEADER)
        for documents, predictions in predict_corpus(model, read_corpus(args.corpus, build_read_options(args), report)):
            file.write(table.format_rows([document.id for document in documents], predictions))


@contextmanager
def _open_output(path: Path | None) -> Iterator[IO[bytes]]:
    if path is None:
        yield sys.stdout.buffer
        return
    try:
        with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            yield file
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None

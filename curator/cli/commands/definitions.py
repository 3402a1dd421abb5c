"""Prints the abbreviations that a corpus defines, as TSV."""

import argparse
import sys
from pathlib import Path

from curator.cli.read_options import add_read_options, build_read_options, report_read_problems
from induction.expansion.definitions import find_definitions
from sensewright.formats.corpus import read_corpus
from sensewright.formats.tsv import format_tsv_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="CORPUS", help="files, directories or archives")
    add_read_options(parser, "corpus")
    parser.set_defaults(ask_patient_column=False)  # the output does not depend on patients


def run_command(args: argparse.Namespace) -> None:
    with report_read_problems() as report:
        for document_index, document in enumerate(read_corpus(args.files, build_read_options(args), report)):
            if not document_index:  # deferred, so that an unreadable file prints no header
                sys.stdout.buffer.write(format_tsv_line("doc", "short", "long").encode())
            lines = (
                format_tsv_line(document.id, short_form, long_form)
                for short_form, long_form, _ in find_definitions(document.text)
            )
            sys.stdout.buffer.write("".join(dict.fromkeys(lines)).encode())

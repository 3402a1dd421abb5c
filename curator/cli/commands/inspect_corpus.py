"""Prints the documents that an import would read, as JSON Lines."""

import argparse
import sys
from pathlib import Path

import msgspec

from curator.cli.read_options import add_read_options, build_read_options, report_read_problems
from sensewright.formats.corpus import read_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="files, directories or archives")
    add_read_options(parser, "corpus")


def run_command(args: argparse.Namespace) -> None:
    with report_read_problems() as report:
        for document in read_corpus(args.files, build_read_options(args), report):
            optional_fields = {"patient": document.patient, "date": document.date, "type": document.kind}
            record = {"id": document.id, "text": document.text} | {
                key: value for key, value in optional_fields.items() if value
            }
            sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")

"""Prints the senses that an import would read, as JSON Lines."""

import argparse
import sys
from pathlib import Path

import msgspec

from curator.cli.read_options import add_read_options, build_read_options, report_read_problems
from sensewright.formats.inventory import read_inventory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="files, directories or archives")
    add_read_options(parser, "inventory")


def run_command(args: argparse.Namespace) -> None:
    with report_read_problems() as report:
        for entry in read_inventory(args.files, build_read_options(args), report).terms:
            for sense in entry.senses:
                record = {"term": entry.term.name, "name": sense.label or sense.id}
                details = msgspec.to_builtins(sense) | {"contexts": len(sense.contexts)}
                record |= {key: value for key, value in details.items() if value and key != "name"}
                sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")

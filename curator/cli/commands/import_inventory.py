import argparse
from pathlib import Path

from curator.cli.job_execution import follow
from curator.cli.project_option import add_project_option, importing_into
from curator.cli.read_options import add_read_options, read_options
from curator.imports.services import import_inventory


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="files, folders or archives")
    add_project_option(parser, "; it is created if need be")
    add_read_options(parser, "inventory")


def run(args: argparse.Namespace) -> None:
    with importing_into(args.project) as actor:
        follow(import_inventory(actor, args.files, read_options(args)))

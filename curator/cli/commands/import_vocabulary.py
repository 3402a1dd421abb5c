import argparse
from pathlib import Path

from curator.cli.job_execution import run_job_in_foreground
from curator.cli.project_option import add_project_option, open_import_project
from curator.cli.read_options import add_read_options, build_read_options
from curator.imports.services import import_vocabulary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="UMLS RRF, MeSH XML or a table")
    add_project_option(parser, "; it is created if need be")
    parser.add_argument("--name", default="", help="a vocabulary of this name is replaced (default: from the file)")
    add_read_options(parser, "vocabulary")


def run_command(args: argparse.Namespace) -> None:
    with open_import_project(args.project) as actor:
        run_job_in_foreground(import_vocabulary(actor, args.files, args.name, build_read_options(args)))

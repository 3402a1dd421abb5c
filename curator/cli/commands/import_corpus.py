import argparse
from pathlib import Path

from curator.cli.job_execution import run_job_in_foreground
from curator.cli.project_option import add_project_option, open_import_project
from curator.cli.read_options import add_read_options, build_read_options
from curator.imports.services import import_corpus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="files, directories or archives")
    add_project_option(parser, "; it is created if need be")
    parser.add_argument("--name", default="", help="of a new corpus, or of one to add to (default: from the file)")
    parser.add_argument(
        "--deleted-documents",
        choices=["skip", "import"],
        default="ask",
        help="what to do with documents that were deleted from this project earlier (default: stop)",
    )
    add_read_options(parser, "corpus")


def run_command(args: argparse.Namespace) -> None:
    with open_import_project(args.project) as actor:
        run_job_in_foreground(import_corpus(actor, args.files, args.name, build_read_options(args)))

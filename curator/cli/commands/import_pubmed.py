import argparse

from curator.cli.job_execution import run_job_in_foreground
from curator.cli.project_option import add_project_option, open_import_project
from curator.imports.services import import_pubmed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="as typed into PubMed. It is sent to NCBI")
    add_project_option(parser, "; it is created if need be")
    parser.add_argument("--name", default="", help="of a new corpus, or of one to add to (default: the query)")
    parser.epilog = "With a key in NCBI_API_KEY, NCBI allows 10 requests a second instead of 3."


def run_command(args: argparse.Namespace) -> None:
    with open_import_project(args.project) as actor:
        run_job_in_foreground(import_pubmed(actor, args.query, args.name))

import argparse
from pathlib import Path

from curator.cli.job_execution import run_job_in_foreground
from curator.cli.parameter_options import add_parameter_options
from curator.cli.project_option import add_corpus_option, add_project_option, get_operator, select_corpus
from curator.runs.services import start_run
from induction.methods import METHODS
from induction.parameters import build_settings
from induction.settings import RunSettings
from inventory.queries.terms import apply_project_spellings, list_project_terms
from sensewright.formats.term_list import read_terms


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_option(parser)
    add_corpus_option(parser)
    parser.add_argument("--terms", type=Path, metavar="FILE", help="one a line (default: the inventory's)")
    add_parameter_options(parser, RunSettings, method=METHODS)


def run_command(args: argparse.Namespace) -> None:
    actor = get_operator(args.project)
    if Path(args.vectors or "").is_file():
        args.vectors = str(Path(args.vectors).resolve())  # a server's worker may take part
    if args.terms:
        terms = apply_project_spellings(actor, read_terms(args.terms))
    else:
        terms = [term.rule for term in list_project_terms(actor)]
    run_job_in_foreground(
        start_run(actor, select_corpus(actor, args.corpus), terms, build_settings(RunSettings, vars(args)))
    )

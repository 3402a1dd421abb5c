"""Runs the sensitivity analysis on files, with no project or database."""

import argparse
import json
from dataclasses import asdict

from curator.cli.evaluation_command import add_arguments, evaluate_files, print_table
from induction.evaluation.experiment import evaluate_sweep

__all__ = ["add_arguments", "run_command"]


def run_command(args: argparse.Namespace) -> None:
    evaluation = evaluate_files(args, evaluate_sweep)
    if args.json:
        print(json.dumps(asdict(evaluation)))
    else:
        print_table(evaluation)

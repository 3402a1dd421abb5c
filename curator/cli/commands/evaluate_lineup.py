"""Runs the police line-up evaluation on files, with no project or database."""

import argparse
import json
from dataclasses import asdict

from curator.cli.evaluation_command import add_arguments, evaluate_files, print_table
from induction.evaluation.experiment import evaluate_lineup

__all__ = ["add_arguments", "run_command"]

_METRIC_NAMES = (
    "area",
    "spread",
    "anchored_area",
    "ari",
    "b_cubed",
    "senses_found",
    "not_above",
    "precision",
    "recall",
)


def run_command(args: argparse.Namespace) -> None:
    evaluation = evaluate_files(args, evaluate_lineup)
    if not args.json:
        print_table(evaluation)
        return
    metrics = {name: {score.method: getattr(score, name) for score in evaluation.scores} for name in _METRIC_NAMES}
    print(json.dumps({**metrics, "k": args.k, "data": asdict(evaluation.data)}))

"""Makes a disambiguator from inventory files, with no project or database."""

import argparse
import sys
from pathlib import Path

from curator.cli.terminal import show_progress_bar
from curator.cli.training_files import add_training_arguments, read_training_files
from induction.disambiguation import save_model, train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="where to write the model")
    add_training_arguments(parser)


def run_command(args: argparse.Namespace) -> None:
    inventory, corpora = read_training_files(args)
    with show_progress_bar() as progress:
        model = train(inventory, corpora, progress)
    save_model(model, args.out)
    for note in model.notes:
        print(note, file=sys.stderr)
    print(f"Wrote {args.out}, for {len(model.terms):,} of {len(inventory.terms):,} terms.")

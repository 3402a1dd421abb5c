"""Cross-validates the default disambiguator on an inventory's labelled contexts."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curator.cli.terminal import show_progress_bar
from curator.cli.training_files import add_training_arguments, read_training_files
from induction.disambiguation.cross_validation import FOLD_COUNT, TermScore, compute_macro_accuracy, cross_validate
from induction.disambiguation.training import prepare_training_sets
from induction.storage.atomic_write import write_atomically
from sensewright.errors import UserError
from sensewright.formats.tsv import format_tsv_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, each term's too")
    parser.add_argument("--predictions", type=Path, metavar="FILE", help="write each context's predicted sense, as TSV")
    add_training_arguments(parser)


def run_command(args: argparse.Namespace) -> None:
    inventory, corpora = read_training_files(args)
    with show_progress_bar() as progress:
        _, training_sets = prepare_training_sets(inventory, corpora, progress)
        scores = [score for training_set in training_sets if (score := cross_validate(training_set))]
    ambiguous_scores = [score for score in scores if score.has_multiple_senses]
    if not ambiguous_scores:
        raise UserError("No term has imported or checked contexts of two senses, so there is nothing to score.")
    if args.predictions:
        _write_predictions(scores, args.predictions)
    metrics = {
        "accuracy": compute_macro_accuracy(ambiguous_scores),
        "commonest_sense": float(
            np.mean([np.bincount(score.true_labels).max() / len(score.true_labels) for score in ambiguous_scores])
        ),
        "false_alarms": float(np.mean([score.is_unknown.mean() for score in ambiguous_scores])),
        "folds": FOLD_COUNT,
        "terms": len(ambiguous_scores),
        "contexts": sum(len(score.true_labels) for score in ambiguous_scores),
        "terms_left_out": len(inventory.terms) - len(ambiguous_scores),
    }
    if args.json:
        print(json.dumps(metrics | {"by_term": {score.entry.term.name: score.accuracy for score in ambiguous_scores}}))
        return
    print(
        "Accuracy {accuracy:.4f} ({folds}-fold, the mean over {terms:,} terms; {contexts:,} contexts).\n"
        "Always giving the commonest sense would score {commonest_sense:.4f}.\n"
        "{false_alarms:.1%} of the contexts were also flagged as none of the known senses.".format(**metrics)
    )
    if excluded_count := metrics["terms_left_out"]:
        print(f"Terms left out, as they lack labelled contexts of two senses: {excluded_count:,}.")


def _write_predictions(scores: Sequence[TermScore], path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with write_atomically(path) as temporary_path, temporary_path.open("w", encoding="utf-8", newline="") as file:
            file.write(format_tsv_line("term", "row", "predicted"))
            for score in scores:
                names = [sense.concept or sense.name or sense.id for sense in score.entry.senses]
                rows = zip((context.row for context in score.contexts), score.predicted_labels, strict=True)
                term = score.entry.term.name
                file.writelines(format_tsv_line(term, str(row), names[sense]) for row, sense in sorted(rows))
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None

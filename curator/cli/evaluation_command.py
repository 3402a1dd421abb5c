"""The options, input and result table shared by `evaluate lineup` and `evaluate sweep`."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from curator.cli.file_index import open_corpus_index
from curator.cli.parameter_options import add_parameter_options
from curator.cli.read_options import add_read_options, report_read_problems
from curator.cli.terminal import show_progress_bar
from induction.evaluation.config import EvaluationConfig, count_term_contexts
from induction.evaluation.results import MIN_TERMS_FOR_COMPARISON, Evaluation
from induction.index import Index
from induction.parameters import build_settings
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadOptions
from sensewright.progress import ProgressCallback
from sensewright.records import TermEntry


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("inventory", nargs="+", type=Path, metavar="INVENTORY", help="one with labelled contexts")
    add("--corpus", nargs="+", type=Path, required=True, metavar="CORPUS", help="files, directories or archives")
    add("--json", action="store_true", help="print JSON, with the curves")
    add("--k", type=int, default=EvaluationConfig.ks[0], metavar="N", help="senses a term (default: %(default)s)")
    add("--index", type=Path, metavar="DIR", help="keep the index and vectors here; it holds the corpus's text")
    add_parameter_options(parser, EvaluationConfig, exclude=["ks"])
    parser.set_defaults(**asdict(EvaluationConfig()))
    add_read_options(parser, "corpus")


def evaluate_files(
    args: argparse.Namespace,
    evaluate: Callable[[Index, Sequence[TermEntry], EvaluationConfig, ProgressCallback], Evaluation],
) -> Evaluation:
    config = build_settings(EvaluationConfig, vars(args) | {"ks": [args.k]})
    with report_read_problems() as report:
        entries = read_inventory(args.inventory, ReadOptions(skip_damaged=args.skip_damaged), report).terms
    config.select_terms(count_term_contexts(entries))  # validates the inventory before the corpus is read
    with show_progress_bar() as progress, open_corpus_index(args, progress) as index:
        evaluation = evaluate(index, entries, config, progress)
    if evaluation.data.left_out:
        print(f"Left out, as too rare in the corpus: {', '.join(evaluation.data.left_out)}.", file=sys.stderr)
    return evaluation


def print_table(evaluation: Evaluation) -> None:
    data = evaluation.data
    print(f"{data.terms:,} terms with {data.senses:,} senses and {data.labelled_contexts:,} labelled contexts")
    if evaluation.has_too_few_terms:
        print(f"Too few terms to compare with the controls, which takes at least {MIN_TERMS_FOR_COMPARISON}.")
    heading = None
    for score in evaluation.scores:
        if heading != (heading := f"{score.parameter} = {score.value}"):
            print(f"\n{heading:20}{'area':>15}{'anchored':>10}{'ARI':>8}{'B-cubed':>9}{'found':>8}")
        has_failed = score.not_above and not evaluation.has_too_few_terms
        warning = f"  does not beat {' or '.join(score.not_above)}" if has_failed else ""
        print(
            f"{score.method:20}{score.area:7.3f} ± {score.spread:.3f}{score.anchored_area:10.3f}"
            f"{score.ari:8.3f}{score.b_cubed:9.3f}{score.senses_found:8.3f}{warning}"
        )

"""Scores suggested names and name-only matches: python -m benchmarks.names BENCH WORK

Matches are against the UMN inventory II. The scorer compares names, so a synonym counts as incorrect.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.quality import score_result
from benchmarks.tasks import BenchmarkTask
from induction.index import find_occurrences
from induction.pipeline.runner import induce_term
from induction.results import TermResult
from induction.suggestions.names_and_matches import describe_candidates
from sensewright.formats.inventory import read_inventory
from sensewright.records import SenseEntry

TASKS = ("pubmed", "half-defined", "clinical")


def load_umn_senses(bench_directory: Path) -> dict[str, Sequence[SenseEntry]]:
    inventory_path = bench_directory.parent / "data/inventories/ClinicalSenseInventoryII_RefinedMasterFile.txt"
    return {entry.term.name: entry.senses for entry in read_inventory([inventory_path]).terms}


def compute_displayed_senses(task: BenchmarkTask, result: TermResult) -> dict[int, str]:
    """Map each card with two or more labelled contexts to the majority sense of its top five, or ""."""
    assignments, gold = result.assignments, task.gold[result.term.name]
    spans = list(zip(task.index.read_column("id", assignments.document), assignments.start.tolist(), strict=True))
    labels = defaultdict(list)
    for row in np.argsort(-assignments.p, kind="stable").tolist():
        if spans[row] in gold and not result.candidates[assignments.candidate[row]].leftover:
            labels[int(assignments.candidate[row])].append(gold[spans[row]])
    return {
        card: sense if 2 * count > len(card_labels[:5]) else ""
        for card, card_labels in labels.items()
        for sense, count in Counter(card_labels[:5]).most_common(1)
        if len(card_labels) >= 2
    }


def iter_metric_values(
    task: BenchmarkTask, result: TermResult, known_senses: Sequence[SenseEntry]
) -> Iterator[tuple[str, float]]:
    same_name, displayed_senses = (task.import_bench_script("score").same_name, compute_displayed_senses(task, result))
    if (named_rate := score_result(task, result, held_out=False).metrics.get("named")) is not None:
        yield "named (terms)", named_rate
    for card, sense in displayed_senses.items():
        if name := result.candidates[card].name:
            yield f"right of the names {result.candidates[card].name_source}", same_name(name, sense)
    if not known_senses:
        return
    cards = describe_candidates(
        task.build_workspace(), find_occurrences(task.index, result.term), result, known_senses
    ).candidates
    for card, sense in displayed_senses.items():
        correct_senses = {
            number
            for number, entry in enumerate(known_senses)
            if any(same_name(name, sense) for name in (entry.name, *entry.variants))
        }
        matched = [match.sense for match in cards[card].matches]
        if sense and correct_senses:
            yield "listed sense: first", not correct_senses.isdisjoint(matched[:1])
            yield "listed sense: among the matches", not correct_senses.isdisjoint(matched)
        if sense:
            yield (f"{'listed' if correct_senses else 'unlisted'} sense: flagged new", bool(cards[card].likely_new))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the directory of prepare.py and score.py")
    parser.add_argument("work", type=Path, help="caches the tasks and their indexes")
    args = parser.parse_args()
    inventory = load_umn_senses(args.bench)
    for name in TASKS:
        task, metrics = BenchmarkTask(name, args.bench, args.work), defaultdict(lambda: ([], []))
        for term_index, term in enumerate(task.terms):
            if task.gold[term.name]:
                for metric, value in iter_metric_values(
                    task, induce_term(task.build_workspace(), term), inventory.get(term.name, ())
                ):
                    metrics[metric][term_index % 2].append(value)
        print(f"{name:40}{'tuning':>16}{'held out':>16}")
        for metric, halves in sorted(metrics.items()):
            print(f"  {metric:38}" + "".join(f"{np.mean(half or np.nan):9.3f} of{len(half):4}" for half in halves))


if __name__ == "__main__":
    main()

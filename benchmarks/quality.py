"""Scores the default method with score.py: python -m benchmarks.quality BENCH WORK [--ablate]

Terms at even indices were used for tuning, and the others are held out.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.fit_auto import CosineBaseline
from benchmarks.tasks import BENCH_TASKS, BenchmarkTask
from induction.expansion import Expansions, collect_expansions
from induction.expansion.phrase_ranking import is_possible_abbreviation
from induction.methods import auto
from induction.methods.auto import clustering, long_forms, term_inducer
from induction.methods.auto.slots import SlotVectors
from induction.methods.auto.weights import load_weights
from induction.pipeline.runner import induce_term
from induction.results import TermResult
from sensewright.terms import Term

METRIC_NAMES = ("coverage", "ari", "senses_found", "rare_found", "named", "all_cards")
_PROBABILITY_BINS = (0.5, 0.7, 0.9, 0.97)


@dataclass(frozen=True)
class TermScore:
    term: Term
    held_out: bool
    metrics: dict[str, float]
    predictions: list[tuple[float, bool]]  # per labelled occurrence: p, and whether its card's sense is correct
    duplicate_results: list[bool]  # per near-duplicate card: whether it has the sense of its original


def score_result(task: BenchmarkTask, result: TermResult, held_out: bool) -> TermScore:
    assignments, gold = result.assignments, task.gold[result.term.name]
    spans = zip(task.index.read_column("id", assignments.document), assignments.start.tolist(), strict=True)
    rows = zip(spans, assignments.candidate.tolist(), assignments.p.round(4).tolist(), strict=True)
    predicted = {span: (str(card), p) for span, card, p in rows if span in gold}
    cards = [{"sense": rank, "rank": rank, "name": card.name} for rank, card in enumerate(result.candidates)]
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for span, (card, _) in predicted.items():
        if not result.candidates[int(card)].leftover:
            votes[int(card)][gold[span]] += 1
    majority_senses = {card: counts.most_common(1)[0][0] for card, counts in votes.items()}
    predictions = [
        (p, gold[span] == majority_senses[int(card)])
        for span, (card, p) in predicted.items()
        if int(card) in majority_senses
    ]
    duplicate_results = [
        majority_senses[rank] == majority_senses[card.twin_of]
        for rank, card in enumerate(result.candidates)
        if rank in majority_senses and card.twin_of in majority_senses
    ]
    metrics = task.import_bench_script("score").score_term(gold, predicted, cards)
    return TermScore(result.term, held_out, metrics, predictions, duplicate_results)


def score_task(task: BenchmarkTask, seed: int, only_held_out: bool = False) -> list[TermScore]:
    workspace = task.build_workspace(seed)
    return [
        score_result(task, induce_term(workspace, term), held_out=term_index % 2 == 1)
        for term_index, term in enumerate(task.terms)
        if task.gold[term.name] and (term_index % 2 or not only_held_out)
    ]


def format_row(title: str, scores: Iterable[TermScore]) -> str:
    metrics = [score.metrics for score in scores]
    columns = ([score[name] for score in metrics if name in score] for name in METRIC_NAMES)
    return f"{title:44}{len(metrics):6}" + "".join(
        f"{fmean(values):14.3f}" if values else " " * 14 for values in columns
    )


def format_calibration(scores: list[TermScore]) -> str:
    p, is_correct = np.array([prediction for score in scores for prediction in score.predictions]).T
    tenths = (p * 10).astype(int)
    error = np.abs(np.bincount(tenths, p - is_correct)).sum() / len(p)
    bins = np.digitize(p, _PROBABILITY_BINS)
    parts = (
        f"{p[bins == bin_index].mean():.2f} is {is_correct[bins == bin_index].mean():.2f}"
        for bin_index in np.unique(bins)
    )
    duplicate_results = [is_correct for score in scores for is_correct in score.duplicate_results]
    duplicate_summary = f"near-twins right: {sum(duplicate_results)} of {len(duplicate_results)}"
    return f"  calibration error {error:.3f}: {', '.join(parts)}; {duplicate_summary}"


def report_scores(task: BenchmarkTask, seed: int) -> None:
    task.build_workspace(seed)
    start_time = time.process_time()
    scores = score_task(task, seed)
    held_out = [score for score in scores if score.held_out]
    print(format_row(f"{task.name}, all ({time.process_time() - start_time:.0f} CPU seconds)", scores))
    print(format_row("  tuning", (score for score in scores if not score.held_out)))
    print(format_row("  held out", held_out))
    if task.name == "msh":
        print(
            format_row(
                "  held out, abbreviations", (score for score in held_out if is_possible_abbreviation(score.term))
            )
        )
        print(
            format_row("  held out, words", (score for score in held_out if not is_possible_abbreviation(score.term)))
        )
    print(format_calibration(held_out), flush=True)


def build_ablations() -> dict[str, AbstractContextManager[object]]:
    """Return patches that each disable one component. The weights are not refitted, which overstates it."""
    raw_vectors = {"whiten_vectors": lambda vectors, _: vectors, "_VERSION": "not whitened"}
    cosine_weights = replace(load_weights(), same_sense=CosineBaseline(()))

    def expand_without_definitions(*arguments: Any) -> Expansions:
        expansions = collect_expansions(*arguments)
        return replace(expansions, defined_long_forms=np.full_like(expansions.defined_long_forms, -1))

    return {
        "nothing taken out": nullcontext(),
        "no whitening": patch.multiple(import_module("induction.features.word_space"), **raw_vectors),
        "no slots": patch.object(SlotVectors, "embed_slots", lambda _, left, right: np.zeros((len(left), 1), "f4")),
        "no spelled-out long forms": patch.object(long_forms, "MAX_SCORED_LONG_FORMS", 0),
        "no definitions as labels": patch.object(term_inducer, "collect_expansions", expand_without_definitions),
        "merging by cosine alone": patch.object(auto, "load_weights", lambda: cosine_weights),
        "no taking back of rare senses": patch.object(clustering, "split_rare_senses", lambda clusters, *_: clusters),
    }


def report_ablations(task: BenchmarkTask, seed: int) -> None:
    for title, ablation in build_ablations().items():
        with ablation:
            print(format_row(f"{task.name}, {title}", score_task(task, seed, only_held_out=True)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the directory of prepare.py and score.py")
    parser.add_argument("work", type=Path, help="caches the tasks and their indexes")
    parser.add_argument("--tasks", nargs="+", choices=[*BENCH_TASKS, "half-defined"], default=BENCH_TASKS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--ablate", action="store_true", help="score the held-out terms without each part")
    args = parser.parse_args()
    print(f"{'terms':>50}" + "".join(f"{name:>14}" for name in METRIC_NAMES))
    for name in args.tasks:
        (report_ablations if args.ablate else report_scores)(BenchmarkTask(name, args.bench, args.work), args.seed)


if __name__ == "__main__":
    main()

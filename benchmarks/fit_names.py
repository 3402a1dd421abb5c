"""Fits naming and matching weights: python -m benchmarks.fit_names BENCH WORK phrases|names|matches

It trains on the terms at even indices, and prints the new value of `WEIGHTS` for the named module.
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks import matches
from benchmarks.names import TASKS, compute_displayed_senses, load_umn_senses
from benchmarks.tasks import BenchmarkTask
from induction.expansion import collect_expansions
from induction.expansion import phrase_ranking as spelled_out
from induction.expansion.letter_alignment import extract_letters
from induction.expansion.name_similarity import normalize_long_form
from induction.expansion.phrase_ranking import find_candidate_phrases, get_phrase_words
from induction.expansion.phrases import get_phrase_table
from induction.features.context_vectorizer import ContextVectorizer
from induction.index import find_occurrences
from induction.naming import long_form_scoring as evidence
from induction.naming.long_form_scoring import compute_naming_features
from induction.pipeline.runner import induce_term
from induction.results import TermResult
from induction.suggestions import context_matching
from induction.suggestions.names_and_matches import (
    MATCHING_SAMPLE_LIMITS,
    NAMING_SAMPLE_LIMITS,
    count_documents,
    sample_candidate_contexts,
)
from sensewright.records import SenseEntry

# Features that broadcast to (choices, options), and a mask of correct options. A choice may have none.
Choices = tuple[dict[str, np.ndarray], np.ndarray]
_L2_PENALTY = 0.3


def fit_weights(batches: Sequence[Choices]) -> dict[str, float]:
    """Fit multinomial regression with log-odds 0 for "none". With one option per choice it is logistic."""
    names = list(batches[0][0])
    feature_matrix = np.concatenate(
        [
            np.stack([np.broadcast_to(features[name], is_correct.shape).ravel() for name in names], axis=1)
            for features, is_correct in batches
        ],
        dtype=np.float32,
    )
    targets = np.concatenate([is_correct.ravel() for _, is_correct in batches])
    sizes = np.concatenate([np.full(len(is_correct), is_correct.shape[1]) for _, is_correct in batches])
    choice = np.repeat(np.arange(len(sizes)), sizes)
    scale = feature_matrix.std(axis=0) + 0.1
    feature_matrix /= scale

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((feature_matrix @ weights.astype(np.float32)).astype(float).clip(-60, 60))
        total, is_correct = 1 + np.bincount(choice, odds), np.bincount(choice, odds * targets)
        is_correct[is_correct == 0] = 1
        gradient = (odds / total[choice] - odds * targets / is_correct[choice]).astype(np.float32) @ feature_matrix
        return np.log(total / is_correct).sum() + _L2_PENALTY * weights @ weights, gradient + 2 * _L2_PENALTY * weights

    weights = minimize(compute_loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scale
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def flatten_choices(features: dict[str, np.ndarray], is_correct: np.ndarray) -> Choices:
    """Convert each option to a binary choice."""
    flat = {name: np.broadcast_to(values, is_correct.shape).reshape(-1, 1) for name, values in features.items()}
    return flat, is_correct.reshape(-1, 1)


def select_rows(features: dict[str, np.ndarray], shape: tuple[int, ...], rows: list[int]) -> dict[str, np.ndarray]:
    return {name: np.broadcast_to(values, shape)[rows] for name, values in features.items()}


def iter_phrase_choices(bench_directory: Path, work_directory: Path) -> Iterator[Choices]:
    task = BenchmarkTask("pubmed", bench_directory, work_directory)
    table = get_phrase_table(task.build_workspace())
    for term in task.terms[::2]:
        senses = set(map(normalize_long_form, task.gold[term.name].values()))
        rows, features = find_candidate_phrases(table, extract_letters(term.name))
        phrases = get_phrase_words(task.index, table, rows)
        yield flatten_choices(features, np.array([normalize_long_form(" ".join(words)) in senses for words in phrases]))


def iter_name_choices(bench_directory: Path, work_directory: Path) -> Iterator[Choices]:
    inventory = load_umn_senses(bench_directory)
    for name, senses_by_term in product(TASKS, ({}, inventory)):
        task = BenchmarkTask(name, bench_directory, work_directory)
        for term in task.terms[::2]:
            if task.gold[term.name] and (not senses_by_term or term.name in senses_by_term):
                yield _build_name_choices(
                    task, induce_term(task.build_workspace(), term), senses_by_term.get(term.name, ())
                )


def _build_name_choices(task: BenchmarkTask, result: TermResult, known_senses: Sequence[SenseEntry]) -> Choices:
    workspace, assignments, same_name = (
        task.build_workspace(),
        result.assignments,
        task.import_bench_script("score").same_name,
    )
    occurrences = find_occurrences(task.index, result.term)
    expansions = collect_expansions(workspace, result.term, occurrences, known_senses)
    documents, votes = count_documents(assignments, len(result.candidates), expansions)
    cards = sample_candidate_contexts(task.index, occurrences, assignments, *NAMING_SAMPLE_LIMITS)
    features = compute_naming_features(ContextVectorizer(workspace, result.term), cards, documents, votes, expansions)
    displayed_senses = compute_displayed_senses(task, result)
    names = [
        [form.name]
        if form.known_sense_index is None
        else [form.name, known_senses[form.known_sense_index].name, *known_senses[form.known_sense_index].variants]
        for form in expansions.long_forms
    ]
    is_correct = {
        sense: [any(same_name(name, sense) for name in form) for form in names]
        for sense in set(displayed_senses.values())
    }
    table = np.array([is_correct[sense] for sense in displayed_senses.values()], bool).reshape(
        len(displayed_senses), len(names)
    )
    return select_rows(features, votes.shape, list(displayed_senses)), table


def iter_match_choices(bench_directory: Path, work_directory: Path) -> Iterator[Choices]:
    with matches.split_inventory(bench_directory.parent / "data/msh-wsd.tar.xz") as (workspace, entries, texts):
        for entry in entries[::2]:
            known_senses, result = matches.list_held_out_senses(entry), induce_term(workspace, entry.term)
            majority_senses, card_count = (
                matches.compute_majority_senses(entry, result, texts),
                len(result.candidates),
            )
            if majority_senses and all(sense.contexts for sense in known_senses):
                index, assignments = workspace.index, result.assignments
                cards = sample_candidate_contexts(
                    index, find_occurrences(index, entry.term), assignments, *MATCHING_SAMPLE_LIMITS
                )
                # Use all senses, then omit each in turn to simulate a new sense.
                for missing in range(-1, len(known_senses)):
                    sense_indices = [number for number in range(len(known_senses)) if number != missing]
                    senses = [known_senses[number] for number in sense_indices]
                    features = context_matching.compute_match_features(
                        ContextVectorizer(workspace, entry.term), cards, card_count, senses
                    )
                    is_correct = np.array(list(majority_senses.values()))[:, None] == sense_indices
                    yield flatten_choices(
                        select_rows(features, (card_count, len(sense_indices)), list(majority_senses)), is_correct
                    )


PARTS = {
    "phrases": (iter_phrase_choices, spelled_out),
    "names": (iter_name_choices, evidence),
    "matches": (iter_match_choices, context_matching),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the directory of prepare.py and score.py")
    parser.add_argument("work", type=Path, help="caches the tasks and their indexes")
    parser.add_argument("part", choices=PARTS)
    args = parser.parse_args()
    choices, module = PARTS[args.part]
    print(f"{module.__name__}: WEIGHTS = {fit_weights(list(choices(args.bench, args.work)))}")


if __name__ == "__main__":
    main()

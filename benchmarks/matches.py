"""Scores suggested matches on held-out labelled contexts: python -m benchmarks.matches INVENTORY

Half of each sense's contexts form the corpus, and half stay with the known senses. A card's sense is the
majority label of its occurrences, with at least two votes.
"""

import argparse
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from induction.index import build_index, find_occurrences
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.results import TermResult
from induction.settings import RunSettings
from induction.suggestions.names_and_matches import describe_candidates
from induction.workspace import Workspace
from sensewright.formats.inventory import read_inventory
from sensewright.records import Document, LabelledContext, SenseEntry, TermEntry


def is_in_corpus(context: LabelledContext) -> bool:
    """Split by document, so that an abstract with two terms is on the same side for both."""
    return zlib.crc32((context.document or context.text).encode()) % 2 == 0


def number_corpus_texts(entries: list[TermEntry]) -> dict[str, int]:
    """Map each corpus text in `entries` to a document number."""
    contexts = (context for entry in entries for sense in entry.senses for context in sense.contexts)
    texts = dict.fromkeys(context.text for context in contexts if is_in_corpus(context))
    return {text: number for number, text in enumerate(texts)}


@contextmanager
def split_inventory(inventory: Path) -> Iterator[tuple[Workspace, list[TermEntry], dict[str, int]]]:
    entries = sorted(read_inventory([inventory]).terms, key=lambda entry: entry.term.name)
    texts = number_corpus_texts(entries)
    with TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        index = build_index((Document(str(number), text) for text, number in texts.items()), Path(directory))
        yield prepare_workspace(index, RunSettings()), entries, texts


def list_held_out_senses(entry: TermEntry) -> list[SenseEntry]:
    return [
        replace(sense, contexts=tuple(context for context in sense.contexts if not is_in_corpus(context)))
        for sense in entry.senses
    ]


def compute_majority_senses(entry: TermEntry, result: TermResult, texts: dict[str, int]) -> dict[int, int]:
    labels = {
        (texts[context.text], context.start): number
        for number, sense in enumerate(entry.senses)
        for context in sense.contexts
        if is_in_corpus(context)
    }
    assignments, counts = result.assignments, defaultdict(Counter)
    for document, start, card in zip(assignments.document, assignments.start, assignments.candidate, strict=True):
        if (document, start) in labels and not result.candidates[card].leftover:
            counts[int(card)][labels[document, start]] += 1
    return {
        card: sense
        for card, senses in counts.items()
        for sense, count in senses.most_common(1)
        if count >= 2 and count > senses.total() / 2
    }


def iter_trial_results(workspace: Workspace, entry: TermEntry, texts: dict[str, int]) -> Iterator[tuple[str, bool]]:
    known_senses = list_held_out_senses(entry)
    result = induce_term(workspace, entry.term, known_senses)
    majority_senses = compute_majority_senses(entry, result, texts)
    for card, sense in majority_senses.items():
        candidate = result.candidates[card]
        yield "right sense first", [match.sense for match in candidate.matches[:1]] == [sense]
        yield "flagged new, all senses known", bool(candidate.likely_new)
    occurrences = find_occurrences(workspace.index, entry.term)
    for removed_sense in set(majority_senses.values()):
        cards = describe_candidates(
            workspace, occurrences, result, known_senses[:removed_sense] + known_senses[removed_sense + 1 :]
        ).candidates
        for card, sense in majority_senses.items():
            metric = "flagged new, its sense hidden" if sense == removed_sense else "flagged new, another hidden"
            yield metric, bool(cards[card].likely_new)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inventory", type=Path)
    outcomes = defaultdict(lambda: defaultdict(list))
    with split_inventory(parser.parse_args().inventory) as (workspace, entries, texts):
        for position, entry in enumerate(entries):
            kind = "abbreviations" if entry.term.match_case else "words"
            for metric, outcome in iter_trial_results(workspace, entry, texts):
                for subset in ("all", ("even", "odd")[position % 2], kind):
                    outcomes[metric][subset].append(outcome)
    for metric, subsets in sorted(outcomes.items()):
        shares = (
            f"{subset} {sum(values) / len(values):.1%} of {len(values)}" for subset, values in sorted(subsets.items())
        )
        print(f"{metric}: {', '.join(shares)}")


if __name__ == "__main__":
    main()

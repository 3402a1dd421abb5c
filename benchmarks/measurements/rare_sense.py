"""Checks whether a sense with 0.1% of 30,000 contexts gets a card.

In each trial a synthetic term replaces several frequent words, and 30 occurrences of a rare word. The rare
sense is found if it is the majority of the five most probable contexts on one of the first 20 cards.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.harness import BenchmarkContext, Metric
from induction.index import Index, build_index, find_occurrences
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.results import TermResult
from induction.settings import RunSettings
from sensewright.records import Document
from sensewright.terms import Term

_CONTEXT_COUNT, _RARE_CONTEXT_COUNT = 30_000, 30
_MAX_CARDS, _DISPLAYED_CONTEXT_COUNT = 20, 5
# Frequent senses are either topical, as for most abbreviations, or broad. Broad senses also occur in the
# rare sense's field and have dozens of equally distinct topics, so those trials have no target.
_TOPICAL_TRIALS = {
    "QYA": (("insulin", "gastric", "asthma"), "tinnitus"),
    "QYB": (("breast", "hiv", "morphine"), "psoriasis"),
    "QYC": (("obese", "prostate", "schizophrenia", "knee"), "leishmaniasis"),
    "QYD": (("glucose", "exercise", "sleep", "thyroid"), "cochlear"),
}
_BROAD_TRIALS = {
    "QXA": (("tumor", "blood", "children"), "malaria"),
    "QXB": (("protein", "surgery", "women"), "cataract"),
    "QXC": (("infection", "gene", "pressure"), "dentin"),
    "QXD": (("liver", "brain", "therapy", "serum"), "scoliosis"),
    "QXE": (("cancer", "receptor", "pain"), "caries"),
    "QXF": (("lung", "rats", "hospital", "antibodies"), "glaucoma"),
}
_TRIALS = _TOPICAL_TRIALS | _BROAD_TRIALS


def measure_metrics(context: BenchmarkContext) -> Iterator[Metric]:
    index, rng = Index(context.index_directory), np.random.default_rng(0)
    replacements: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
    rare_documents = {}
    for name, (frequent_words, rare_word) in _TRIALS.items():
        frequent_occurrences, rare_occurrences = (
            find_occurrences(index, Term(name, words, match_case=False)) for words in (frequent_words, (rare_word,))
        )
        # Keep one occurrence per document and disjoint documents, so that the document identifies the sense.
        rare_occurrences = rare_occurrences[np.unique(rare_occurrences.document, return_index=True)[1]]
        rare_occurrences = rare_occurrences[rng.permutation(len(rare_occurrences))[:_RARE_CONTEXT_COUNT]]
        frequent_occurrences = frequent_occurrences[~np.isin(frequent_occurrences.document, rare_occurrences.document)]
        frequent_occurrences = frequent_occurrences[
            rng.permutation(len(frequent_occurrences))[: _CONTEXT_COUNT - _RARE_CONTEXT_COUNT]
        ]
        rare_documents[name] = rare_occurrences.document
        for occurrences in (frequent_occurrences, rare_occurrences):
            for document, start, end in zip(
                occurrences.document.tolist(), occurrences.start, occurrences.end, strict=True
            ):
                replacements[document].append((start, end, name))

    index_directory = context.scratch_directory / "planted"
    workspace = prepare_workspace(
        build_index(_iter_replaced_documents(index, replacements), index_directory), RunSettings()
    )
    results = {name: induce_term(workspace, Term.from_name(name)) for name in _TRIALS}
    shutil.rmtree(index_directory, ignore_errors=True)
    yield Metric("contexts of the smallest trial", min(len(result.assignments.p) for result in results.values()), "")
    for kind, trials in (("topical", _TOPICAL_TRIALS), ("broad", _BROAD_TRIALS)):
        success_count = sum(_has_rare_sense_card(results[name], rare_documents[name]) for name in trials)
        yield Metric(
            f"found beside {kind} senses, of {len(trials)}",
            success_count,
            "",
            min_value=len(trials) if trials is _TOPICAL_TRIALS else None,
        )


def _iter_replaced_documents(index: Index, replacements: dict[int, list[tuple[int, int, str]]]) -> Iterator[Document]:
    for numbers in np.array_split(np.arange(index.document_count), len(index.shards)):
        for number, document in zip(numbers.tolist(), index.read_documents(numbers), strict=True):
            text = document.text
            for start, end, name in sorted(replacements.get(number, ()), reverse=True):
                text = text[:start] + name + text[end:]
            yield replace(document, text=text)


def _has_rare_sense_card(result: TermResult, rare_documents: np.ndarray) -> bool:
    assignments = result.assignments
    for card, candidate in enumerate(result.candidates[:_MAX_CARDS]):
        card_rows = np.flatnonzero(assignments.candidate == card)
        top_rows = card_rows[np.argsort(-assignments.p[card_rows], kind="stable")[:_DISPLAYED_CONTEXT_COUNT]]
        rare_count = np.isin(assignments.document[top_rows], rare_documents).sum()
        if not candidate.leftover and rare_count >= 2 and 2 * rare_count > len(top_rows):
            return True
    return False

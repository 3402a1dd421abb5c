"""Counts a term's occurrences by sense, corpus and year."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curator.contexts.occurrence_labels import NO_SENSE
from curator.contexts.sense_occurrences import ProjectDecisions, resolve_occurrences
from curator.web.tables import Table
from induction.index import Index, find_occurrences, pack_occurrence_keys
from inventory.actor import Actor
from inventory.models import Sense, Term
from inventory.queries.corpora import list_project_corpora

UNDATED = "undated"
_COLUMNS = ("corpus", "year", "sense_id", "sense", "origin", "occurrences", "of", "share")


class OccurrenceCount(NamedTuple):
    corpus: str
    year: str
    sense: int  # primary key, or NO_SENSE
    checked: bool  # by a person; otherwise it was assigned by an accepted card
    occurrences: int


@dataclass(frozen=True)
class CountGroup:
    """The occurrences of one year or one corpus."""

    name: str
    counts: Counter[tuple[int, bool]]  # by sense, and whether checked

    @property
    def total(self) -> int:
        return self.counts.total()

    def count_occurrences(self, senses: Iterable[int], checked: bool) -> int:
        return sum(self.counts[sense, checked] for sense in senses)

    @property
    def unassigned_share(self) -> float:
        return self.counts[NO_SENSE, False] / self.total


def count_sense_occurrences(actor: Actor, term: Term) -> list[OccurrenceCount]:
    """Count each occurrence of `term` in each corpus once, whether or not a run included it."""
    decisions = ProjectDecisions(actor, term)
    resolved = resolve_occurrences(decisions, term.pk)
    labelled_keys: dict[int, list[tuple[np.ndarray, int, bool]]] = defaultdict(list)
    checked_spans = defaultdict(list)
    for pointer, sense in resolved.checked_senses.items():
        checked_spans[pointer.corpus, sense].append((pointer.document, pointer.start))
    for (corpus_id, sense), spans in checked_spans.items():
        labelled_keys[corpus_id].append((pack_occurrence_keys(*np.array(spans).T), sense, True))
    for sense, card, concordance, indexes in sorted(resolved.accepted_cards, key=lambda entry: -entry.card.term_run_id):
        labelled_keys[card.term_run.run.corpus_id].append((concordance.get_keys(indexes), sense, False))

    occurrence_counts = []
    for corpus in list_project_corpora(actor):
        index = decisions.open_index(corpus.pk)
        occurrences = find_occurrences(index, term.rule)
        parts = [
            *labelled_keys[corpus.pk],
            (pack_occurrence_keys(occurrences.document, occurrences.start), NO_SENSE, False),
        ]
        occurrence_counts += _count_by_year(corpus.name, index, parts)
    return occurrence_counts


def group_counts(
    occurrence_counts: Iterable[OccurrenceCount], get_group_name: Callable[[OccurrenceCount], str]
) -> list[CountGroup]:
    counts: dict[str, Counter[tuple[int, bool]]] = defaultdict(Counter)
    for entry in occurrence_counts:
        counts[get_group_name(entry)][entry.sense, entry.checked] += entry.occurrences
    return [CountGroup(*item) for item in sorted(counts.items())]


def build_shares_table(term: Term, occurrence_counts: list[OccurrenceCount], senses_by_id: dict[int, Sense]) -> Table:
    rows: list[tuple[object, ...]] = []
    for corpus in sorted({entry.corpus for entry in occurrence_counts}):
        corpus_counts = [entry for entry in occurrence_counts if entry.corpus == corpus]
        for group in (
            *group_counts(corpus_counts, lambda _: "all"),
            *group_counts(corpus_counts, lambda entry: entry.year),
        ):
            for (sense_id, checked), count in sorted(group.counts.items()):
                origin = "checked" if checked else "assigned"
                sense_cells = (
                    (senses_by_id[sense_id].public_id, senses_by_id[sense_id].label, origin)
                    if sense_id
                    else ("", "", "unassigned")
                )
                rows.append((corpus, group.name, *sense_cells, count, group.total, count / group.total))
    return Table(f"{term.name} shares", _COLUMNS, rows)


def _count_by_year(corpus: str, index: Index, parts: list[tuple[np.ndarray, int, bool]]) -> list[OccurrenceCount]:
    unique_keys, first_indices = np.unique(np.concatenate([keys for keys, _, _ in parts]), return_index=True)
    part_indices = np.searchsorted(np.cumsum([len(keys) for keys, _, _ in parts]), first_indices, "right")
    documents, document_indices = np.unique(unique_keys >> 32, return_inverse=True)
    dates = [date[:4] or UNDATED for date in index.read_column("date", documents)]
    years, year_indices = np.unique(dates, return_inverse=True)
    cells, counts = np.unique(year_indices[document_indices] * len(parts) + part_indices, return_counts=True)
    occurrence_counts = []
    for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
        _, sense, checked = parts[cell % len(parts)]
        occurrence_counts.append(OccurrenceCount(corpus, str(years[cell // len(parts)]), sense, checked, count))
    return occurrence_counts

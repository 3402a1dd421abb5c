"""A term's occurrences across a project's corpora, filtered and sorted as arrays."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from django.db.models import QuerySet

from curator.contexts.concordance import LINE_WIDTH, Concordance
from induction.index import Index, Occurrences, Snippet, find_occurrences, pack_occurrence_keys
from induction.index.context_search import get_adjacent_words, match_context_words
from inventory.actor import Actor
from inventory.models import Candidate, Corpus, Term, TermRun
from inventory.queries.corpora import list_project_corpora
from inventory.queries.review import load_verdict_statuses, mask_suggestions
from inventory.queries.runs import list_active_term_runs
from sensewright import terms

NO_CARD = -1


@dataclass(frozen=True)
class ConcordanceFilters:
    search: str = ""
    sort: str = ""  # "left", "right", or corpus order
    year: int | None = None
    card: Candidate | None = None


@dataclass(frozen=True)
class ConcordanceRow:
    corpus: Corpus
    document: int
    start: int
    snippet: Snippet
    year: int
    card: str


class CorpusConcordance:
    """The occurrences of `term` in one corpus, with their cards in `term_run` if it is given."""

    def __init__(self, actor: Actor, term: Term, corpus: Corpus, term_run: TermRun | None) -> None:
        self.corpus, self.index = corpus, Index(corpus.directory)
        self.occurrences, self.years = find_dated_occurrences(self.index, term.rule)
        self.card_positions, self.titles = np.full(len(self.occurrences), NO_CARD), {}
        if term_run and len(self.occurrences):
            concordance = Concordance.load_for_actor(actor, term_run, self.index)
            assignments = concordance.assignments
            keys = pack_occurrence_keys(self.occurrences.document, self.occurrences.start)
            assigned_keys = pack_occurrence_keys(assignments.document, assignments.start)
            indexes = keys.searchsorted(assigned_keys).clip(max=len(keys) - 1)
            is_match = keys[indexes] == assigned_keys
            self.card_positions[indexes[is_match]] = assignments.candidate[is_match]
            self.titles = build_card_titles(actor, concordance)

    def select_occurrences(self, filters: ConcordanceFilters) -> np.ndarray:
        mask = np.ones(len(self.occurrences), bool) if filters.year is None else self.years == filters.year
        if filters.card:
            mask &= (self.card_positions == filters.card.position) & (filters.card in self.titles)
        indexes = np.flatnonzero(mask)
        return (
            indexes[match_context_words(self.index, self.occurrences[indexes], filters.search)]
            if filters.search
            else indexes
        )

    def read_rows(self, indexes: np.ndarray) -> list[ConcordanceRow]:
        occurrences = self.occurrences[indexes]
        titles = {card.position: title for card, title in self.titles.items()}
        snippets = self.index.read_snippets(occurrences.document, occurrences.start, occurrences.end, LINE_WIDTH)
        arrays = occurrences.document, occurrences.start, self.years[indexes], self.card_positions[indexes]
        columns = (array.tolist() for array in arrays)
        return [
            ConcordanceRow(self.corpus, document, start, snippet, year, titles.get(position, ""))
            for snippet, document, start, year, position in zip(snippets, *columns, strict=True)
        ]


class TermConcordance:
    """A lazy sequence of rows, which reads text only for the requested slice."""

    def __init__(self, parts: list[CorpusConcordance], filters: ConcordanceFilters) -> None:
        self.parts = parts
        indexes = [part.select_occurrences(filters) for part in parts]
        self._corpus_indexes = np.repeat(np.arange(len(parts)), [len(selection) for selection in indexes])
        self._occurrence_indexes = np.concatenate([np.zeros(0, int), *indexes])
        if filters.sort and parts:
            order = np.argsort(self._compute_sort_keys(indexes, filters.sort), kind="stable")
            self._corpus_indexes, self._occurrence_indexes = (
                self._corpus_indexes[order],
                self._occurrence_indexes[order],
            )

    def __len__(self) -> int:
        return len(self._occurrence_indexes)

    def __getitem__(self, page: slice) -> list[ConcordanceRow]:
        corpus_indexes, indexes = self._corpus_indexes[page], self._occurrence_indexes[page]
        rows = [
            iter(part.read_rows(indexes[corpus_indexes == corpus_index]))
            for corpus_index, part in enumerate(self.parts)
        ]
        return [next(rows[corpus_index]) for corpus_index in corpus_indexes]

    @property
    def years(self) -> list[int]:
        return sorted({int(year) for part in self.parts for year in np.unique(part.years)} - {0})

    def _compute_sort_keys(self, indexes: list[np.ndarray], side: str) -> np.ndarray:
        """Return keys that sort by neighbouring words, missing ones last. Word ids differ by corpus."""
        neighbour_words = [
            get_adjacent_words(part.index, part.occurrences[selection], side)
            for part, selection in zip(self.parts, indexes, strict=True)
        ]
        sorted_words = sorted({word for words, _ in neighbour_words for word in words})
        word_ranks = {word: rank for rank, word in enumerate(sorted_words)}
        ranks = [
            np.array([*(word_ranks[word] for word in words), len(word_ranks)])[ids] for words, ids in neighbour_words
        ]
        nearest, next_nearest = np.concatenate(ranks).astype(np.int64).T
        return nearest << 32 | next_nearest


def build_term_concordance(
    actor: Actor, term: Term, filters: ConcordanceFilters, corpus_id: int | None
) -> TermConcordance:
    """Return the concordance, with cards from the run of `filters.card` or each corpus's newest run."""
    requested = [filters.card.term_run] if filters.card else []
    term_runs = {term_run.run.corpus_id: term_run for term_run in [*list_term_runs_with_cards(actor, term), *requested]}
    corpora = [corpus for corpus in list_project_corpora(actor).reverse() if corpus_id in (None, corpus.pk)]
    return TermConcordance(
        [CorpusConcordance(actor, term, corpus, term_runs.get(corpus.pk)) for corpus in corpora], filters
    )


def list_term_runs_with_cards(actor: Actor, term: Term) -> QuerySet[TermRun]:
    return list_active_term_runs(actor).filter(term=term, occurrences__gt=0)


def build_card_titles(actor: Actor, concordance: Concordance) -> dict[Candidate, str]:
    """Return each card's title as the actor's review page shows it."""
    statuses, titles = load_verdict_statuses(actor, concordance.term_run), {}
    for number, card in enumerate(mask_suggestions(actor, concordance.list_cards()), 1):
        status = statuses.get(card.pk)
        name = (status and status.name) or card.name or ", ".join(card.profile[:3])
        titles[card] = "Leftover" if card.leftover else f"{number}. {name}"
    return titles


def find_dated_occurrences(index: Index, rule: terms.Term) -> tuple[Occurrences, np.ndarray]:
    """Return the occurrences of `rule`, and the year of each (0 if unknown)."""
    return _find_cached_occurrences(index.directory, index.manifest.generation, rule)


# Paging and sorting repeat the query. A million occurrences take 42 MB; `generation` invalidates them.
@lru_cache(4)
def _find_cached_occurrences(directory: Path, generation: str, rule: terms.Term) -> tuple[Occurrences, np.ndarray]:
    index = Index(directory)
    occurrences = find_occurrences(index, rule)
    documents, inverse = np.unique(occurrences.document, return_inverse=True)
    years = np.array([int(date[:4] or 0) for date in index.read_column("date", documents)], np.int16)
    return occurrences, years[inverse]

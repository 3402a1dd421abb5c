"""Resolving people's decisions to at most one sense for each occurrence.

An occurrence is identified by corpus, document, term and offset. A person's label on the occurrence outranks
a verdict on a card that contains it. Among decisions of one rank, the later applies. Every count, page,
export, release and training set reads `resolve_occurrences`.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from curator.contexts.concordance import Concordance
from curator.contexts.occurrence_labels import NO_SENSE, OccurrenceLabels, collect_labels
from induction.index import Index
from inventory.actor import Actor
from inventory.models import Candidate, CardEdit, Check, Decision, Resolution, Term, TermRun
from inventory.models.verdicts import CONTEXT_ADDING_KINDS
from inventory.occurrence_references import OccurrenceReference
from inventory.queries.card_edits import list_visible_edits
from inventory.queries.checks import list_answered_checks
from inventory.queries.senses import get_canonical_sense_ids


class CardOccurrences(NamedTuple):
    """The occurrences that the resolution of one card decides."""

    sense: int  # `NO_SENSE` if the resolution adds them to no sense
    card: Candidate
    concordance: Concordance
    indexes: np.ndarray  # into the concordance's assignments, by descending probability


@dataclass
class TermOccurrences:
    """The decided occurrences of one term. No occurrence is in two of the entries."""

    labels: dict[int, OccurrenceLabels] = field(default_factory=dict)  # by corpus id
    cards: list[CardOccurrences] = field(default_factory=list)

    @property
    def checked_senses(self) -> dict[OccurrenceReference, int]:
        """The sense id of each occurrence that a person has labelled with a sense."""
        pairs = (pair for labels in self.labels.values() for pair in labels.senses.values())
        return {reference: sense_id for reference, sense_id in pairs if sense_id != NO_SENSE}

    @property
    def accepted_cards(self) -> list[CardOccurrences]:
        """The accepted cards, with their occurrences that no label or later verdict decides."""
        return [entry for entry in self.cards if entry.sense != NO_SENSE]


class ProjectDecisions:
    """The current decisions of a project, or of one `term`. Blind verdicts and their edits are not among them."""

    def __init__(self, actor: Actor, term: Term | None = None) -> None:
        operator = Actor.for_operator(actor.project)
        # A deleted corpus keeps its accepted cards, and an index of blank documents.
        directories = {corpus.pk: corpus.directory for corpus in actor.project.corpora.all()}
        self.open_index = cache(lambda corpus_id: Index(directories[corpus_id]))
        self.canonical_ids = get_canonical_sense_ids(actor, term)
        terms = [term] if term else actor.project.terms.all()
        self.resolutions: dict[int, list[Resolution]] = defaultdict(list)  # like the next two, by term id
        resolutions = Resolution.objects.filter(candidate__term_run__term__in=terms).order_by("candidate")
        for resolution in resolutions.select_related("candidate__term_run__run__corpus", "candidate__term_run__term"):
            self.resolutions[resolution.candidate.term_run.term_id].append(resolution)
        self.edits: dict[int, list[CardEdit]] = defaultdict(list)
        self.checks: dict[int, list[Check]] = defaultdict(list)
        # The two queries below are slow to compile, and most terms need neither.
        logged_types = set(Decision.objects.filter(term__in=terms).values_list("type", flat=True).distinct())
        if Decision.Type.EDIT in logged_types:
            for edit in list_visible_edits(operator).filter(term_run__term__in=terms).select_related("term_run__run"):
                self.edits[edit.term_run.term_id].append(edit)
        if Decision.Type.ANSWER in logged_types:
            for check in list_answered_checks(operator).filter(sample__term__in=terms):
                self.checks[check.sample.term_id].append(check)

    def load_concordance(self, term_run: TermRun) -> Concordance:
        edits = [edit for edit in self.edits[term_run.term_id] if edit.term_run_id == term_run.pk]
        return Concordance(term_run, edits, self.open_index(term_run.run.corpus_id))

    def iter_terms(self) -> Iterator[TermOccurrences]:
        """Resolve each term that has a decision, so that only one term's arrays are in memory."""
        return (resolve_occurrences(self, term_id) for term_id in sorted({*self.resolutions, *self.checks}))


def resolve_occurrences(decisions: ProjectDecisions, term_id: int) -> TermOccurrences:
    """Return the sense of each occurrence of the term that one of `decisions` covers."""
    resolutions, edits = decisions.resolutions[term_id], decisions.edits[term_id]
    term_runs = {*(resolution.candidate.term_run for resolution in resolutions), *(edit.term_run for edit in edits)}
    concordances = {term_run.pk: decisions.load_concordance(term_run) for term_run in term_runs}
    card_senses, labels = _get_card_senses(resolutions), resolve_labels(decisions, term_id, concordances)
    result = TermOccurrences(labels)
    by_corpus = defaultdict(list)
    for resolution in sorted(resolutions, key=lambda resolution: resolution.effective_at, reverse=True):
        card, concordance = resolution.candidate, concordances[resolution.candidate.term_run_id]
        entry = CardOccurrences(card_senses[card.pk], card, concordance, concordance.select_by_probability(card))
        by_corpus[card.term_run.run.corpus_id].append(entry)
    for corpus_id, entries in by_corpus.items():
        result.cards += _apply_precedence(entries, labels.get(corpus_id, OccurrenceLabels()))
    result.cards.sort(key=lambda entry: entry.card.pk)
    return result


def resolve_labels(
    decisions: ProjectDecisions, term_id: int, concordances: dict[int, Concordance]
) -> dict[int, OccurrenceLabels]:
    """Return the term's labels by corpus id. `concordances`, by term run id, must include each edited run."""
    card_senses = _get_card_senses(decisions.resolutions[term_id])
    return collect_labels(
        decisions.checks[term_id], concordances, card_senses, decisions.canonical_ids, decisions.open_index
    )


def _get_card_senses(resolutions: list[Resolution]) -> dict[int, int]:
    return {
        resolution.candidate_id: (resolution.kind in CONTEXT_ADDING_KINDS and resolution.sense_id) or NO_SENSE
        for resolution in resolutions
    }


def resolve_term(actor: Actor, term: Term) -> TermOccurrences:
    return resolve_occurrences(ProjectDecisions(actor, term), term.pk)


def _apply_precedence(entries: list[CardOccurrences], labels: OccurrenceLabels) -> Iterator[CardOccurrences]:
    """Yield `entries`, which are latest first, without the occurrences that a label or an earlier entry decides."""
    keys = [entry.concordance.get_keys(entry.indexes) for entry in entries]
    is_first = np.ones(sum(map(len, keys)), bool)
    if len({entry.card.term_run_id for entry in entries}) > 1:  # the cards of one run are disjoint
        is_first[:] = False
        is_first[np.unique(np.concatenate(keys), return_index=True)[1]] = True
    masks = np.split(is_first, np.cumsum([len(card_keys) for card_keys in keys])[:-1])
    for entry, card_keys, mask in zip(entries, keys, masks, strict=True):
        is_labelled = np.isin(card_keys, [*labels.senses, *labels.excluded[entry.sense]])
        yield entry._replace(indexes=entry.indexes[mask & ~is_labelled])

"""Random samples of occurrences: from one card above a probability threshold, or from a whole term."""

import numpy as np

from curator.contexts.concordance import Concordance
from curator.contexts.term_concordance import find_dated_occurrences
from induction.index import Index, Occurrences
from induction.results import Assignments
from inventory.actions.checks import record_sample
from inventory.actor import Actor
from inventory.models import Candidate, Corpus, Sample, Term
from sensewright.errors import UserError

SPOT_CHECK_SIZE = 50
MAX_AUDIT_SIZE = 500
THRESHOLDS = (0.96, 0.9, 0.8, 0.5, 0.0)  # the first is the paper's


def count_by_threshold(actor: Actor, card: Candidate) -> dict[float, int]:
    """Return the number of the card's occurrences at or above each of `THRESHOLDS`."""
    concordance = Concordance.load_for_actor(actor, card.term_run)
    return {threshold: len(_select_above_threshold(concordance, card, threshold)) for threshold in THRESHOLDS}


def start_spot_check(actor: Actor, card: Candidate, threshold: float) -> Sample:
    if card.leftover:
        raise UserError("The leftover card is no sense, so it cannot be spot-checked.")
    if not 0 <= threshold <= 1:
        raise UserError(f"The threshold is a probability, from 0 to 1, not {threshold:g}.")
    term_run = card.term_run
    concordance = Concordance.load_for_actor(actor, term_run)
    population = _select_above_threshold(concordance, card, threshold)
    if not len(population):
        raise UserError(f"No context of this card has a probability of {threshold:g} or more.")
    sample = Sample(term=term_run.term, corpus=term_run.run.corpus, candidate=card, threshold=threshold)
    sample.occurrences = term_run.occurrences
    return _draw_sample(actor, sample, concordance.assignments, population, SPOT_CHECK_SIZE)


def start_audit(actor: Actor, term: Term, corpus: Corpus, size: int) -> Sample:
    if not 1 <= size <= MAX_AUDIT_SIZE:
        raise UserError(f"An audit has from 1 to {MAX_AUDIT_SIZE} contexts, not {size}.")
    occurrences, _ = find_dated_occurrences(Index(corpus.directory), term.rule)
    if not len(occurrences):
        raise UserError(f"{term.name} does not occur in the corpus '{corpus.name}'.")
    sample = Sample(term=term, corpus=corpus, occurrences=len(occurrences))
    return _draw_sample(actor, sample, occurrences, np.arange(len(occurrences)), size)


def _select_above_threshold(concordance: Concordance, card: Candidate, threshold: float) -> np.ndarray:
    members = concordance.select_members(card)
    return members[concordance.assignments.p[members] >= np.float32(threshold)]


def _draw_sample(
    actor: Actor, sample: Sample, occurrences: Assignments | Occurrences, population: np.ndarray, size: int
) -> Sample:
    """Save `size` of `population` in random order, so that any prefix is also a random sample."""
    indexes = np.random.default_rng().choice(population, min(size, len(population)), replace=False)
    sample.population = len(population)
    spans = np.column_stack([occurrences.document[indexes], occurrences.start[indexes], occurrences.end[indexes]])
    return record_sample(actor, sample, spans.tolist())

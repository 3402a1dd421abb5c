"""Closing the cards that need no verdict, because other decisions or a newer run cover their occurrences."""

from collections import defaultdict

import numpy as np

from curator.contexts.card_overlaps import NOT_IN_RUN, CardOverlaps, load_card_overlaps
from curator.contexts.occurrence_labels import OccurrenceLabels
from curator.contexts.sense_occurrences import ProjectDecisions, resolve_labels
from inventory.actor import Actor
from inventory.models import Candidate, Check, Term, TermRun

# A card is open while more than this share of its occurrences, or at least this many, are undecided.
MAX_UNDECIDED_SHARE = 0.1
MIN_OPEN_COUNT = 100

Coverage = Candidate.Coverage


def update_coverage(term: Term) -> None:
    """Store `coverage` and `covering_card` on each card of `term`."""
    term_runs_by_corpus = defaultdict(list)
    term_runs = term.term_runs.filter(status=TermRun.Status.FOUND).select_related("run__corpus")
    for term_run in term_runs.order_by("-run_id"):
        term_runs_by_corpus[term_run.run.corpus_id].append(term_run)
    # Labels on a covered card depend on `covering_card`. Clear it, so that the result depends on the log alone.
    term_cards = Candidate.objects.filter(term_run__term=term)
    term_cards.exclude(coverage=Coverage.NONE).update(coverage=Coverage.NONE, covering_card=None)
    cards = list(term_cards.filter(leftover=False, merged=False).select_related("resolution"))
    has_replaced_run = any(len(runs) > 1 or runs[0].run.deleted_at for runs in term_runs_by_corpus.values())
    if not (has_replaced_run or _may_labels_cover(term, cards)):
        return
    decisions = ProjectDecisions(Actor.for_operator(term.project), term)
    edited_runs = {edit.term_run for edit in decisions.edits[term.pk]}
    labels = resolve_labels(decisions, term.pk, {run.pk: decisions.load_concordance(run) for run in edited_runs})
    card_ids_by_state = defaultdict(list)
    for corpus_id, runs in term_runs_by_corpus.items():
        corpus_labels = labels.get(corpus_id, OccurrenceLabels())
        overlaps = load_card_overlaps(
            decisions, runs, [*set(corpus_labels.senses).union(*corpus_labels.excluded.values())]
        )
        for card_id, state in _compute_states(runs, cards, overlaps).items():
            card_ids_by_state[state].append(card_id)
    for (coverage, covering_card_id), card_ids in card_ids_by_state.items():
        Candidate.objects.filter(pk__in=card_ids).update(coverage=coverage, covering_card=covering_card_id)


def _may_labels_cover(term: Term, cards: list[Candidate]) -> bool:
    """Return False if the sample answers are too few to close any of `cards`, so that no array is read."""
    answer_count = Check.objects.filter(sample__term=term).exclude(answer="").count()
    sizes = [card.size for card in cards if not hasattr(card, "resolution")]
    is_edited = term.decisions.exclude(edit=None).exists()  # an edit changes sizes
    return bool(answer_count and sizes) and (is_edited or not _is_open(min(sizes) - answer_count, min(sizes)))


def _compute_states(
    term_runs: list[TermRun], cards: list[Candidate], overlaps: CardOverlaps
) -> dict[int, tuple[str, int | None]]:
    """Return (coverage, covering card id) by card id, for the unresolved cards of `term_runs`, newest first."""
    positions = {term_run.pk: row for term_run, row in zip(term_runs, overlaps.positions, strict=True)}
    masks = {card: positions[card.term_run_id] == card.position for card in cards if card.term_run_id in positions}
    resolved_cards = [card for card in masks if hasattr(card, "resolution")]
    counts, deciding_ids = overlaps.counts, np.zeros(len(overlaps.counts), np.int64)
    for card in sorted(resolved_cards, key=lambda card: (card.resolution.effective_at, -card.pk)):
        deciding_ids[masks[card] & ~overlaps.is_labelled] = card.pk
    # A disputed card's occurrences are with an adjudicator, so reviewers are not asked about them again.
    for card in reversed([card for card in masks if card.disputed]):
        deciding_ids[masks[card]] = card.pk
    is_decided = overlaps.is_labelled | (deciding_ids > 0)

    states: dict[int, tuple[str, int | None]] = {}
    is_in_newer_run = np.zeros(len(counts), bool)
    for term_run in term_runs:
        for card, mask in masks.items():
            if card.term_run_id != term_run.pk or card.disputed or hasattr(card, "resolution") or not mask.any():
                continue
            size, unclaimed_count = counts[mask].sum(), counts[mask & ~is_decided & ~is_in_newer_run].sum()
            if term_run.run.deleted_at or (is_in_newer_run[mask].any() and not _is_open(unclaimed_count, size)):
                states[card.pk] = (Coverage.SUPERSEDED.value, None)
            elif card.edit_id is None and not _is_open(counts[mask & ~is_decided].sum(), size):  # a user's card is open
                card_ids, indexes = np.unique(deciding_ids[mask], return_inverse=True)
                shared_counts = np.bincount(indexes, counts[mask]) * (card_ids > 0)
                states[card.pk] = (Coverage.DECIDED.value, int(card_ids[shared_counts.argmax()]) or None)
        if not term_run.run.deleted_at:
            is_in_newer_run |= positions[term_run.pk] != NOT_IN_RUN
    return states


def _is_open(undecided_count: int, size: int) -> bool:
    return undecided_count > MAX_UNDECIDED_SHARE * size or undecided_count >= MIN_OPEN_COUNT

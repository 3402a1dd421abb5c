"""A reference model of one term's review state, in sets and dictionaries. It imports nothing from the product.

An occurrence is a (document id, offset) pair. Every query replays the log from its start.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import NamedTuple

ACCEPTING_KINDS = ("new", "wholly")


@dataclass(eq=False)
class Sense:
    names: set  # its name is one of these, unless an editor has renamed it
    confirmation_count: int = 0  # imports and unreverted edits; with none, it is listed only while a card has it
    id: int | None = None  # assigned by the product, once
    public_id: str | None = None
    edited_name: str | None = None
    is_retired: bool = False
    merged_into: "Sense | None" = None

    def get_canonical(self):
        return self.merged_into.get_canonical() if self.merged_into else self


@dataclass(eq=False)
class Run:
    number: int
    term_run_id: int
    corpus_id: int
    reviewer_count: int = 1
    is_deleted: bool = False
    initial_cards: dict = field(default_factory=dict)  # by occurrence


@dataclass(eq=False)
class Card:
    id: int
    run: Run = field(repr=False)
    is_leftover: bool = False
    created_by: "Event | None" = field(default=None, repr=False)


@dataclass(eq=False)
class Proposal:
    """A new name. It becomes a sense when its card is first accepted, and then stays that sense."""

    name: str
    sense: Sense | None = None


@dataclass(eq=False)
class Event:
    type: str  # verdict, ruling, answer, discard, strike, move, split or merge
    author: str
    subject: object  # a `Card`; for an answer or a discard, a `Sample`
    kind: str | None = None  # None withdraws a verdict, a ruling or an answer
    sense: Sense | None = None
    proposal: Proposal | None = None
    occurrences: frozenset = frozenset()
    target: Card | None = None
    is_blind: bool = False
    comment: str = ""
    token: str = ""
    time: int = field(default_factory=count().__next__)
    is_undone: bool = False

    def get_sense(self):
        sense = self.proposal.sense if self.proposal else self.sense
        return sense and sense.get_canonical()

    def is_new(self):
        return bool(self.proposal) and not (self.proposal.sense and self.proposal.sense.merged_into)

    def is_void(self):
        return bool(self.get_sense() and self.get_sense().is_retired)


@dataclass(eq=False)
class Sample:
    id: int
    author: str
    card: Card | None  # None for an audit
    check_ids: dict = field(repr=False)  # by occurrence


class Outcome(NamedTuple):
    sense: Sense | None  # None if the card adds its occurrences to no sense
    time: int


def is_unanimous(verdicts):
    meanings = {(verdict.kind in ACCEPTING_KINDS or verdict.kind, verdict.get_sense()) for verdict in verdicts}
    has_unaccepted_name = any(verdict.proposal and not verdict.proposal.sense for verdict in verdicts)
    return all(verdict.is_new() for verdict in verdicts) or (len(meanings) == 1 and not has_unaccepted_name)


class ReferenceModel:
    def __init__(self):
        self.senses, self.runs, self.cards, self.samples, self.log = [], [], [], [], []
        self.occurrences = {}  # by corpus id, without deleted ones
        self.agreements = {}  # by card: whether its first complete set of blind verdicts agreed
        self.revealed_verdicts = set()

    def list_events(self, *types, subject=None):
        events = (event for event in self.log if event.type in types and not event.is_undone)
        return [event for event in events if subject in (None, event.subject)]

    def get_merge_target(self, card):
        merges = self.list_events("merge", subject=card)
        return self.get_merge_target(merges[0].target) if merges else card

    def list_cards(self):
        cards = (card for card in self.cards if self.get_merge_target(card) is card)
        return [card for card in cards if not (card.created_by and card.created_by.is_undone)]

    def list_verdicts(self, card):
        """Return each author's current verdict, oldest first."""
        by_author = {}
        for verdict in self.list_events("verdict", subject=card):
            by_author.pop(verdict.author, None)
            by_author[verdict.author] = verdict
        verdicts = [verdict for verdict in by_author.values() if verdict.kind]
        if verdicts and not verdicts[-1].is_blind and verdicts[-1].is_void():
            return []  # retiring a sense reopens the card, even if that verdict corrected another
        return [verdict for verdict in verdicts if not verdict.is_void()]

    def get_ruling(self, card):
        rulings = self.list_events("ruling", subject=card)
        return rulings[-1] if rulings and rulings[-1].kind and not rulings[-1].is_void() else None

    def has_all_verdicts(self, card):
        verdicts = self.list_verdicts(card)
        return len(verdicts) >= card.run.reviewer_count or not all(verdict.is_blind for verdict in verdicts)

    def is_complete(self, card):
        return bool(self.get_ruling(card)) or self.has_all_verdicts(card)

    def is_disputed(self, card):
        return self.is_complete(card) and not self.list_deciding_events(card)

    def list_deciding_events(self, card):
        if ruling := self.get_ruling(card):
            return [ruling]
        verdicts = self.list_verdicts(card) if self.has_all_verdicts(card) else []
        if not all(verdict.is_blind for verdict in verdicts):
            return verdicts[-1:]
        return verdicts if is_unanimous(verdicts) else []

    def get_outcome(self, card):
        if not (events := self.list_deciding_events(card)):
            return None
        sense = events[0].get_sense() if events[0].kind in ACCEPTING_KINDS else None
        return Outcome(sense, max(event.time for event in events))

    def get_card_outcome(self, card, covered_cards):
        """Return the outcome shown for `card`, which may be None, merged into another or covered by another."""
        card = card and self.get_merge_target(card)
        return card and (self.get_outcome(card) or covered_cards.get(card))

    def apply_permanent_effects(self):
        """Create the newly accepted senses, and freeze agreement. No undo reverses either."""
        for card in self.list_cards():
            events, verdicts = self.list_deciding_events(card), self.list_verdicts(card)
            if self.is_complete(card):
                self.revealed_verdicts.update(verdicts)
            if self.has_all_verdicts(card) and len(verdicts) > 1 and all(verdict.is_blind for verdict in verdicts):
                self.agreements.setdefault(card, is_unanimous(verdicts))
            if proposals := [event.proposal for event in events if event.proposal and not event.proposal.sense]:
                sense = next(filter(None, (event.get_sense() for event in events)), None)
                if sense is None:
                    self.senses.append(sense := Sense({proposals[0].name}))
                for proposal in proposals:
                    proposal.sense = sense

    def list_active_senses(self):
        used_senses = {event.get_sense() for card in self.list_cards() for event in self.list_deciding_events(card)[:1]}
        senses = (sense for sense in self.senses if not (sense.is_retired or sense.merged_into))
        return [sense for sense in senses if sense.confirmation_count or sense in used_senses]

    def is_shared(self, card, covered_cards):
        """Return whether strikes and spot checks on `card` apply. They wait for the end of its blind review."""
        is_merged = self.get_merge_target(card) is not card
        return card.run.reviewer_count == 1 or is_merged or self.is_complete(card) or card in covered_cards

    def locate_occurrences(self, run, covered_cards=()):
        """Return the current card of each remaining occurrence of `run`, or None for a struck one."""
        cards = dict(run.initial_cards)
        for edit in self.list_events("strike", "move", "split", "merge"):
            if edit.subject.run is not run:
                continue
            if edit.type == "merge":
                cards = {key: edit.target if card is edit.subject else card for key, card in cards.items()}
            elif edit.type != "strike" or self.is_shared(edit.subject, covered_cards):
                cards |= dict.fromkeys(edit.occurrences, edit.target)
        return {key: card for key, card in cards.items() if key in self.occurrences.get(run.corpus_id, ())}

    def get_members(self, card, covered_cards=()):
        return {key for key, other in self.locate_occurrences(card.run, covered_cards).items() if other is card}

    def collect_labels(self, covered_cards):
        """Return each labelled occurrence's sense or None, and the senses that each occurrence does not have."""
        labels, exclusions, active_senses = {}, defaultdict(set), self.list_active_senses()
        get_card_outcome = partial(self.get_card_outcome, covered_cards=covered_cards)

        def assign_sense(key, sense):
            labels[key] = sense
            exclusions[key].discard(sense)

        def exclude_sense(key, sense):
            exclusions[key].add(sense)
            if key in labels and labels[key] is sense:
                del labels[key]

        current_answers = {(event.subject, event.occurrences): event for event in self.list_events("answer")}
        for event in self.list_events("answer", "strike", "move"):
            for key in event.occurrences:
                if event.type == "move":
                    outcome = get_card_outcome(self.locate_occurrences(event.subject.run, covered_cards).get(key))
                    assign_sense(key, outcome.sense) if outcome else labels.pop(key, None)
                elif event.type == "strike":
                    if self.is_shared(event.subject, covered_cards) and (outcome := get_card_outcome(event.subject)):
                        exclude_sense(key, outcome.sense)
                elif event in current_answers.values() and self._is_sample_applied(event.subject, covered_cards):
                    outcome = get_card_outcome(event.subject.card)
                    sense = event.get_sense() or (outcome and outcome.sense)
                    if event.kind in ("missing", "not-a-sense"):
                        assign_sense(key, None)
                    elif event.kind in ("right", "wrong", "sense") and sense in active_senses:
                        exclude_sense(key, sense) if event.kind == "wrong" else assign_sense(key, sense)
        return labels, exclusions

    def resolve_occurrences(self, covered_cards):
        """Return (sense, origin) by occurrence. `covered_cards` has the outcomes shown on cards with no verdict."""
        labels, exclusions = self.collect_labels(covered_cards)
        outcomes = [(card, outcome) for card in self.list_cards() if (outcome := self.get_outcome(card))]
        senses = {}
        for card, outcome in sorted(outcomes, key=lambda pair: pair[1].time):
            senses |= dict.fromkeys(self.get_members(card, covered_cards), outcome.sense)
        result = {key: (sense, "assigned") for key, sense in senses.items() if sense not in exclusions[key]}
        result |= {key: (sense, "checked") for key, sense in labels.items()}
        remaining = set().union(*self.occurrences.values())
        return {key: pair for key, pair in result.items() if pair[0] and key in remaining}

    def list_open_cards(self):
        """Return the cards of which over a tenth is neither decided nor proposed again by a newer run."""
        labels, exclusions = self.collect_labels({})
        decided = {*labels, *(key for key, senses in exclusions.items() if senses)}
        decided = decided.union(*(self.get_members(card) for card in self.list_cards() if self.is_complete(card)))
        open_cards = []
        for card in self.list_cards():
            members, run = self.get_members(card), card.run
            if card.is_leftover or run.is_deleted or self.is_complete(card) or run.corpus_id not in self.occurrences:
                continue
            newer_runs = (other for other in self.runs if other.number > run.number and not other.is_deleted)
            reproposed = members & {key for other in newer_runs for key in other.initial_cards}
            is_person_made = card.created_by and not reproposed  # open until someone judges it
            if 10 * len(members - decided - reproposed) > len(members) or (is_person_made and members):
                open_cards.append(card)
        return open_cards

    def _is_sample_applied(self, sample, covered_cards):
        if self.list_events("discard", subject=sample):
            return False
        card = sample.card
        return not card or (self.is_shared(card, covered_cards) and not (card.created_by and card.created_by.is_undone))

"""Computing the outcome of each card from a term's verdicts and rulings.

Blind review relies on one invariant: until all its reviewers have given a verdict, a card has no
outcome, so it creates no sense and changes no count.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Exists, OuterRef

from inventory.models import BlindRating, Candidate, Decision, Kind, Resolution, ReviewerAssignment, Sense, Term
from inventory.models.verdicts import CONTEXT_ADDING_KINDS
from inventory.sense_registry import SenseRegistry


@dataclass
class CardState:
    """One card's current decisions, and their result."""

    card: Candidate
    verdicts: list[Decision] = field(default_factory=list)  # one per user, oldest first
    void_verdicts: list[Decision] = field(default_factory=list)  # those that a retirement has set aside
    ruling: Decision | None = None
    is_complete: bool = False  # it has all its verdicts
    deciding: list[Decision] = field(default_factory=list)  # the ruling or the agreeing verdicts; else empty
    kind: str = ""
    sense: Sense | None = None

    @property
    def effective_at(self) -> datetime:
        return max(decision.effective_at for decision in self.deciding)


# Takes a card whose deciding decisions accept a sense, and returns that sense, creating it if necessary.
SenseAcceptor = Callable[[CardState], Sense]


class TermReplay:
    """The state of each card of `term` that has a decision. It writes only through `accept_sense`."""

    def __init__(self, term: Term, registry: SenseRegistry) -> None:
        self.registry = registry
        card_ids, current_ids, needed_ids = _scan_log(term)
        decisions = Decision.objects.filter(pk__in=needed_ids).select_related("author").order_by("pk")
        self.decisions = {decision.pk: decision for decision in decisions}
        cards = Candidate.objects.filter(pk__in=card_ids).annotate(
            is_rated=Exists(BlindRating.objects.filter(card=OuterRef("pk"))),
            is_resolved=Exists(Resolution.objects.filter(candidate=OuterRef("pk"))),
        )
        self.states = {card.pk: CardState(card) for card in cards.select_related("term_run__run__corpus")}
        self._reviewer_ids: dict[int, set[int]] = defaultdict(set)
        assignments = ReviewerAssignment.objects.filter(term_run__term=term, lease_expires_at=None)
        for term_run_id, user_id in assignments.values_list("term_run", "user"):
            self._reviewer_ids[term_run_id].add(user_id)
        self._ruled_senses: dict[int, Sense] = {}  # by proposal
        for decision in decisions:
            state = self.states[decision.card_id or 0]
            if decision.pk not in current_ids or state.card.merged:
                continue
            if decision.type == Decision.Type.RULING:
                state.ruling = decision if decision.outcome else None
            elif decision.outcome:
                state.verdicts.append(decision)

    def resolve_cards(self, accept_sense: SenseAcceptor) -> None:
        """Fill in the result of each card."""
        for state in self.states.values():
            if state.ruling and self._is_void(state.ruling):
                state.ruling = None
            if state.ruling:
                self._apply_ruling(state, state.ruling, accept_sense)
        for state in self.states.values():
            self._drop_void_verdicts(state)
            state.is_complete = self._has_all_verdicts(state)
        unruled = [state for state in self.states.values() if state.is_complete and not state.ruling]
        binding_count = None
        while binding_count != len(self.registry.bindings):  # a new binding can settle an earlier card
            binding_count = len(self.registry.bindings)
            for state in unruled:
                self._compare_verdicts(state, accept_sense)
        self._mark_first_cards()

    def find_sense(self, decision: Decision) -> Sense | None:
        """Return the sense of `decision`. A proposal follows the ruling on the card where it was made."""
        proposal = self.decisions.get(decision.proposal_key or 0)
        if proposal and proposal.card_id != decision.card_id and proposal.pk in self._ruled_senses:
            return self._ruled_senses[proposal.pk]
        return self.registry.find_sense(decision)

    def is_introducing(self, verdict: Decision) -> bool:
        """Return whether `verdict` calls its card a sense that the inventory lacked before this card."""
        if verdict.outcome not in CONTEXT_ADDING_KINDS or not verdict.proposal_key:
            return False
        sense = self.find_sense(verdict)
        if sense is None:
            return True
        if binding := self.registry.bindings.get(verdict.proposal_key):
            return binding.card_id == verdict.card_id and binding.sense_id == sense.pk and bool(sense.proposed_at)
        return sense.withdrawn

    def get_current_kind(self, verdict: Decision) -> str:
        if verdict.outcome not in CONTEXT_ADDING_KINDS:
            return verdict.outcome
        return Kind.NEW if self.is_introducing(verdict) else Kind.WHOLLY

    def _is_void(self, decision: Decision) -> bool:
        """A decision for a retired sense does not count, until the retirement is reverted."""
        sense = self.find_sense(decision)
        return bool(sense and sense.is_retired_by_editor)

    def _drop_void_verdicts(self, state: CardState) -> None:
        # A verdict that a correction has replaced must not apply again.
        is_correction_void = state.verdicts and not state.verdicts[-1].is_blind and self._is_void(state.verdicts[-1])
        state.void_verdicts = [verdict for verdict in state.verdicts if is_correction_void or self._is_void(verdict)]
        state.verdicts = [verdict for verdict in state.verdicts if verdict not in state.void_verdicts]

    def _has_all_verdicts(self, state: CardState) -> bool:
        verdicts, card = state.verdicts, state.card
        if not all(verdict.is_blind for verdict in verdicts):
            return True
        if len(verdicts) < card.term_run.reviewers:
            return False
        # A former reviewer's verdicts may complete the count, but their replacement must stay blind.
        was_complete = card.disputed or card.is_resolved or card.is_rated  # type: ignore[attr-defined]
        pending_ids = self._reviewer_ids[card.term_run_id] - {verdict.author_id for verdict in verdicts}
        return was_complete or card.term_run.reviewers == 1 or not pending_ids

    def _apply_ruling(self, state: CardState, ruling: Decision, accept_sense: SenseAcceptor) -> None:
        self._set_outcome(state, [ruling], accept_sense)
        if state.kind == Kind.WHOLLY and state.sense:
            for verdict in state.verdicts:
                proposal = self.decisions.get(verdict.proposal_key or 0)
                if proposal and proposal.card_id == state.card.pk and verdict.outcome in CONTEXT_ADDING_KINDS:
                    self._ruled_senses[proposal.pk] = state.sense

    def _compare_verdicts(self, state: CardState, accept_sense: SenseAcceptor) -> None:
        """Blind verdicts must all agree. One that was given in sight of the others replaces them."""
        verdicts = state.verdicts if all(verdict.is_blind for verdict in state.verdicts) else state.verdicts[-1:]
        meanings = {(_get_base_kind(verdict), self.find_sense(verdict)) for verdict in verdicts}
        if len(meanings) == 1 or all(map(self.is_introducing, verdicts)):
            self._set_outcome(state, verdicts, accept_sense)
        else:
            state.deciding, state.kind, state.sense = [], "", None

    def _set_outcome(self, state: CardState, deciding: list[Decision], accept_sense: SenseAcceptor) -> None:
        state.deciding, state.kind = deciding, _get_base_kind(deciding[0])
        state.sense = next(filter(None, map(self.find_sense, deciding)), None)
        if state.kind == Kind.WHOLLY:
            state.sense = accept_sense(state)

    def _mark_first_cards(self) -> None:
        """Give `Kind.NEW` to one accepted card of each new sense: the one that created it, or else the earliest."""
        senses = self.registry.senses.values()
        # A new sense turns out to be a known one if a known one is merged into it.
        credited_senses = {self.registry.get_canonical(sense.pk) for sense in senses if not sense.proposed_at}
        accepted = [state for state in self.states.values() if state.kind == Kind.WHOLLY]
        origins = {(binding.card_id, binding.sense_id) for binding in self.registry.bindings.values()}

        def get_sort_key(state: CardState) -> tuple[bool, bool, datetime]:
            is_origin = (state.card.pk, state.sense and state.sense.pk) in origins
            return state.deciding[0].is_carried, not is_origin, state.effective_at

        for state in sorted(accepted, key=get_sort_key):
            if state.sense and state.sense not in credited_senses:
                state.kind = Kind.NEW
                credited_senses.add(state.sense)


def _scan_log(term: Term) -> tuple[set[int], set[int], set[int]]:
    """Return the ids of the cards with a decision, of their current decisions, and of all that a replay needs.

    A replaced decision matters only as a proposal or a renaming, so most of a long log is not loaded.
    """
    fields = ("pk", "card", "type", "author", "proposal", "previous_name", "undone_by")
    card_ids, renaming_ids, latest_by_subject = set(), set(), {}
    rows = term.decisions.filter(card__isnull=False).order_by("pk").values_list(*fields)
    for pk, card_id, decision_type, author_id, proposal_id, previous_name, undo_id in rows:
        card_ids.add(card_id)
        if previous_name:
            renaming_ids.add(pk)
        if undo_id is None:
            latest_by_subject[card_id, decision_type, author_id] = pk, proposal_id
    current_ids = {pk for pk, _ in latest_by_subject.values()}
    proposal_ids = {proposal_id for _, proposal_id in latest_by_subject.values() if proposal_id}
    return card_ids, current_ids, current_ids | proposal_ids | renaming_ids


def get_most_common_name(decisions: list[Decision]) -> str:
    """Return the name that most of `decisions` propose, or the earliest among equals."""
    return Counter(decision.name for decision in decisions).most_common(1)[0][0]


def _get_base_kind(decision: Decision) -> str:
    """Whether an accepted card is new depends on the other cards, so it starts as `Kind.WHOLLY`."""
    return Kind.WHOLLY if decision.outcome == Kind.NEW else decision.outcome

"""Creating the senses that review proposes, and maintaining their status and provenance."""

from inventory.actions import history
from inventory.actions.sense_numbers import allocate_sense_number
from inventory.models import Decision, Kind, Project, ProposalBinding, Sense, Term
from inventory.replay import CardState, TermReplay, get_most_common_name
from inventory.sense_registry import SenseRegistry


class ReviewSenseWriter:
    """Writes the senses of `term` during one replay. `author` is named in the history of a status change."""

    def __init__(self, project: Project, term: Term, registry: SenseRegistry, author: str) -> None:
        self._project, self._term, self._registry, self._author = project, term, registry, author

    def accept_sense(self, state: CardState) -> Sense:
        """Return the sense that `state` accepts, creating it if necessary, and bind its proposals to it."""
        sense = state.sense or self._create_sense(state)
        bindings = self._registry.bindings
        for decision in state.deciding:
            key = decision.proposal_key
            # A proposal that only follows a ruling on another card must be free again if that is withdrawn.
            is_direct_match = (
                state.sense is None or self._registry.find_sense(decision) == sense or not decision.proposal_id
            )
            if key and key not in bindings and is_direct_match:
                bindings[key] = ProposalBinding.objects.create(proposal_id=key, sense=sense, card=state.card)
        return sense

    def update_statuses(self, replay: TermReplay) -> bool:
        """Withdraw, restore, rename and credit the senses from review. Return whether one was restored."""
        states = list(replay.states.values())
        used_senses = {state.sense for state in states}
        first_states = {state.sense: state for state in states if state.kind == Kind.NEW}
        ruled_names = _get_ruled_names(replay)
        is_any_restored = False
        for sense in [sense for sense in self._registry.senses.values() if sense.proposed_at]:
            before, stored_values = history.get_sense_state(sense), dict(vars(sense))
            if not sense.is_retired_by_editor:
                is_withdrawn = sense.depends_on_verdicts and sense not in used_senses
                is_any_restored |= sense.withdrawn and not is_withdrawn
                sense.retired = sense.withdrawn = is_withdrawn
            name = ruled_names.get(sense.pk)
            if name and "name" not in sense.unedited and not self._is_name_taken(name, sense):
                sense.name = name
            _set_provenance(sense, first_states.get(sense))
            if vars(sense) != stored_values:
                sense.save()
                self._record_change(sense, before)
        return is_any_restored

    def _create_sense(self, state: CardState) -> Sense:
        sense = Sense(
            term=self._term,
            number=allocate_sense_number(self._project),
            name=get_most_common_name(state.deciding),
            sources=["review"],
            attested=True,
            depends_on_verdicts=True,
            proposed_at=state.deciding[-1].created_at.replace(microsecond=0),
        )
        _set_provenance(sense, state)
        sense.save()
        self._registry.add_sense(sense)
        reason = (state.ruling and state.ruling.comment) or f"Judged a new sense in {sense.decided_in}."
        history.save_changes([history.build_change(sense, None, history.Origin.REVIEW, sense.decided_by, reason)])
        return sense

    def _is_name_taken(self, name: str, sense: Sense) -> bool:
        other_sense = self._registry.find_by_name(name)
        return bool(other_sense and other_sense != sense and not other_sense.withdrawn)

    def _record_change(self, sense: Sense, before: history.State) -> None:
        if sense.withdrawn:
            reason = "Its last verdict was changed or taken back."
        else:
            reason = "A verdict accepts it again." if before["retired"] else "A ruling on its name was changed."
        author = self._author or sense.decided_by or "the review"
        history.save_changes([history.build_change(sense, before, history.Origin.REVIEW, author, reason)])


def _get_ruled_names(replay: TermReplay) -> dict[int | None, str]:
    """Return, by sense id, the name that a current ruling chose, or else the name from before any ruling."""
    renamings: list[Decision] = [decision for decision in replay.decisions.values() if decision.previous_name]
    current_rulings = {state.ruling for state in replay.states.values()}
    original_names = {ruling.sense_id: ruling.previous_name for ruling in reversed(renamings)}
    return original_names | {ruling.sense_id: ruling.name for ruling in renamings if ruling in current_rulings}


def _set_provenance(sense: Sense, first_state: CardState | None) -> None:
    """Credit `sense` to the card of `first_state`. Without one, review no longer counts it as new."""
    if first_state:
        sense.profile, sense.decided_at = first_state.card.profile, sense.proposed_at
        sense.decided_in = first_state.card.term_run.run.label
        sense.decided_by = ", ".join(sorted(decision.author.username for decision in first_state.deciding))
    elif sense.decided_at:
        sense.profile = []  # a deletion removes words only from the profiles that a card still provides
        if not sense.is_retired_by_editor:
            sense.decided_by, sense.decided_in, sense.decided_at = "", "", None

"""Looking up the sense that a decision or a typed name refers to."""

from inventory.models import Decision, ProposalBinding, Sense, Term
from sensewright.merging import normalize_sense_name


class SenseRegistry:
    """All senses of one term, in any status, and the proposals that are bound to them."""

    def __init__(self, term: Term) -> None:
        self.senses = {sense.pk: sense for sense in term.senses.order_by("number")}
        bindings = ProposalBinding.objects.filter(proposal__term=term)
        self.bindings = {binding.proposal_id: binding for binding in bindings}
        self._ids_by_name: dict[str, list[int]] = {}
        for sense in self.senses.values():
            self._index_name(sense.label, sense)
        for sense in self.senses.values():  # a page loaded before a rename still sends the original name
            self._index_name(sense.unedited.get("name", "") if sense.proposed_at else "", sense)

    def add_sense(self, sense: Sense) -> None:
        self.senses[sense.pk] = sense
        self._index_name(sense.label, sense)

    def get_canonical(self, sense_id: int) -> Sense:
        """Return the sense with `sense_id`, or the one into which it was finally merged."""
        sense = self.senses[sense_id]
        return self.get_canonical(sense.merged_into_id) if sense.merged_into_id else sense

    def find_by_name(self, name: str) -> Sense | None:
        """Return the active sense that `name` refers to, or else a withdrawn one."""
        matches = [self.senses[pk] for pk in self._ids_by_name.get(normalize_sense_name(name), ())]
        senses = [self.get_canonical(sense.pk) for sense in sorted(matches, key=lambda sense: sense.retired)]
        usable = (sense for sense in senses if not sense.is_retired_by_editor)
        return min(usable, key=lambda sense: sense.withdrawn, default=None)

    def find_bound_sense(self, proposal_key: int | None) -> Sense | None:
        binding = self.bindings.get(proposal_key or 0)
        return self.get_canonical(binding.sense_id) if binding else None

    def find_sense(self, decision: Decision) -> Sense | None:
        """Return the sense that `decision` refers to, or None if it has none or only proposes one."""
        if decision.sense_id:
            return self.get_canonical(decision.sense_id)
        return self.find_bound_sense(decision.proposal_key) or self.find_by_name(decision.name)

    def _index_name(self, name: str, sense: Sense) -> None:
        if name:
            self._ids_by_name.setdefault(normalize_sense_name(name), []).append(sense.pk)

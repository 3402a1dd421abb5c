"""Giving and withdrawing a verdict."""

from dataclasses import dataclass
from typing import Annotated, Any

from django.db import transaction
from msgspec import Meta

from inventory.actions.decisions import (
    StaleDecisionError,
    append_decision,
    build_name_fields,
    clean_comment,
    copy_sense_fields,
    is_duplicate,
)
from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actions.reviewer_assignments import add_reviewer
from inventory.actions.senses import clean_sense_name
from inventory.actor import Actor
from inventory.models import Candidate, Decision, Kind, Role, Verdict
from inventory.models.verdicts import CONTEXT_ADDING_KINDS, OVERLAP_KINDS
from inventory.queries.review import VerdictStatus, load_verdict_statuses
from inventory.queries.senses import get_term_sense
from inventory.sense_registry import SenseRegistry
from sensewright.errors import UserError

MAX_REVIEW_SECONDS = 600  # longer durations are assumed to include idle time


@dataclass(frozen=True)
class VerdictInput:
    kind: Kind | None  # None withdraws the user's verdict
    token: Annotated[str, Meta(pattern=r"^[\w-]{1,64}$")]
    seen: str = ""  # the token of the `VerdictStatus` that the client last received
    name: str = ""
    sense: int | None = None
    # Replaces `sense`: the id of another card, whose sense is a proposal or is unknown to the client.
    sense_of: int | None = None
    comment: str = ""
    seconds: Annotated[float, Meta(ge=0)] | None = None  # time that the card was displayed


@transaction.atomic
def record_verdict(actor: Actor, card: Candidate, verdict_input: VerdictInput) -> None:
    actor.require_role(Role.ANNOTATOR)
    if card.leftover:
        raise UserError("The leftover card holds what fits no sense, so it takes no verdict.")
    lock_project(actor.project)
    if is_duplicate(actor, verdict_input.token, card=card):
        return
    statuses = check_card_unlocked(actor, card)
    if verdict_input.kind and not card.size:
        raise StaleDecisionError("This card's contexts have been deleted, so it takes no verdict.")
    previous = card.verdicts.filter(user=actor.authenticated_user).select_related("decision").first()
    if not (previous or verdict_input.kind):
        return
    if (statuses[card.pk].token if card.pk in statuses else "") != verdict_input.seen:
        raise StaleDecisionError("This card has been judged elsewhere since this page loaded.")

    fields: dict[str, Any] = {}
    if verdict_input.kind:
        add_reviewer(actor, card.term_run)
        seconds = max(verdict_input.seconds or 0, (previous and previous.seconds) or 0)
        fields = {
            "outcome": verdict_input.kind,
            "comment": clean_comment(verdict_input.comment),
            "seconds": min(seconds, MAX_REVIEW_SECONDS) or None,
            "is_blind": card.term_run.reviewers > 1 or card.disputed,
            **_build_sense_fields(actor, card, verdict_input, statuses),
        }
        if previous and previous.token == verdict_input.seen and _changes_only_comment(card, previous, fields):
            fields |= {"effective_at": previous.decision.effective_at, **copy_sense_fields(previous.decision)}
    term = card.term_run.term
    append_decision(actor, term, Decision.Type.VERDICT, verdict_input.token, card=card, **fields)
    project_decisions(actor.project, term, actor.authenticated_user.username)


def check_card_unlocked(actor: Actor, card: Candidate) -> dict[int, VerdictStatus]:
    """Reload `card`, and raise unless `actor` may change their verdict on it. Return its run's statuses."""
    card.refresh_from_db(from_queryset=Candidate.objects.select_related("term_run__term"))
    if card.merged:
        raise StaleDecisionError("This card has been merged into another or removed since this page loaded.")
    statuses = load_verdict_statuses(actor, card.term_run)
    if card.pk in statuses and statuses[card.pk].locked:
        raise StaleDecisionError(statuses[card.pk].locked)
    return statuses


def _build_sense_fields(
    actor: Actor, card: Candidate, verdict_input: VerdictInput, statuses: dict[int, VerdictStatus]
) -> dict[str, Any]:
    """Return the decision fields that identify the sense: a name, a stored sense, or the user's proposal."""
    if verdict_input.kind == Kind.NEW:
        return build_name_fields(actor, card.term_run.term, clean_sense_name(verdict_input.name))
    if verdict_input.kind not in OVERLAP_KINDS:
        return {}
    other_status = statuses.get(verdict_input.sense_of or 0)
    sense_id = (other_status.sense if other_status else verdict_input.sense) or 0
    user_verdicts = Verdict.objects.filter(user=actor.authenticated_user, candidate__term_run=card.term_run)
    if sense_id < 0 and (proposal := user_verdicts.exclude(name="").filter(candidate=-sense_id).first()):
        return copy_sense_fields(proposal.decision)
    # An earlier verdict from the same client's queue may have withdrawn the sense, which this one restores.
    if card.term_run.term.senses.filter(pk=sense_id, withdrawn=True).exists():
        return {"sense_id": sense_id}
    return {"sense_id": get_term_sense(actor, card.term_run.term_id, sense_id).pk}


def _changes_only_comment(card: Candidate, previous: Verdict, fields: dict[str, Any]) -> bool:
    """Return whether `fields` repeat `previous` with another comment. Repeating it exactly reasserts it."""
    kinds = {fields["outcome"], previous.kind}
    if fields["comment"] == previous.comment or not (len(kinds) == 1 or kinds <= {*CONTEXT_ADDING_KINDS}):
        return False
    registry = SenseRegistry(card.term_run.term)
    sense_id, proposal_id = fields.get("sense_id"), fields.get("proposal_id")
    if sense := registry.get_canonical(sense_id) if sense_id else registry.find_bound_sense(proposal_id):
        return sense == previous.current_sense
    return proposal_id == previous.decision.proposal_key and bool(proposal_id) == bool(previous.name)

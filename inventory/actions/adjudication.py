"""An adjudicator's ruling on a card that has all its verdicts."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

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
from inventory.actions.senses import clean_sense_name
from inventory.actor import Actor
from inventory.models import Candidate, Decision, Kind, Role, Sense
from inventory.models.verdicts import OVERLAP_KINDS
from inventory.queries.adjudication import compute_fingerprint, list_complete_cases
from inventory.queries.senses import get_term_sense
from inventory.sense_registry import SenseRegistry
from sensewright.errors import UserError
from sensewright.merging import normalize_sense_name


@dataclass(frozen=True)
class RulingInput:
    seen: str  # the case fingerprint that the client last received
    verdict: int | None = None  # the id of a verdict to uphold; replaces `kind`, `sense` and `name`
    kind: Kind | None = None
    sense: int | None = None
    name: str = ""
    reason: str = ""
    token: str = ""  # idempotency key


@transaction.atomic
def record_ruling(actor: Actor, card: Candidate, ruling: RulingInput) -> None:
    actor.require_role(Role.ADJUDICATOR)
    lock_project(actor.project)
    if not is_duplicate(actor, ruling.token[:64], card=card):
        card = _load_unchanged_case(actor, card, ruling.seen)
        fields = _build_outcome_fields(actor, card, ruling)
        _append_ruling(actor, card, ruling.token[:64], comment=clean_comment(ruling.reason), **fields)


@transaction.atomic
def withdraw_ruling(actor: Actor, card: Candidate, seen_fingerprint: str) -> None:
    """Replace the ruling on `card` by the result of its reviewers' verdicts."""
    actor.require_role(Role.ADJUDICATOR)
    lock_project(actor.project)
    card = _load_unchanged_case(actor, card, seen_fingerprint)
    if hasattr(card, "resolution") and card.resolution.adjudicated:
        _append_ruling(actor, card, "")


def _append_ruling(actor: Actor, card: Candidate, key: str, **fields: Any) -> None:
    append_decision(actor, card.term_run.term, Decision.Type.RULING, key, card=card, **fields)
    project_decisions(actor.project, card.term_run.term, actor.authenticated_user.username)


def _load_unchanged_case(actor: Actor, card: Candidate, seen_fingerprint: str) -> Candidate:
    case = list_complete_cases(actor).filter(pk=card.pk).first()
    if case is None:
        raise UserError("This card is still waiting for a reviewer's verdict.")
    if seen_fingerprint != compute_fingerprint(case):
        raise StaleDecisionError("This card has changed since the page loaded, so nothing was saved. Look again.")
    return case


def _build_outcome_fields(actor: Actor, card: Candidate, ruling: RulingInput) -> dict[str, Any]:
    """Return the decision fields for the outcome and sense of `ruling`."""
    term, contested_sense = card.term_run.term, _find_sense_with_contested_name(card)
    if verdict := card.verdicts.filter(pk=ruling.verdict or 0).select_related("decision").first():
        if contested_sense and verdict.name:
            return _build_renaming_fields(contested_sense, verdict.name)
        return {"outcome": verdict.decision.outcome, **copy_sense_fields(verdict.decision)}
    if ruling.kind is None:
        raise UserError("Uphold one of the verdicts, or give another.")
    if ruling.kind in OVERLAP_KINDS:
        return {"outcome": ruling.kind, "sense": get_term_sense(actor, term.pk, ruling.sense)}
    if ruling.kind != Kind.NEW:
        return {"outcome": ruling.kind}
    fields = build_name_fields(actor, term, clean_sense_name(ruling.name))
    if contested_sense and not fields.get("sense_id"):
        return _build_renaming_fields(contested_sense, fields["name"])
    return {"outcome": Kind.NEW, **fields}


def _find_sense_with_contested_name(card: Candidate) -> Sense | None:
    """Return the new sense on which all of the card's reviewers agreed, if they named it differently."""
    verdicts = list(card.verdicts.select_related("decision"))
    names = {normalize_sense_name(verdict.name) for verdict in verdicts}
    if len(names) < 2 or any(verdict.current_kind != Kind.NEW for verdict in verdicts):
        return None
    # Not `current_sense`, which is None while another ruling on the card has withdrawn the sense.
    registry = SenseRegistry(card.term_run.term)
    senses = {registry.find_sense(verdict.decision) for verdict in verdicts}
    return senses.pop() if len(senses) == 1 else None


def _build_renaming_fields(sense: Sense, name: str) -> dict[str, Any]:
    """The projection applies `name` unless an editor has renamed `sense`."""
    return {"outcome": Kind.NEW, "sense": sense, "name": name, "previous_name": sense.unedited.get("name", sense.name)}

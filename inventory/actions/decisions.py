"""Appending to the decision log. Callers lock the project."""

from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db.models import Max
from django.utils import timezone

from inventory.actor import Actor
from inventory.models import Decision, Term
from inventory.sense_registry import SenseRegistry
from sensewright.errors import UserError
from sensewright.merging import normalize_sense_name

MAX_COMMENT_LENGTH = 1000


class StaleDecisionError(UserError):
    """The subject of a decision has changed since the client loaded it."""


def append_decision(actor: Actor, term: Term, decision_type: Decision.Type, key: str = "", **fields: Any) -> Decision:
    """Log a decision by `actor` with the idempotency `key`, which is random if empty."""
    # Times must increase along the log, even if the clocks of two servers differ.
    now, latest = timezone.now(), term.decisions.aggregate(latest=Max("created_at"))["latest"]
    now = max(now, latest + timedelta(microseconds=1)) if latest else now
    values = {"created_at": now, "effective_at": now, **fields}
    return term.decisions.create(type=decision_type, author=actor.authenticated_user, key=key or uuid4().hex, **values)


def is_duplicate(actor: Actor, key: str, **subject: Any) -> bool:
    """Return whether `actor` has already logged a decision on `subject` with the idempotency `key`."""
    return bool(key) and Decision.objects.filter(author=actor.authenticated_user, key=key, **subject).exists()


def build_name_fields(actor: Actor, term: Term, name: str) -> dict[str, Any]:
    """Return the fields of a decision that calls a card the new sense `name`.

    The name refers to an active sense that has it, or to the actor's earlier proposal, or else proposes a sense.
    """
    registry = SenseRegistry(term)
    named_sense = registry.find_by_name(name)
    named_sense = named_sense if named_sense and not named_sense.withdrawn else None
    proposals = term.decisions.filter(author=actor.authenticated_user, sense=None, proposal=None).exclude(name="")
    normalized_name = normalize_sense_name(name)
    for proposal_id, proposed_name in proposals.order_by("-pk").values_list("pk", "name"):
        if normalize_sense_name(proposed_name) == normalized_name:
            bound_sense = registry.find_bound_sense(proposal_id)
            if named_sense in (None, bound_sense) and not (bound_sense and bound_sense.retired):
                return {"name": name, "proposal_id": proposal_id}
    return {"name": name, "sense_id": named_sense and named_sense.pk}


def copy_sense_fields(decision: Decision) -> dict[str, Any]:
    """Return the fields with which another decision refers to the same sense or proposal as `decision`."""
    return {"name": decision.name, "sense_id": decision.sense_id, "proposal_id": decision.proposal_key}


def clean_comment(text: str) -> str:
    comment = text.replace("\0", " ").strip()
    if len(comment) > MAX_COMMENT_LENGTH:
        raise UserError(f"A comment can have at most {MAX_COMMENT_LENGTH:,} characters, not {len(comment):,}.")
    return comment

"""Undoing any decision by its idempotency key."""

from django.db import transaction

from inventory.actions.card_edits import undo_edit
from inventory.actions.checks import store_current_answer
from inventory.actions.decisions import StaleDecisionError, append_decision
from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actions.verdicts import check_card_unlocked
from inventory.actor import Actor
from inventory.models import Decision, Role, Sample


@transaction.atomic
def undo_decision(actor: Actor, key: str) -> Decision:
    """Undo the actor's decision with the idempotency `key`, and return it. Undoing it twice counts once."""
    actor.require_role(Role.ANNOTATOR)
    lock_project(actor.project)
    user_decisions = Decision.objects.filter(term__project=actor.project, author=actor.authenticated_user, undoes=None)
    decision = user_decisions.filter(key=key).order_by("pk").last()
    if decision is None:
        raise StaleDecisionError("You have made no decision with that token, so there is nothing to undo.")
    if hasattr(decision, "undone_by"):
        return decision
    if decision.edit:
        undo_edit(actor, decision.edit)
        return decision
    _check_undoable(actor, decision)
    append_decision(actor, decision.term, Decision.Type.UNDO, undoes=decision)
    if decision.sample_check:
        store_current_answer(decision.sample_check)
    if decision.sample_id:
        Sample.objects.filter(pk=decision.sample_id).update(is_discarded=False)
    author = actor.authenticated_user.username
    project_decisions(actor.project, decision.term, author, update_coverage=decision.card_id is None)
    return decision


def _check_undoable(actor: Actor, decision: Decision) -> None:
    """Raise if a later decision on the same subject has replaced `decision`, or `actor` may not change it."""
    if decision.type == Decision.Type.RULING:
        actor.require_role(Role.ADJUDICATOR)
    elif (card := decision.card) and (card.merged or card.disputed or hasattr(card, "resolution")):
        check_card_unlocked(actor, card)  # a dispute on a covering card does not prevent an undo
    subject = {name: getattr(decision, name) for name in ("type", "card_id", "sample_check_id", "sample_id")}
    later_decisions = decision.term.decisions.filter(pk__gt=decision.pk, undone_by=None, **subject)
    if decision.type == Decision.Type.VERDICT:  # other reviewers' verdicts may be blind, and replace nothing
        later_decisions = later_decisions.filter(author=decision.author_id)
    if later_decisions.exists():
        raise StaleDecisionError("A later decision has replaced this one. Undo the later decision first.")

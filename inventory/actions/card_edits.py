"""Card edits. `curator.review.card_editing` selects the occurrences while the project is locked."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction
from django.db.models import Max, Q

from inventory.actions.activity import record_activity
from inventory.actions.decisions import append_decision
from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Candidate, CardEdit, Check, Decision, Role, TermRun
from inventory.moves import NO_CARD_POSITION, pack_moves
from inventory.queries.review import is_blind_review_pending, list_visible_verdicts
from inventory.queries.reviewer_assignments import is_assigned_to_others
from sensewright.errors import UserError

Kind = CardEdit.Kind
MAX_CREATED_CARDS = 200


def begin_edit(actor: Actor, kind: Kind, *cards: Candidate) -> None:
    """Lock the project, reload `cards`, and reject an edit that would change another user's review."""
    actor.require_role(Role.ANNOTATOR)
    lock_project(actor.project)
    for card in cards:
        try:
            card.refresh_from_db(fields=["merged", "disputed"])
        except Candidate.DoesNotExist:
            raise UserError("That card has been removed. Reload the page.") from None
        if card.merged:
            raise UserError("That card has been merged into another. Reload the page.")
        if card.term_run_id != cards[0].term_run_id:
            raise UserError("The two cards belong to different terms or runs.")
    if len(set(cards)) < len(cards):
        raise UserError("Choose another card than this one.")
    if kind != Kind.STRIKE and is_blind_review_pending(cards[0].term_run):
        raise UserError(
            "Several people are reviewing these cards, so they keep their shape until all verdicts are in. "
            "You can strike out contexts, and leave a comment."
        )
    if actor.role >= Role.ADJUDICATOR:
        return
    if is_assigned_to_others(actor, cards[0].term_run):
        raise UserError("Others are reviewing this term, so only an adjudicator can edit its cards.")
    if kind != Kind.STRIKE and _has_other_users_verdicts(actor, cards):
        raise UserError("Someone else has judged that card, so only an adjudicator can reshape it.")


@transaction.atomic
def merge_cards(actor: Actor, card: Candidate, target: Candidate) -> CardEdit:
    """Merge `card` into `target`, or the reverse if `card` has a verdict."""
    begin_edit(actor, Kind.MERGE, card, target)
    if card.leftover or target.leftover:
        raise UserError("The leftover card cannot be merged. Move some of its contexts instead.")
    if _has_verdict(card):
        card, target = target, card
    if _has_verdict(card):
        raise UserError("Both cards have a verdict. Give them the same sense, or take one verdict back.")
    Candidate.objects.filter(pk=card.pk).update(merged=True)
    edit = card.term_run.edits.create(kind=Kind.MERGE, source=card, target=target, author=actor.authenticated_user)
    return _log_edit(actor, edit)


def record_strike(actor: Actor, card: Candidate, occurrences: np.ndarray) -> CardEdit:
    moves = pack_moves(occurrences, NO_CARD_POSITION, 0)
    edit = card.term_run.edits.create(kind=Kind.STRIKE, source=card, moves=moves, author=actor.authenticated_user)
    return _log_edit(actor, edit)


def record_move(actor: Actor, card: Candidate, occurrences: np.ndarray, target: Candidate) -> CardEdit:
    """Move `occurrences` from `card` to `target`, which is unsaved if it is a new card."""
    edit = CardEdit(kind=Kind.MOVE, source=card, target=target if target.pk else None)
    return _save_edit(actor, edit, [target], occurrences, np.zeros(len(occurrences), int), 1)


def record_split(
    actor: Actor,
    card: Candidate,
    new_card: Candidate,
    occurrences: np.ndarray,
    card_indexes: np.ndarray,
    probabilities: np.ndarray,
) -> CardEdit:
    """Split `card`. `card_indexes` is 0 for an occurrence that stays, and 1 for the unsaved `new_card`."""
    return _save_edit(
        actor, CardEdit(kind=Kind.SPLIT, source=card), [card, new_card], occurrences, card_indexes, probabilities
    )


@transaction.atomic
def undo_edit(actor: Actor, edit: CardEdit) -> None:
    """Undo `edit`. A card that it created is removed, and the actor's decisions on that card no longer apply."""
    actor.require_role(Role.ANNOTATOR if edit.author_id == actor.authenticated_user.pk else Role.ADJUDICATOR)
    lock_project(actor.project)
    term_run = edit.term_run
    if not term_run.edits.filter(pk=edit.pk).exists():
        return
    created_cards = list(edit.made_cards.all())
    cards = [card for card in (edit.source, edit.target, *created_cards) if card]
    later_edits = term_run.edits.filter(Q(source__in=cards) | Q(target__in=cards), pk__gt=edit.pk)
    if edit.kind == Kind.STRIKE:
        later_edits = later_edits.filter(kind=Kind.SPLIT)  # a later split omitted the struck contexts
    if later_edits.exists():
        raise UserError("These cards have been edited again since. Undo the later edit first.")
    if edit.kind != Kind.STRIKE:
        _check_undo_allowed(actor, term_run, cards, created_cards)
    edit.made_cards.update(merged=True)
    if edit.kind == Kind.MERGE:
        Candidate.objects.filter(pk=edit.source_id).update(merged=False)
    description = f"{edit.author.username}'s {edit.kind} of {edit.made_at:%Y-%m-%d %H:%M}"
    record_activity(actor, "undid", f"{description} on a card of {term_run.term.name} in run {term_run.run.number}")
    CardEdit.objects.filter(pk=edit.pk).update(is_undone=True)
    append_decision(actor, term_run.term, Decision.Type.UNDO, undoes=edit.decisions.get())
    project_decisions(actor.project, term_run.term, actor.authenticated_user.username, update_coverage=True)


def _check_undo_allowed(
    actor: Actor, term_run: TermRun, cards: list[Candidate], created_cards: list[Candidate]
) -> None:
    has_other_verdict = Q(verdicts__isnull=False) & ~Q(verdicts__user=actor.authenticated_user)
    candidates = term_run.candidates.filter(pk__in=[card.pk for card in created_cards])
    if candidates.filter(has_other_verdict).exists() or candidates.filter(resolution__adjudicated=True).exists():
        raise UserError("Someone else has judged the card that this edit made, so it has to stay.")
    answered_checks = Check.objects.filter(sample__candidate__in=created_cards, sample__is_discarded=False).exclude(
        answer=""
    )
    if answered_checks.exclude(sample__author=actor.authenticated_user).exists():
        raise UserError("Someone else has spot-checked the card that this edit made, so it has to stay.")
    if actor.role < Role.ADJUDICATOR and _has_other_users_verdicts(actor, cards):
        raise UserError("Someone else has judged that card, so only an adjudicator can reshape it.")


def _save_edit(
    actor: Actor,
    edit: CardEdit,
    cards: Sequence[Candidate],
    occurrences: np.ndarray,
    card_indexes: np.ndarray,
    probabilities: np.ndarray | float,
) -> CardEdit:
    term_run, target = edit.source.term_run, cards[-1]
    if target.pk is None:
        if term_run.candidates.filter(edit__is_undone=False).count() >= MAX_CREATED_CARDS:
            raise UserError(f"Edits can add at most {MAX_CREATED_CARDS} cards to a term.")
        target.position = term_run.candidates.aggregate(last=Max("position"))["last"] + 1
    edit.term_run, edit.author = term_run, actor.authenticated_user
    edit.moves = pack_moves(occurrences, np.array([card.position for card in cards])[card_indexes], probabilities)
    edit.save()
    if target.pk is None:
        target.term_run = term_run
        target.edit = edit
        target.size = int((card_indexes == len(cards) - 1).sum())
        target.save()
    return _log_edit(actor, edit)


def _log_edit(actor: Actor, edit: CardEdit) -> CardEdit:
    term = edit.term_run.term
    append_decision(actor, term, Decision.Type.EDIT, edit=edit)
    project_decisions(actor.project, term, actor.authenticated_user.username, update_coverage=True)
    return edit


def _has_verdict(card: Candidate) -> bool:
    return card.verdicts.exists() or Candidate.objects.filter(pk=card.pk).exclude(resolution=None).exists()


def _has_other_users_verdicts(actor: Actor, cards: Sequence[Candidate]) -> bool:
    adjudicated_cards = Candidate.objects.filter(pk__in=[card.pk for card in cards], resolution__adjudicated=True)
    other_verdicts = (
        list_visible_verdicts(actor).filter(candidate__in=cards, is_void=False).exclude(user=actor.authenticated_user)
    )
    return adjudicated_cards.exists() or other_verdicts.exists()

"""Card edits that must validate a selection against the card's current occurrences."""

from collections.abc import Sequence
from uuid import uuid4

import numpy as np
from django.db import transaction

from curator.contexts.concordance import Concordance
from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import Job
from inventory.actions.card_edits import begin_edit, record_move, record_strike
from inventory.actions.senses import clean_sense_name
from inventory.actions.verdicts import VerdictInput, record_verdict
from inventory.actor import Actor
from inventory.models import Candidate, CardEdit, Kind
from sensewright.errors import UserError

MAX_SELECTED_CONTEXTS = 1000
MIN_SPLIT_SIZE = 4


@transaction.atomic
def strike_occurrences(actor: Actor, card: Candidate, occurrences: Sequence[int]) -> CardEdit:
    begin_edit(actor, CardEdit.Kind.STRIKE, card)
    if card.leftover:
        raise UserError("The leftover card's contexts join no sense, so none needs striking out.")
    return record_strike(actor, card, _validate_selection(actor, card, occurrences))


@transaction.atomic
def move_occurrences(actor: Actor, card: Candidate, occurrences: Sequence[int], target: Candidate | None) -> CardEdit:
    """Move `occurrences` from `card` to `target`, or to a new card if `target` is None."""
    begin_edit(actor, CardEdit.Kind.MOVE, card, *([target] if target else []))
    return record_move(actor, card, _validate_selection(actor, card, occurrences), target or Candidate())


@transaction.atomic
def create_sense_from_occurrences(actor: Actor, card: Candidate, occurrences: Sequence[int], name: str) -> CardEdit:
    """Move `occurrences` to a new card called `name`. With a single reviewer, also record it as new."""
    begin_edit(actor, CardEdit.Kind.MOVE, card)
    new_card = Candidate(name=clean_sense_name(name), name_source="person", likely_new=True)
    edit = record_move(actor, card, _validate_selection(actor, card, occurrences), new_card)
    if card.term_run.reviewers == 1:
        record_verdict(actor, new_card, VerdictInput(Kind.NEW, uuid4().hex, name=new_card.name))
    return edit


@transaction.atomic
def start_card_split(actor: Actor, card: Candidate) -> Job:
    begin_edit(actor, CardEdit.Kind.SPLIT, card)
    if len(Concordance.load_for_actor(actor, card.term_run).select_members(card)) < MIN_SPLIT_SIZE:
        raise UserError("This card is too small for a finer cut. Move its contexts by hand.")
    title = f"A finer cut of a card of {card.term_run.term.name}"
    return queue.get_or_start_job(actor, Step.SPLIT_CARD, title, {"card": card.pk, "role": actor.role})


def _validate_selection(actor: Actor, card: Candidate, occurrences: Sequence[int]) -> np.ndarray:
    if not 0 < len(occurrences) <= MAX_SELECTED_CONTEXTS:
        raise UserError(f"Choose from 1 to {MAX_SELECTED_CONTEXTS:,} contexts, not {len(occurrences):,}.")
    members = Concordance.load_for_actor(actor, card.term_run).select_members(card)
    selection = np.unique(occurrences)
    if not np.isin(selection, members).all():
        raise UserError("Some of those contexts have left this card. Reload the page.")
    if len(selection) == len(members) and not card.leftover:
        raise UserError("That would leave the card empty. Judge it, or merge it into another.")
    return selection

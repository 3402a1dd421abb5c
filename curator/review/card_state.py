"""The JSON state of the review page for one term run: cards, verdict statuses and senses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from inventory.actor import Actor
from inventory.models import Candidate, Sense, TermRun
from inventory.queries.review import list_pending_user_verdicts, load_statuses_and_proposals
from inventory.queries.runs import compute_run_totals
from inventory.queries.senses import get_canonical_sense_ids, list_active_senses

EXACT_MATCH_SCORE = 2.0  # above any score
ATTESTED_BONUS = 0.001  # breaks ties in favour of a sense that has been seen in text
PROFILE_WEIGHT = 0.5  # shared profile words are weaker evidence than the run's match score


def build_review_state(actor: Actor, term_run: TermRun) -> dict[str, Any]:
    """Return the state that a verdict can change, which each verdict response includes."""
    totals = compute_run_totals(actor, [term_run.run])[term_run.run_id]
    statuses, proposals = load_statuses_and_proposals(actor, term_run)
    stored_senses = [_serialize_sense(sense) for sense in list_active_senses(actor).filter(term=term_run.term_id)]
    proposed_senses = [
        {"id": proposal_id, "label": name, "hint": "", "alsoKnownAs": ""} for proposal_id, name in proposals.items()
    ]
    completed_count = (
        totals["settled"] + list_pending_user_verdicts(actor).filter(candidate__term_run__run=term_run.run_id).count()
    )
    return {
        "standings": {card_id: asdict(status) for card_id, status in statuses.items()},
        "senses": stored_senses + proposed_senses,
        "progress": {"settled": completed_count, "cards": totals["all_cards"]},
    }


def build_card_states(actor: Actor, term_run: TermRun, cards: Sequence[Candidate]) -> list[dict[str, Any]]:
    """Return each card's similarity to each sense, and to other cards, whose senses may not exist yet."""
    sense_words = [
        (sense, _extract_words(sense.label, sense.profile))
        for sense in list_active_senses(actor).filter(term=term_run.term_id)
    ]
    card_words = [(card, _extract_words(card.name, card.profile)) for card in cards]
    ids_by_position = {card.position: card.pk for card in cards}
    states, is_hidden = [], actor.project.hide_suggestions
    canonical_ids = get_canonical_sense_ids(actor, term_run.term)  # a run's match may have been merged or retired
    for card, words in card_words:
        match_scores = {
            canonical_ids[sense_id]: score for sense_id, score in reversed(card.matches) if sense_id in canonical_ids
        }
        sense_scores = {
            sense.pk: max(match_scores.get(sense.pk, 0), _compute_similarity(words, other_words))
            + ATTESTED_BONUS * sense.attested
            for sense, other_words in sense_words
        }
        card_scores = {
            other.pk: _compute_similarity(words, other_words) for other, other_words in card_words if other != card
        }
        if is_hidden:
            sense_scores, card_scores = {}, {}
        twin_id = None if card.twin_of is None else ids_by_position[card.twin_of]
        states.append(
            {
                "id": card.pk,
                "name": card.name,
                "leftover": card.leftover,
                "twinOf": twin_id,
                "likelyNew": card.likely_new,
                "match": canonical_ids.get(card.matches[0][0]) if card.matches and card.likely_new is False else None,
                "likeSenses": {sense_id: round(score, 3) for sense_id, score in sense_scores.items() if score},
                "likeCards": card_scores | ({twin_id: EXACT_MATCH_SCORE} if twin_id else {}),
            }
        )
    return states


def _serialize_sense(sense: Sense) -> dict[str, Any]:
    return {
        "id": sense.pk,
        "label": sense.label,
        "unconfirmed": bool(sense.suggested_name) and not sense.name,
        "hint": " ".join(sense.profile[:8]),
        "alsoKnownAs": " ".join([sense.concept, *sense.variants[:30]]),
    }


def _extract_words(name: str, profile: Iterable[str]) -> tuple[list[str], set[str]]:
    """Return the words of `name`, and their union with `profile`."""
    name_words = re.findall(r"\w+", name.casefold())
    return name_words, {*name_words, *profile}


def _compute_similarity(first: tuple[list[str], set[str]], second: tuple[list[str], set[str]]) -> float:
    """Score equal names, or else word overlap. Unlike run matches, this covers senses added later."""
    if first[0] and first[0] == second[0]:
        return EXACT_MATCH_SCORE
    shared_count = len(first[1] & second[1])
    return round(PROFILE_WEIGHT * shared_count / len(first[1] | second[1]), 3) if shared_count else 0

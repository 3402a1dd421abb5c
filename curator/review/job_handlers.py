from dataclasses import replace

import numpy as np

from curator.contexts.concordance import Concordance, find_index_occurrences
from curator.contexts.sense_contexts import load_contexts_by_sense
from curator.jobs.context import JobContext
from curator.runs.candidates import MAX_CONTEXTS_PER_KNOWN_SENSE, build_candidates
from induction.methods.auto.candidate_split import split_candidate
from induction.pipeline.runner import induce_and_describe, prepare_workspace
from induction.settings import RunSettings
from inventory.actions.card_edits import begin_edit, record_split
from inventory.models import Candidate, CardEdit, Resolution, Role
from inventory.queries.runs import list_project_candidates
from inventory.queries.senses import build_sense_entry, list_active_senses
from sensewright.errors import UserError
from sensewright.merging import normalize_sense_name


def split_card(context: JobContext) -> None:
    """Split a card in two, and store the result as a card edit."""
    actor = replace(context.actor, role=Role(context.params["role"]))
    card = list_project_candidates(actor).filter(pk=context.params["card"]).first()
    if card is None:
        raise UserError("That card has been removed.")
    term_run = card.term_run
    concordance = Concordance.load_for_actor(actor, term_run)
    members = concordance.select_members(card)
    unmoved = np.setdiff1d(members, list(concordance.moved_at))  # manual moves are preserved
    senses = list(list_active_senses(actor).filter(term=term_run.term))
    contexts = load_contexts_by_sense(actor, MAX_CONTEXTS_PER_KNOWN_SENSE, term_run.term)
    entries = [build_sense_entry(sense, contexts.get(sense.pk, ())) for sense in senses]
    workspace = prepare_workspace(concordance.index, RunSettings(), context.report_progress)
    result = (
        induce_and_describe(workspace, find_index_occurrences(concordance, unmoved), split_candidate, entries)
        if len(unmoved)
        else None
    )
    if result is None or result.status != "found":
        raise UserError("This card's contexts are too few to be cut. Move them by hand.")
    with context.complete_job() as outcome:
        begin_edit(actor, CardEdit.Kind.SPLIT, card)
        if not np.array_equal(Concordance.load_for_actor(actor, term_run).select_members(card), members):
            raise UserError("The card was edited while it was being cut. Ask again.")
        halves, half_indexes = build_candidates(term_run, result, senses), result.assignments.candidate
        kept_index = _select_kept_half(card, halves, half_indexes[_is_original_member(concordance, card, unmoved)])
        new_card = halves[1 - kept_index]
        new_card.twin_of = None  # it is an index into `halves`, not a position in the run
        card_indexes = (half_indexes != kept_index).astype(int)
        outcome["edit"] = record_split(actor, card, new_card, unmoved, card_indexes, result.assignments.p).pk


def _is_original_member(concordance: Concordance, card: Candidate, occurrences: np.ndarray) -> np.ndarray:
    """Return a mask of the `occurrences` that did not join `card` through a merge."""
    edits = [edit for edit in concordance.edits if (edit.kind, edit.target_id) != (CardEdit.Kind.MERGE, card.pk)]
    return np.isin(occurrences, Concordance(card.term_run, edits, concordance.index).select_members(card))


def _select_kept_half(card: Candidate, halves: list[Candidate], original_half_indexes: np.ndarray) -> int:
    """Return the index of the half that stays on `card`, and so keeps its verdict and suggested name.

    `original_half_indexes` has the half of each occurrence that did not join `card` through a merge.
    """
    resolution = Resolution.objects.filter(candidate=card).first()
    sense = resolution.sense if resolution else None
    sense_names = {normalize_sense_name(name) for name in (sense.label, *sense.variants)} if sense else set()
    sense_id = sense.pk if sense else _get_matched_sense_id(card)
    original_counts = np.bincount(original_half_indexes, minlength=2)
    has_merged_occurrences = len(original_half_indexes) < sum(half.size for half in halves)

    def rank_half(index: int) -> tuple[int, ...]:
        name = normalize_sense_name(halves[index].name)
        return (
            bool(name) and name in sense_names,
            original_counts[index] if has_merged_occurrences else 0,
            bool(name) and name == normalize_sense_name(card.name),
            bool(sense_id) and sense_id == _get_matched_sense_id(halves[index]),
            halves[index].size,
        )

    return max(range(2), key=rank_half)


def _get_matched_sense_id(card: Candidate) -> int | None:
    return card.matches[0][0] if card.matches and card.likely_new is False else None

import json
import re

import numpy as np

from curator.contexts.concordance import Concordance
from curator.contexts.sense_contexts import collect_references_by_sense
from inventory.models import Sense, TermRun
from inventory.queries.senses import list_active_senses
from tests.support.projects import list_term_cards, run_queued_jobs


def submit_edit(member, card, action, occurrences=(), **fields):
    body = {"action": action, "occurrences": [int(occurrence) for occurrence in occurrences], **fields}
    return member.client.post(member.build_url("edit-card", card.pk), json.dumps(body), "application/json").json()


def submit_merge(member, card, target_card):
    body = json.dumps({"action": "merge", "card": target_card.pk})
    return member.client.post(member.build_url("edit-card", card.pk), body, "application/json").json()


def load_concordance(member, card):
    return Concordance.load_for_actor(member.actor, card.term_run)


def test_undo_reverts_every_edit_type_and_preserves_run_assignments(project_with_candidates):
    reviewer, (first_card, second_card, *_) = project_with_candidates.annotator, list_term_cards("PCA")
    original, sense_count = load_concordance(reviewer, first_card), list_active_senses(reviewer.actor).count()
    first_members, second_members = original.select_members(first_card), original.select_members(second_card)
    edits = [submit_merge(reviewer, second_card, first_card)]
    assert len(load_concordance(reviewer, first_card).select_members(first_card)) == len(first_members) + len(
        second_members
    )
    assert reviewer.submit_verdict(second_card, "unclear").status_code == 409

    job = submit_edit(reviewer, first_card, "cut")["job"]
    run_queued_jobs()
    edits.append(reviewer.get("cut-state", job).json())
    remaining_members = load_concordance(reviewer, first_card).select_members(first_card)
    assert (
        max(np.isin(remaining_members, first_members).mean(), np.isin(remaining_members, second_members).mean()) > 0.9
    )
    edits.append(submit_edit(reviewer, first_card, "strike", remaining_members[:1]))
    edits.append(submit_edit(reviewer, first_card, "move", remaining_members[1:3]))
    edits.append(submit_edit(reviewer, first_card, "sense", remaining_members[3:4], name="a rare sense"))
    pointers = collect_references_by_sense(reviewer.actor, 100)[Sense.objects.get(name="a rare sense").pk]
    assert [pointer.origin for pointer in pointers] == ["checked"]
    assert "struck out 1 context" in reviewer.get("review-term", first_card.term_run_id).text
    assert np.array_equal(Concordance(first_card.term_run).assignments.candidate, original.assignments.candidate)

    assert "later edit" in reviewer.post("undo-edit", edits[0]["edit"]).json()["error"]
    for edit_result in reversed(edits):
        assert "error" not in reviewer.post("undo-edit", edit_result["edit"]).json()
    assert np.array_equal(load_concordance(reviewer, first_card).assignments.candidate, original.assignments.candidate)
    assert list_active_senses(reviewer.actor).count() == sense_count
    assert TermRun.objects.get(pk=first_card.term_run_id).open_cards == first_card.term_run.cards


def test_strike_removes_context_from_sense(project_with_candidates):
    reviewer, card = project_with_candidates.annotator, list_term_cards("PCA")[0]
    reviewer.submit_verdict(card, "new", name="a sense")
    submit_edit(reviewer, card, "strike", load_concordance(reviewer, card).select_members(card)[:2])
    assert [len(references) for references in collect_references_by_sense(reviewer.actor, 1000).values()] == [
        card.size - 2
    ]
    assert (
        "empty" in submit_edit(reviewer, card, "strike", load_concordance(reviewer, card).select_members(card))["error"]
    )
    assert "left this card" in submit_edit(reviewer, card, "strike", [10**6])["error"]


def test_blind_edit_does_not_affect_other_reviewer(project_with_candidates):
    TermRun.objects.update(reviewers=2)
    reviewer, other_reviewer, (first_card, second_card, *_) = (
        project_with_candidates.annotator,
        project_with_candidates.adjudicator,
        list_term_cards("PCA"),
    )
    first_members = load_concordance(reviewer, first_card).select_members(first_card)
    for response in (
        submit_merge(reviewer, first_card, second_card),
        submit_edit(reviewer, first_card, "cut"),
        submit_edit(other_reviewer, first_card, "sense", first_members[:1], name="x"),
    ):
        assert "keep their shape" in response["error"]
    submit_edit(reviewer, first_card, "strike", first_members[:1])
    assert [
        len(load_concordance(member, first_card).select_members(first_card)) for member in (reviewer, other_reviewer)
    ] == [len(first_members) - 1, len(first_members)]
    reviewer.submit_verdict(first_card, "unclear")
    other_reviewer.submit_verdict(first_card, "unclear")
    assert len(load_concordance(other_reviewer, first_card).select_members(first_card)) == len(first_members) - 1


def test_activity_records_author_and_undoer_of_edit(project_with_candidates):
    first_card, second_card, *_ = list_term_cards("PCA")
    project_with_candidates.adjudicator.post(
        "undo-edit", submit_merge(project_with_candidates.annotator, second_card, first_card)["edit"]
    )
    (activity,) = project_with_candidates.admin.get("activity", action="undid").context["page"]
    assert activity.user == project_with_candidates.adjudicator.user
    assert re.fullmatch("annotator's merge of .* on a card of PCA in run 1", activity.subject)


def test_release_statement_reports_original_and_edited_card_counts(project_with_candidates):
    reviewer, (first_card, second_card, *_) = project_with_candidates.annotator, list_term_cards("PCA")
    card_count = len(list_term_cards("PCA") + list_term_cards("mole"))
    submit_merge(reviewer, second_card, first_card)
    for _ in range(2):
        submit_edit(reviewer, first_card, "cut")
        run_queued_jobs()
    reviewer.submit_verdict(first_card, "unclear")
    project_with_candidates.admin.post("make-release")
    run_queued_jobs()
    assert (
        f"It gave {card_count} cards for 2 terms. "
        "Reviewers made 1 merge of two cards and 2 cuts of a card in two, "
        f"which left {card_count + 1} cards."
    ) in project_with_candidates.admin.get("release", 1).text

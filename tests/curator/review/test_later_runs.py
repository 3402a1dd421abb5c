"""A second run of a term on the same corpus."""

import pytest

from tests.support.api_review import ANALGESIA, ARTERY, CARD_SIZES, COMPONENTS, PROSTATE, ApiReviewer
from tests.support.projects import run_queued_jobs


def test_later_verdicts_on_other_clusters_leave_one_sense_per_occurrence(api_admin):
    api_admin.accept_cards(api_admin.run_induction())
    assert api_admin.count_exported_contexts() == CARD_SIZES
    second_run = api_admin.run_induction(method="context-clustering", k=2)
    api_admin.accept_cards(second_run)
    assert api_admin.count_exported_contexts() == {
        card["standing"]["name"]: card["size"] for card in api_admin.list_cards(second_run)
    }
    api_admin.request("POST", "/releases", {})
    run_queued_jobs(1)
    assert api_admin.count_exported_contexts(release=1).total() == 69


@pytest.mark.parametrize("corrected_run_index", [0, 1])
def test_correction_in_either_run_replaces_verdict_and_applies_to_next_run(api_admin, corrected_run_index):
    runs = [api_admin.run_induction()]
    card_id = api_admin.get_card_ids_by_name(runs[0])[COMPONENTS]
    api_admin.put_verdict(card_id, "wholly", sense=api_admin.get_sense_id(ARTERY))
    runs.append(api_admin.run_induction())
    (card_id,) = (card["id"] for card in api_admin.list_cards(runs[corrected_run_index]) if card["size"] == 21)
    api_admin.put_verdict(card_id, "wholly", sense=api_admin.get_sense_id(COMPONENTS))
    assert api_admin.count_exported_contexts() == {COMPONENTS: 21}
    standings = {card["size"]: card["standing"] for card in api_admin.list_cards(api_admin.run_induction())}
    assert (standings[21]["name"], standings[21]["carried"]) == (COMPONENTS, True)
    assert api_admin.count_exported_contexts() == {COMPONENTS: 21}


@pytest.mark.parametrize("rejected_run_index", [0, 1])
def test_rejection_in_either_run_removes_contexts_of_new_sense(api_admin, rejected_run_index):
    cards = [api_admin.get_card_ids_by_name(api_admin.run_induction())]
    api_admin.put_verdict(cards[0][PROSTATE], "new", name=PROSTATE)
    cards.append(api_admin.get_card_ids_by_name(api_admin.run_induction()))
    api_admin.put_verdict(cards[rejected_run_index][PROSTATE], "not-a-sense")
    assert api_admin.count_exported_contexts() == {}
    api_admin.put_verdict(cards[0][PROSTATE], "not-a-sense")
    assert PROSTATE not in [sense["name"] for sense in api_admin.export_senses()]


@pytest.mark.parametrize("early_verdict_count", [0, 4])
def test_repeated_run_is_reviewed_and_rated_once(api_admin, blind_reviewers, early_verdict_count):
    runs = [api_admin.run_induction()]
    for card in api_admin.list_cards(runs[0])[:early_verdict_count]:
        blind_reviewers[0].put_verdict(card["id"], "new", name=card["name"])
    runs.append(api_admin.run_induction())
    assert api_admin.count_open_cards() == 4
    for reviewer in blind_reviewers:
        for card in [card for run in runs for card in reviewer.list_cards(run) if card["standing"] is None]:
            reviewer.put_verdict(card["id"], "new", name=card["name"])
    agreement = api_admin.request("GET", "/dashboard")["agreement"]
    assert (api_admin.count_open_cards(), agreement["cards"], agreement["pairs"][0]["cards"]) == (0, 4, 4)
    assert api_admin.count_exported_contexts() == CARD_SIZES


def test_second_run_shows_settled_cards_and_hides_blind_verdicts(api_admin, blind_reviewers):
    first_reviewer, second_reviewer = blind_reviewers
    first_run = api_admin.run_induction()
    cards = api_admin.get_card_ids_by_name(first_run)
    first_reviewer.put_verdict(cards[ANALGESIA], "new", name="secret pump")
    for reviewer in blind_reviewers:
        reviewer.put_verdict(cards[PROSTATE], "unclear")
    second_run = api_admin.run_induction()
    for run in (first_run, second_run):
        assert "secret" not in second_reviewer.member.get("review-term", run).text
        assert "secret" not in str(second_reviewer.list_cards(run))
    assert second_reviewer.list_open_sizes(first_run) + second_reviewer.list_open_sizes(second_run) == [12, 21, 22]
    standing = second_reviewer.get_standing(api_admin.get_card_ids_by_name(second_run)[PROSTATE])
    assert (standing["kind"], standing["carried"]) == ("unclear", True)
    assert api_admin.request("GET", "/dashboard")["agreement"]["cards"] == 1


@pytest.mark.parametrize("edit", ["merge", "cut", "start-sense"])
def test_run_after_edits_has_no_open_card(api_admin, edit):
    first_run = api_admin.run_induction()
    cards = api_admin.get_card_ids_by_name(first_run)
    if edit == "merge":
        api_admin.request("POST", f"/cards/{cards[PROSTATE]}/merge", {"into_card_id": cards[ANALGESIA]})
    elif edit == "cut":
        api_admin.cut_card(cards[ANALGESIA])
    else:
        body = {"occurrences": api_admin.list_occurrences(cards[ANALGESIA])[:5], "name": "pump"}
        api_admin.request("POST", f"/cards/{cards[ANALGESIA]}/start-sense", body)
    api_admin.accept_cards(first_run)
    expected_counts = api_admin.count_exported_contexts()
    assert api_admin.list_open_sizes(api_admin.run_induction()) == []
    assert (api_admin.count_open_cards(), api_admin.request("POST", "/next-term")["term_run"]) == (0, None)
    assert api_admin.count_exported_contexts() == expected_counts and expected_counts.total() == 69


def test_filtered_run_keeps_older_cards_open_and_their_verdicts_close_its_cards(api_admin):
    full_run = api_admin.run_induction()
    filtered_run = api_admin.run_induction(since="2020", until="2022", method="context-clustering", k=2)
    assert api_admin.list_open_sizes(full_run) == [12, 14, 21, 22]
    assert sum(api_admin.list_open_sizes(filtered_run)) == 13
    api_admin.accept_cards(full_run)
    assert (api_admin.count_open_cards(), api_admin.count_exported_contexts()) == (0, CARD_SIZES)


@pytest.mark.parametrize(("undecided_count", "expected_open_sizes"), [(2, []), (3, [22])])
def test_card_is_open_if_over_a_tenth_is_undecided(api_admin, undecided_count, expected_open_sizes):
    first_run = api_admin.run_induction()
    api_admin.accept_cards(first_run)
    card_id = api_admin.get_card_ids_by_name(first_run)[ANALGESIA]
    body = {"occurrences": api_admin.list_occurrences(card_id)[:undecided_count]}
    api_admin.request("POST", f"/cards/{card_id}/move", body)
    assert api_admin.list_open_sizes(api_admin.run_induction()) == expected_open_sizes


def test_withdrawn_verdict_reopens_only_card_of_newest_run(api_admin, project_with_corpus):
    first_run = api_admin.run_induction()
    api_admin.accept_cards(first_run)
    second_run = api_admin.run_induction()
    api_admin.put_verdict(api_admin.get_card_ids_by_name(first_run)[PROSTATE], None)
    annotator = ApiReviewer(project_with_corpus.annotator)
    assert (annotator.list_open_sizes(first_run), annotator.list_open_sizes(second_run)) == ([], [14])

"""Corrections, comments and card edits must preserve sense ids, labels and agreement."""

import pytest

from tests.support.api_review import ANALGESIA, ARTERY, COMPONENTS, PROSTATE
from tests.support.projects import run_queued_jobs


@pytest.fixture
def cards(api_admin):
    """The card ids of the default run, by suggested name."""
    return api_admin.get_card_ids_by_name(api_admin.run_induction())


def merge_card(reviewer, card_id, target_id):
    reviewer.request("POST", f"/cards/{card_id}/merge", {"into_card_id": target_id})


def list_sibling_cards(reviewer, card_id):
    return reviewer.list_cards(reviewer.request("GET", f"/cards/{card_id}")["card"]["term_run_id"])


@pytest.mark.parametrize("withdraws_first", [False, True])
def test_changed_verdict_does_not_raise_kappa(api_admin, blind_reviewers, cards, withdraws_first):
    second_reviewer = blind_reviewers[1]
    for card_id, *kinds in (
        (cards[ANALGESIA], "new", "new"),
        (cards[COMPONENTS], "unclear", "unclear"),
        (cards[ARTERY], "unclear", "unclear"),
        (cards[PROSTATE], "new", "unclear"),
    ):
        for reviewer, kind in zip(blind_reviewers, kinds, strict=True):
            reviewer.put_verdict(card_id, kind, name=f"sense {card_id}")
    agreement = api_admin.request("GET", "/dashboard")["agreement"]
    assert agreement["kappa"] == pytest.approx((3 / 4 - 1 / 2) / (1 - 1 / 2))
    if withdraws_first:
        second_reviewer.put_verdict(cards[PROSTATE], None)
    second_reviewer.put_verdict(cards[PROSTATE], "new", name=PROSTATE)
    assert api_admin.request("GET", "/dashboard")["agreement"] == agreement
    api_admin.request("POST", "/releases", {})
    run_queued_jobs(1)
    assert "kappa was 0.50" in api_admin.request("GET", "/releases/1")["statement"]


def rename_sense(reviewer, name, new_name):
    sense_id = reviewer.get_sense_id(name)
    reviewer.request("POST", f"/senses/{sense_id}/edit", {"name": new_name, "reason": "Preferred term"})
    return reviewer.export_senses()


@pytest.mark.parametrize("action", ["comment", "uphold first", "uphold second"])
def test_comment_or_ruling_keeps_renamed_sense(api_admin, blind_reviewers, cards, action):
    card_id = cards[PROSTATE]
    for reviewer, name in zip(blind_reviewers, (PROSTATE, "prostatic carcinoma"), strict=True):
        reviewer.put_verdict(card_id, "new", name=name)
    expected_ids = [sense["id"] for sense in rename_sense(api_admin, PROSTATE, "carcinoma of prostate")]
    if action == "comment":
        blind_reviewers[0].put_verdict(card_id, "new", name=PROSTATE, comment="Common in urology")
    else:
        case = api_admin.request("GET", f"/cases/{card_id}")
        verdict_id = case["opinions"][action == "uphold second"]["verdict"]["id"]
        api_admin.request("PUT", f"/cases/{card_id}/ruling", {"seen": case["fingerprint"], "verdict": verdict_id})
    assert [sense["id"] for sense in api_admin.export_senses()] == expected_ids
    assert api_admin.count_exported_contexts() == {"carcinoma of prostate": 14}


@pytest.mark.parametrize("comment", ["", "Common in urology"])
def test_verdict_resent_with_old_name_keeps_renamed_sense(api_admin, cards, comment):
    api_admin.put_verdict(cards[PROSTATE], "new", name=PROSTATE)
    expected_senses = rename_sense(api_admin, PROSTATE, "carcinoma of prostate")
    api_admin.put_verdict(cards[PROSTATE], "new", name=PROSTATE, comment=comment)
    assert api_admin.export_senses() == expected_senses


@pytest.mark.parametrize(
    ("mistaken_kind", "undo_method"), [("not-a-sense", "undo"), ("not-a-sense", "resend"), (None, "resend")]
)
def test_undo_keeps_sense_id_and_audit_labels(api_admin, cards, mistaken_kind, undo_method):
    sense_id = api_admin.put_verdict(cards[PROSTATE], "new", name=PROSTATE)["sense"]
    (term_run,) = api_admin.list_items("/term-runs")
    body = {"corpus_id": term_run["corpus_id"], "size": 5}
    audit = api_admin.request("POST", f"/terms/{term_run['term_id']}/audits", body)
    api_admin.answer_sample(audit, "sense", 5, sense=sense_id)
    expected = api_admin.export_senses(), api_admin.request("GET", f"/samples/{audit['id']}")
    api_admin.put_verdict(cards[PROSTATE], mistaken_kind, token="mistake")
    if undo_method == "undo":
        api_admin.request("POST", "/undo", {"token": "mistake"})
    else:
        api_admin.put_verdict(cards[PROSTATE], "new", name=PROSTATE)
    assert (api_admin.export_senses(), api_admin.request("GET", f"/samples/{audit['id']}")) == expected
    assert api_admin.count_exported_contexts(["checked"]) == {PROSTATE: 5}


@pytest.mark.parametrize("sense_name", [PROSTATE, "a name that the corpus lacks"])
def test_cut_keeps_verdict_on_judged_occurrences(api_admin, cards, sense_name):
    expected_occurrences = set(api_admin.list_occurrences(cards[PROSTATE]))
    api_admin.put_verdict(cards[PROSTATE], "new", name=sense_name)
    merge_card(api_admin, cards[ANALGESIA], cards[PROSTATE])
    api_admin.cut_card(cards[PROSTATE])
    assert set(api_admin.list_occurrences(cards[PROSTATE])) == expected_occurrences
    assert api_admin.count_exported_contexts() == {sense_name: 14}


@pytest.mark.parametrize(("source", "target"), [(ANALGESIA, PROSTATE), (PROSTATE, ANALGESIA)])
def test_cut_keeps_suggested_name_on_its_occurrences(api_admin, cards, source, target):
    merge_card(api_admin, cards[source], cards[target])
    api_admin.cut_card(cards[target])
    sizes = {card["name"]: card["size"] for card in list_sibling_cards(api_admin, cards[target])}
    assert (sizes[PROSTATE], sizes[ANALGESIA]) == (14, 22)


def test_cut_of_mixed_cluster_keeps_verdict_on_half_with_its_name(api_admin):
    (card,) = api_admin.list_cards(api_admin.run_induction(method="context-clustering", k=1))
    api_admin.cut_card(card["id"])
    halves = api_admin.list_cards(card["term_run_id"])
    (edit,) = api_admin.list_items(f"/term-runs/{card['term_run_id']}/edits")
    api_admin.request("DELETE", f"/edits/{edit['id']}")
    api_admin.put_verdict(card["id"], "new", name=halves[1]["name"])
    api_admin.cut_card(card["id"])
    assert api_admin.count_exported_contexts() == {halves[1]["name"]: halves[1]["size"]}


def test_spot_check_answers_do_not_apply_to_later_sense(api_admin, cards):
    api_admin.put_verdict(cards[PROSTATE], "new", name=PROSTATE)
    api_admin.spot_check_card(cards[PROSTATE], "right", 5)
    api_admin.put_verdict(cards[PROSTATE], "wholly", sense=api_admin.get_sense_id(ARTERY))
    assert (api_admin.count_exported_contexts(["checked"]), api_admin.count_exported_contexts()) == ({}, {ARTERY: 14})


@pytest.mark.parametrize(("answer", "checked_count", "total_count"), [("wrong", 0, 33), ("right", 3, 36)])
def test_merge_keeps_spot_check_answers(api_admin, cards, answer, checked_count, total_count):
    api_admin.spot_check_card(cards[ANALGESIA], answer, 3)
    api_admin.put_verdict(cards[PROSTATE], "new", name=PROSTATE)
    merge_card(api_admin, cards[ANALGESIA], cards[PROSTATE])
    assert api_admin.count_exported_contexts(["checked"])[PROSTATE] == checked_count
    assert api_admin.count_exported_contexts() == {PROSTATE: total_count}


def test_move_overrides_earlier_spot_check_answers(api_admin, cards):
    api_admin.put_verdict(cards[PROSTATE], "new", name=PROSTATE)
    api_admin.spot_check_card(cards[PROSTATE], "right", 14)
    body = {"occurrences": api_admin.list_occurrences(cards[PROSTATE])[:5]}
    api_admin.request("POST", f"/cards/{cards[PROSTATE]}/move", body)
    new_card_id = max(card["id"] for card in list_sibling_cards(api_admin, cards[PROSTATE]))
    api_admin.put_verdict(new_card_id, "not-a-sense")
    assert api_admin.count_exported_contexts() == {PROSTATE: 9}

import random
import re

import pytest

from inventory.actions.senses import add_sense, merge_sense
from inventory.actions.settings import update_settings
from inventory.models import Candidate, Kind, Resolution, Sense, Verdict
from inventory.queries.adjudication import load_case
from inventory.queries.agreement import build_review_statement, compute_agreement
from inventory.queries.review import load_verdict_statuses
from tests.support.projects import list_accepted_sense_names, list_term_cards
from tests.support.routes import fetch_project_pages


@pytest.fixture
def pair(project_with_candidates):
    """A project with two reviewers per term: `first`, and `second`, an admin who must also be blind."""
    update_settings(project_with_candidates.admin.actor, reviewers=2)
    project_with_candidates.first, project_with_candidates.second = (
        project_with_candidates.annotator,
        project_with_candidates.admin,
    )
    return project_with_candidates


def submit_ruling(member, card, **fields):
    card.refresh_from_db()
    return member.post("case", card.pk, **{"seen": load_case(member.actor, card).fingerprint, **fields})


def test_blind_verdict_changes_no_page_or_export_for_other_reviewer(pair):
    cards, known_sense = list_term_cards("PCA"), Sense.objects.filter(term__name="PCA").first()
    for member in (pair.first, pair.second):
        member.submit_verdict(cards[0], "unclear")

    def capture_pages():
        pages = {url: page.text for url, page in fetch_project_pages(pair.second, cards[1]).items()}
        pages["reply"] = pair.second.submit_verdict(cards[0], "unclear", token="again").text
        # Remove CSRF tokens and relative times, which differ between requests.
        return {url: re.sub(r"\b\w{64}\b|>[^<>]*(ago|now)\b", "", text) for url, text in pages.items()}

    def export_csv():
        return pair.second.post("export", format="csv").getvalue().decode()

    # An export is recorded in Activity, so none may run between the two snapshots.
    exported, _, before = export_csv(), capture_pages(), capture_pages()
    pair.first.submit_verdict(cards[1], "new", name="secret name", comment="secret comment", seconds=7)
    pair.first.submit_verdict(cards[2], "wholly", sense=known_sense.pk)
    after = capture_pages()
    assert len(after) > 20
    assert [url for url in after if after[url] != before[url] and "activity" not in url] == []
    assert not any("secret" in text for text in after.values())
    assert export_csv() == exported
    assert submit_ruling(pair.adjudicator, cards[1], kind="unclear").status_code == 404


def test_two_names_for_new_sense_create_one_sense_that_adjudicator_can_rename(pair):
    card = list_term_cards("PCA")[0]
    pair.first.submit_verdict(card, "new", name="pain pump")
    assert list_accepted_sense_names() == []
    pair.second.submit_verdict(card, "new", name="analgesia on demand")
    sense = Sense.objects.get(depends_on_verdicts=True)
    assert (sense.name, sense.decided_by) == ("pain pump", "admin, annotator")
    assert "pain pump" in pair.adjudicator.get("cases", show="names").text
    submit_ruling(pair.adjudicator, card, verdict=Verdict.objects.get(user=pair.second.user).pk)
    assert Sense.objects.get(depends_on_verdicts=True, pk=sense.pk).name == "analgesia on demand"
    assert list_accepted_sense_names() == ["analgesia on demand"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_pending_sense_is_offered_only_to_author_and_resolves_to_one_sense(pair, order):
    cards = list_term_cards("PCA")
    offered_sense = pair.first.submit_verdict(cards[0], "new", name="pain pump").json()["senses"][-1]
    assert (offered_sense["id"], offered_sense["label"]) == (-cards[0].pk, "pain pump")
    pair.first.submit_verdict(cards[1], "wholly", sense_of=cards[0].pk)
    assert pair.second.submit_verdict(cards[2], "wholly", sense_of=cards[0].pk).status_code == 400
    first_card, second_card = (cards[index] for index in order)
    pair.second.submit_verdict(first_card, "new", name="analgesia")
    pair.second.submit_verdict(second_card, "wholly", sense_of=first_card.pk)
    assert list_accepted_sense_names() == ["pain pump"]
    assert sorted(Resolution.objects.values_list("kind", "sense__name")) == [
        ("new", "pain pump"),
        ("wholly", "pain pump"),
    ]
    assert compute_agreement(pair.viewer.actor).observed == 1


def test_ruling_resolves_disputed_card_and_dependent_cards(pair):
    (first, second, *_), known_sense = list_term_cards("PCA"), Sense.objects.filter(term__name="PCA").first()
    pair.first.submit_verdict(first, "new", name="pain pump", comment="about <b>morphine</b>")
    pair.first.submit_verdict(second, "wholly", sense_of=first.pk)
    for card in (first, second):
        pair.second.submit_verdict(card, "wholly", sense=known_sense.pk)
    assert (list_accepted_sense_names(), Resolution.objects.count()) == ([], 0)
    page = pair.adjudicator.get("case", first.pk).text
    assert all(text in page for text in ("pain pump", "about &lt;b&gt;morphine", known_sense.name))
    assert submit_ruling(pair.adjudicator, first, kind="unclear", seen="stale").status_code == 200
    assert pair.first.post("case", first.pk, kind="unclear").status_code == 403
    assert not Resolution.objects.exists()

    submit_ruling(pair.adjudicator, first, kind="wholly", sense=known_sense.pk, reason="the same")
    assert list(Resolution.objects.values_list("sense", flat=True)) == [known_sense.pk, known_sense.pk]
    assert pair.first.submit_verdict(first, "unclear").status_code == 409
    statement = build_review_statement(pair.viewer.actor)
    assert (statement.reviewers, statement.adjudicators) == (("admin", "annotator"), ("adjudicator",))
    assert (statement.cards, statement.observed) == (2, 0)


def test_withdrawing_ruling_removes_sense_and_reopens_dispute(pair):
    card = list_term_cards("PCA")[0]
    pair.first.submit_verdict(card, "unclear")
    pair.second.submit_verdict(card, "not-a-sense")
    submit_ruling(pair.adjudicator, card, kind="new", name="pain pump")
    page = pair.adjudicator.get("case", card.pk).text
    assert list_accepted_sense_names() == ["pain pump"]
    pair.adjudicator.post("withdraw-ruling", card.pk, seen=re.search(r'name="seen" value="(\w+)"', page)[1])
    assert list_accepted_sense_names() == []
    assert list(Candidate.objects.filter(disputed=True)) == [card]


def test_review_queue_prefers_assigned_terms_and_limits_reviewer_count(pair):
    pca, mole = (list_term_cards(term)[0].term_run for term in ("PCA", "mole"))

    def get_next_term_run(member):
        return member.get("review").context["term_run"]

    pair.admin.post("assignments", terms=[mole.pk], people=[pair.first.user.pk])
    assert [get_next_term_run(reviewer) for reviewer in (pair.first, pair.second, pair.adjudicator)] == [mole, pca, pca]
    for member in (pair.second, pair.adjudicator):
        member.submit_verdict(list_term_cards("PCA")[0], "unclear")
    assert "has its 2 reviewers" in pair.first.submit_verdict(list_term_cards("PCA")[1], "unclear").json()["error"]
    for card in list_term_cards("mole"):
        pair.first.submit_verdict(card, "unclear")
    assert "Nothing is waiting for you" in pair.first.get("review").text


def test_assignment_distributes_terms_evenly_among_eligible_members(project_with_candidates):
    user_ids = [project_with_candidates.annotator.user.pk, project_with_candidates.adjudicator.user.pk]
    project_with_candidates.admin.post("assignments", all="on", people=user_ids)
    assert [
        member.user.reviewer_assignments.count()
        for member in (project_with_candidates.annotator, project_with_candidates.adjudicator)
    ] == [1, 1]
    for member in (project_with_candidates.viewer, project_with_candidates.outsider):
        assert (
            "Only members" in project_with_candidates.admin.post("assignments", all="on", people=[member.user.pk]).text
        )
    project_with_candidates.admin.post("assignments", all="on", free="")
    assert not project_with_candidates.annotator.user.reviewer_assignments.exists()


def test_removing_reviewer_revokes_access_and_keeps_verdicts_blind(pair):
    cards = list_term_cards("PCA")
    pair.first.submit_verdict(cards[0], "new", name="pain pump")
    pair.admin.post("member", pair.project.memberships.get(user=pair.first.user).pk, remove="")
    assert pair.first.submit_verdict(cards[1], "unclear").status_code == 404
    for member in (pair.second, pair.adjudicator):
        member.submit_verdict(cards[1], "unclear")
    pair.second.submit_verdict(cards[0], "new", name="pain pump")
    assert cards[0].pk not in load_verdict_statuses(pair.adjudicator.actor, cards[0].term_run)
    assert list_accepted_sense_names() == []
    pair.adjudicator.submit_verdict(cards[0], "new", name="pump")
    assert Sense.objects.get(name="pain pump").decided_by == "adjudicator, admin, annotator"


def test_reducing_reviewer_count_resolves_single_verdicts_and_keeps_disputes(pair):
    single_verdict_card, disputed = list_term_cards("PCA")[:2]
    pair.first.submit_verdict(single_verdict_card, "new", name="pain pump")
    pair.first.submit_verdict(disputed, "unclear")
    pair.second.submit_verdict(disputed, "not-a-sense")
    pair.admin.post("settings", name="Renamed", reviewers=1)
    assert list_accepted_sense_names() == ["pain pump"]
    assert list(Candidate.objects.filter(disputed=True, resolution=None)) == [disputed]


def test_hidden_suggestions_are_omitted_from_responses(project_with_candidates):
    card = list_term_cards("PCA")[0]
    Candidate.objects.update(name="suggested zebra", name_source="defined", likely_new=True)
    assert "zebra" in project_with_candidates.annotator.get("review-term", card.term_run_id).text
    project_with_candidates.admin.post("settings", name="Study", reviewers=1, hide_suggestions="on")
    project_with_candidates.annotator.submit_verdict(card, "unclear")
    assert [
        url for url, page in fetch_project_pages(project_with_candidates.admin, card).items() if "zebra" in page.text
    ] == []
    for state in project_with_candidates.annotator.get("review-term", card.term_run_id).context["state"]["cards"]:
        assert not any(state[key] for key in ("match", "likeSenses", "likeCards", "likelyNew", "twinOf"))


def test_random_verdicts_resolve_only_complete_cards_and_undo_fully(pair):
    cards, rng, members = list_term_cards("PCA"), random.Random(3), [pair.first, pair.second]
    known_sense, term_run = Sense.objects.filter(term__name="PCA").first(), cards[0].term_run
    for _ in range(120):
        member, card = rng.choice(members), rng.choice(cards)
        kind = rng.choice([Kind.NEW, Kind.NEW, Kind.WHOLLY, Kind.WHOLLY, Kind.PARTLY, Kind.UNCLEAR, None])
        sense_ids = [
            known_sense.pk,
            *(status.sense for status in load_verdict_statuses(member.actor, term_run).values() if status.sense),
        ]
        member.submit_verdict(card, kind, name=rng.choice("abc"), sense=rng.choice(sense_ids))
        for candidate in Candidate.objects.filter(term_run=term_run, leftover=False):
            assert candidate.disputed + hasattr(candidate, "resolution") == (candidate.verdicts.count() == 2)
        assert len(set(list_accepted_sense_names())) == len(list_accepted_sense_names())
        assert not Sense.objects.filter(depends_on_verdicts=True, withdrawn=False, resolutions=None).exists()
    for member in members:
        for card in cards:
            assert member.submit_verdict(card, None).status_code == 200
    term_run.refresh_from_db()
    assert (list_accepted_sense_names(), term_run.open_cards) == ([], len(cards))


def test_dashboard_shows_progress_time_and_agreement(pair):
    kinds = [("unclear", "unclear"), ("not-a-sense", "not-a-sense"), ("unclear", "not-a-sense")]
    for card, (first_kind, second_kind) in zip(list_term_cards("PCA"), kinds, strict=False):
        pair.first.submit_verdict(card, first_kind, seconds=4)
        pair.second.submit_verdict(card, second_kind, seconds=100_000)
    context = pair.viewer.get("dashboard").context
    assert (context["progress"].settled, context["progress"].disputed) == (2, 1)
    assert [(statistics.username, statistics.median_seconds) for statistics in context["people"]] == [
        ("admin", 600),
        ("annotator", 4),
    ]
    assert (context["agreement"].kappa, context["agreement"].alpha) == pytest.approx((0.4, 4 / 9))


def test_verdicts_on_merged_senses_count_as_agreement(pair):
    card, target_sense = list_term_cards("PCA")[0], Sense.objects.filter(term__name="PCA").first()
    duplicate_sense = add_sense(pair.adjudicator.actor, target_sense.term, "A test.", "its twin")
    pair.first.submit_verdict(card, "wholly", sense=duplicate_sense.pk)
    merge_sense(pair.adjudicator.actor, duplicate_sense, target_sense, "The same.")
    pair.second.submit_verdict(card, "wholly", sense=target_sense.pk)
    assert Resolution.objects.get(candidate=card).sense == target_sense


def test_ruling_on_a_name_keeps_the_sense_id_after_a_rejecting_ruling(pair):
    card = list_term_cards("PCA")[0]
    pair.first.submit_verdict(card, "new", name="pain pump")
    pair.second.submit_verdict(card, "new", name="analgesia on demand")
    sense = Sense.objects.get(depends_on_verdicts=True)
    submit_ruling(pair.adjudicator, card, kind="unclear")
    assert list_accepted_sense_names() == []
    submit_ruling(pair.adjudicator, card, verdict=Verdict.objects.get(user=pair.second.user).pk)
    assert list(Sense.objects.filter(depends_on_verdicts=True).values_list("pk", "name", "retired")) == [
        (sense.pk, "analgesia on demand", False)
    ]

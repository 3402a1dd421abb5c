import json
import random

import pytest

from inventory.models import Candidate, Kind, Resolution, Sense
from inventory.queries.senses import list_accepted_resolutions, list_active_senses
from tests.support.projects import list_term_cards


def list_sense_names(team, term="PCA"):
    return [sense.name for sense in list_active_senses(team.admin.actor).filter(term__name=term)]


def test_new_verdict_creates_sense_with_author_and_run(project_with_candidates):
    response = project_with_candidates.annotator.submit_verdict(
        list_term_cards("PCA")[0], "new", name="  pain \n pump "
    ).json()
    sense = Sense.objects.get(name="pain pump")
    assert (sense.decided_by, sense.decided_in) == ("annotator", "Run 1: auto on demo")
    assert "pain pump" in [option["label"] for option in response["senses"]]
    assert response["progress"]["settled"] == 1


@pytest.mark.parametrize(("kind", "expected_count"), [("wholly", 1), ("partly", 0), ("unclear", 0), ("not-a-sense", 0)])
def test_only_full_overlap_adds_contexts_to_known_sense(project_with_candidates, kind, expected_count):
    original_names, known_sense = (
        list_sense_names(project_with_candidates),
        Sense.objects.filter(term__name="PCA").first(),
    )
    assert (
        project_with_candidates.annotator.submit_verdict(
            list_term_cards("PCA")[0], kind, sense=known_sense.pk
        ).status_code
        == 200
    )
    assert list_accepted_resolutions(project_with_candidates.admin.actor).count() == expected_count
    assert list_sense_names(project_with_candidates) == original_names


def test_new_verdict_with_existing_name_resolves_as_overlap(project_with_candidates):
    original_names = list_sense_names(project_with_candidates)
    project_with_candidates.annotator.submit_verdict(list_term_cards("PCA")[0], "new", name=original_names[0].upper())
    assert list_sense_names(project_with_candidates) == original_names
    assert Resolution.objects.get().kind == Kind.WHOLLY


def test_undo_removes_sense_without_reusing_its_id(project_with_candidates):
    original_names, card = list_sense_names(project_with_candidates), list_term_cards("PCA")[0]
    project_with_candidates.annotator.submit_verdict(card, "new", name="first")
    first_id = Sense.objects.get(name="first").public_id
    project_with_candidates.annotator.submit_verdict(card, None)
    assert list_sense_names(project_with_candidates) == original_names
    project_with_candidates.annotator.submit_verdict(card, "new", name="second")
    assert Sense.objects.get(name="second").public_id > first_id


def test_sense_persists_while_any_card_references_it(project_with_candidates):
    first_card, second_card = list_term_cards("PCA")[:2]
    project_with_candidates.annotator.submit_verdict(first_card, "new", name="pain pump")
    project_with_candidates.annotator.submit_verdict(second_card, "wholly", sense_of=first_card.pk)
    project_with_candidates.annotator.submit_verdict(first_card, "unclear")
    assert "pain pump" in list_sense_names(project_with_candidates)
    project_with_candidates.annotator.submit_verdict(second_card, None)
    assert "pain pump" not in list_sense_names(project_with_candidates)


def test_verdict_with_another_name_proposes_another_sense(project_with_candidates):
    card = list_term_cards("PCA")[0]
    project_with_candidates.annotator.submit_verdict(card, "new", name="pain pmup")
    sense = Sense.objects.get(name="pain pmup")
    project_with_candidates.annotator.submit_verdict(card, "new", name="pain pump")
    sense.refresh_from_db()
    assert (sense.name, sense.withdrawn) == ("pain pmup", True)
    assert list_sense_names(project_with_candidates)[-1] == "pain pump"


def test_verdict_is_idempotent_and_rejects_stale_token(project_with_candidates):
    card = list_term_cards("PCA")[0]
    for _ in range(2):
        assert (
            project_with_candidates.annotator.submit_verdict(
                card, "new", name="pump", token="same", seen=""
            ).status_code
            == 200
        )
    assert project_with_candidates.admin.submit_verdict(card, "unclear", seen="").status_code == 409
    assert (card.verdicts.count(), list_sense_names(project_with_candidates).count("pump")) == (1, 1)


@pytest.mark.parametrize(
    "fields", [{"kind": "new", "name": " "}, {"kind": "new", "name": "x" * 301}, {"kind": "wholly"}, {"kind": "maybe"}]
)
def test_malformed_verdict_returns_error_and_stores_nothing(project_with_candidates, fields):
    response = project_with_candidates.annotator.submit_verdict(list_term_cards("PCA")[0], **fields)
    assert response.status_code == 400
    assert json.loads(response.content)["error"]
    assert not Resolution.objects.exists()


def test_verdict_rejects_sense_of_another_term(project_with_candidates):
    other_sense = Sense.objects.filter(term__name="mole").first()
    assert (
        project_with_candidates.annotator.submit_verdict(
            list_term_cards("PCA")[0], "wholly", sense=other_sense.pk
        ).status_code
        == 400
    )


def test_viewers_and_outsiders_cannot_judge(project_with_candidates):
    card = list_term_cards("PCA")[0]
    assert project_with_candidates.viewer.submit_verdict(card, "unclear").status_code == 403
    assert project_with_candidates.outsider.submit_verdict(card, "unclear").status_code == 404


def test_undoing_random_verdicts_restores_inventory(project_with_candidates):
    original_names, cards, rng = (list_sense_names(project_with_candidates), list_term_cards("PCA"), random.Random(7))
    for _ in range(60):
        known_sense = rng.choice(list(list_active_senses(project_with_candidates.admin.actor).filter(term__name="PCA")))
        kind = rng.choice([*Kind.values, None])
        response = project_with_candidates.annotator.submit_verdict(
            rng.choice(cards), kind, name=rng.choice("abc"), sense=known_sense.pk
        )
        assert response.status_code == 200
        assert response.json()["progress"]["settled"] == Candidate.objects.exclude(resolution=None).count()
        assert len(set(list_sense_names(project_with_candidates))) == len(list_sense_names(project_with_candidates))
    for card in cards:
        project_with_candidates.annotator.submit_verdict(card, None)
    assert list_sense_names(project_with_candidates) == original_names

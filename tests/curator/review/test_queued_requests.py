"""Idempotency tokens and JSON errors, on which the browser's decision queue relies."""

import pytest

from inventory.actions.settings import update_settings
from inventory.models import Decision, Resolution, Sample
from tests.support.projects import list_term_cards


def test_api_answer_with_token_applies_once_and_is_undone(project_with_candidates):
    reviewer, card = project_with_candidates.annotator, list_term_cards("PCA")[0]
    reviewer.post("spot-check", card.pk, threshold="0")
    sample = Sample.objects.get()
    check = sample.checks.first()
    for answer, token in (("right", "first"), ("wrong", "second"), ("right", "first")):
        body = {"answer": answer, "token": token}
        assert reviewer.call_api("PUT", f"/samples/{sample.pk}/checks/{check.pk}", body).status_code == 200
    assert sample.checks.first().answer == "wrong"
    assert reviewer.call_api("POST", "/undo", {"token": "second"}).status_code == 204
    assert sample.checks.first().answer == "right"


def test_api_ruling_with_token_applies_once_and_is_undone(project_with_candidates):
    team, card = project_with_candidates, list_term_cards("PCA")[0]
    update_settings(team.admin.actor, reviewers=2)
    team.annotator.submit_verdict(card, "unclear")
    team.admin.submit_verdict(card, "not-a-sense")
    fingerprint = team.adjudicator.call_api("GET", f"/cases/{card.pk}").json()["fingerprint"]
    for _ in range(2):
        body = {"seen": fingerprint, "kind": "unclear", "token": "ruling"}
        assert team.adjudicator.call_api("PUT", f"/cases/{card.pk}/ruling", body).status_code == 200
    assert Decision.objects.filter(type=Decision.Type.RULING).count() == 1
    assert team.adjudicator.call_api("POST", "/undo", {"token": "ruling"}).status_code == 204
    assert not Resolution.objects.exists()


@pytest.mark.parametrize(
    ("member_name", "body", "expected_status"),
    [("outsider", "{}", 404), ("viewer", "{}", 403), ("annotator", "{", 400), ("annotator", '{"undoes": "x"}', 409)],
)
def test_final_rejection_is_json(team, member_name, body, expected_status):
    response = getattr(team, member_name).client.post(f"/p/{team.project.pk}/undo/", body, "application/json")
    assert response.status_code == expected_status
    assert response.json()["error"]

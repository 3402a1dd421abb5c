import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from inventory.models import Candidate, Token
from sensewright.formats.export import EXPORT_FORMATS
from tests.support.projects import list_accepted_sense_names, list_term_cards, run_queued_jobs


def parse_success(response):
    assert response.status_code < 300, response.content
    return response.json()


def upload_file(member, kind, name, content, **fields):
    url, files = f"/api/projects/{member.actor.project.pk}/imports/{kind}", SimpleUploadedFile(name, content)
    job = parse_success(
        Client().post(url, {"files": files, **fields}, headers={"Authorization": f"Bearer {member.token}"})
    )
    run_queued_jobs()
    return f"/imports/{job['id']}"


def test_token_is_shown_once_and_valid_until_owner_revokes_it(team):
    secret = re.search(r"sw_[\w-]+", team.viewer.client.post("/tokens/", {"name": "Notebook"}).text)[0]
    api_client, token = Client(headers={"Authorization": f"Bearer {secret}"}), Token.objects.get()
    assert secret not in team.viewer.client.get("/tokens/").text + str(vars(token))
    team.admin.client.post(f"/tokens/{token.pk}/revoke/")
    response = api_client.get("/api/projects")
    assert parse_success(response) == {
        "items": [{"id": team.project.pk, "name": "Cardiology", "role": "viewer"}],
        "count": 1,
    }
    assert not response.cookies
    team.viewer.client.post(f"/tokens/{token.pk}/revoke/")
    assert api_client.get("/api/projects").status_code == 401


def test_token_loses_access_after_member_removal_or_password_reset(team):
    assert team.viewer.call_api("GET", "").status_code == team.annotator.call_api("GET", "").status_code == 200
    team.admin.call_api("DELETE", f"/members/{team.viewer.user.pk}")
    link = parse_success(team.admin.call_api("POST", f"/members/{team.annotator.user.pk}/password-reset"))["path"]
    Client().post(link, dict.fromkeys(["new_password1", "new_password2"], "correct horse battery"))
    assert [item.call_api("GET", "").status_code for item in (team.viewer, team.annotator)] == [404, 401]


def test_errors_share_one_schema_and_omit_request_text(team):
    responses = [
        team.admin.call_api("PATCH", "", {"reviewers": 99}),
        team.viewer.call_api("PATCH", "", {}),
        team.admin.call_api("GET", "/nothing"),
        team.admin.call_api("DELETE", "/terms"),
        team.admin.call_api("POST", "/label", {"text": ["zebra"]}),
        team.admin.call_api("POST", "/label", {"text": "zebra \ud800"}),
        team.admin.call_api("GET", "/terms", limit=501),
        team.admin.call_api("POST", "/exports", {"format": "csv", "release": True}),
    ]
    assert [response.status_code for response in responses] == [400, 403, 404, 405, 422, 400, 422, 422]
    assert responses[0].json() == {"error": "A term can have from 1 to 9 reviewers."}
    assert all(list(response.json()) == ["error"] and "zebra" not in response.text for response in responses)


def test_import_suspends_until_columns_are_selected(team):
    job = upload_file(team.admin, "corpus", "notes.csv", b"a,b\n1,The PCA pump ran.\n2,No PCA today.\n", preview=True)
    assert parse_success(team.admin.call_api("GET", job))["question"]["about"] == "columns"
    assert parse_success(team.admin.call_api("GET", f"{job}/preview"))["header"] == ["a", "b"]
    parse_success(team.admin.call_api("POST", f"{job}/answer", {"columns": {"text": "b", "id": "a"}}))
    run_queued_jobs()
    assert [corpus["documents"] for corpus in parse_success(team.viewer.call_api("GET", "/corpora"))["items"]] == [2]


def test_review_is_blind_until_adjudication(project_with_candidates):
    admin, first, second = (
        project_with_candidates.admin,
        project_with_candidates.annotator,
        project_with_candidates.adjudicator,
    )
    parse_success(admin.call_api("PATCH", "", {"reviewers": 2, "hide_suggestions": True}))
    card = list_term_cards("PCA")[0]
    Candidate.objects.update(name="okapi")
    path, read_paths = (
        f"/cards/{card.pk}",
        ("/verdicts", "/senses", "/dashboard", f"/term-runs/{card.term_run_id}/cards"),
    )
    own_response = parse_success(first.call_api("PUT", f"{path}/verdict", {"kind": "new", "name": "zebra"}))
    assert own_response["standing"]["name"] == "zebra"
    assert not re.search(
        "zebra|okapi", str([parse_success(second.call_api("GET", item)) for item in (path, *read_paths)])
    )
    assert second.call_api("GET", f"/cases/{card.pk}").status_code == 404
    assert first.call_api("PUT", f"{path}/verdict", {"kind": "unclear"}).status_code == 409

    parse_success(second.call_api("PUT", f"{path}/verdict", {"kind": "unclear"}))
    case = parse_success(admin.call_api("GET", f"/cases/{card.pk}"))
    upheld_verdict_id = next(item["verdict"]["id"] for item in case["opinions"] if item["name"] == "zebra")
    parse_success(
        admin.call_api("PUT", f"/cases/{card.pk}/ruling", {"seen": case["fingerprint"], "verdict": upheld_verdict_id})
    )
    assert list_accepted_sense_names() == ["zebra"]
    sense = parse_success(first.call_api("GET", path))["standing"]["sense"]
    assert {item["origin"] for item in parse_success(first.call_api("GET", f"/senses/{sense}/contexts"))["items"]} == {
        "assigned"
    }


def test_contexts_are_paginated_and_document_access_is_logged(project_with_candidates):
    card, viewer = list_term_cards("PCA")[0], project_with_candidates.viewer
    all_contexts = parse_success(viewer.call_api("GET", f"/cards/{card.pk}/contexts"))
    page = parse_success(viewer.call_api("GET", f"/cards/{card.pk}/contexts", offset=2, limit=3))
    assert page == {"items": all_contexts["items"][2:5], "count": card.size}
    context = page["items"][0]
    document = parse_success(
        viewer.call_api("GET", f"/corpora/{project_with_candidates.corpus.pk}/documents/{context['document']}")
    )
    assert document["text"][context["start"] : context["end"]] == "PCA"
    assert [
        item["username"]
        for item in parse_success(project_with_candidates.admin.call_api("GET", "/activity", action="opened"))["items"]
    ] == ["viewer"]


def test_accepted_sense_is_exported_and_used_for_labelling(project_with_candidates):
    admin, card = project_with_candidates.admin, list_term_cards("PCA")[0]
    for item in list_term_cards("PCA"):
        parse_success(admin.call_api("PUT", f"/cards/{item.pk}/verdict", {"kind": "new", "name": f"zebra {item.pk}"}))
    parse_success(admin.call_api("POST", "/releases", {}))
    run_queued_jobs()
    for name, export in EXPORT_FORMATS.items():
        response = admin.call_api(
            "POST", "/exports", {"format": name, "release": 1, "contexts": export.contexts == "always"}
        )
        assert response.status_code == 200 and response.getvalue(), name
    assert parse_success(admin.call_api("GET", "/exports"))["count"] == len(EXPORT_FORMATS)
    assert b"zebra" in project_with_candidates.viewer.call_api("POST", "/exports", {"format": "csv"}).getvalue()
    assert (
        project_with_candidates.viewer.call_api("POST", "/exports", {"format": "json", "contexts": True}).status_code
        == 403
    )

    context = parse_success(admin.call_api("GET", f"/cards/{card.pk}/contexts", sample="typical"))["items"][0]
    labels = parse_success(
        project_with_candidates.viewer.call_api(
            "POST", "/label", {"text": context["left"] + context["hit"] + context["right"]}
        )
    )["labels"]
    assert f"zebra {card.pk}" in [label["likeliest"]["name"] for label in labels if label["likeliest"]]


def test_card_edit_reduces_spot_check_population(project_with_candidates):
    card, call_api = list_term_cards("PCA")[0], project_with_candidates.annotator.call_api
    first = parse_success(call_api("GET", f"/cards/{card.pk}/contexts"))["items"][0]["occurrence"]
    parse_success(call_api("POST", f"/cards/{card.pk}/strike", {"occurrences": [first]}))
    assert parse_success(call_api("GET", f"/cards/{card.pk}"))["card"]["size"] == card.size - 1
    sample = parse_success(call_api("POST", f"/cards/{card.pk}/spot-checks", {"threshold": 0}))
    check = parse_success(call_api("GET", f"/samples/{sample['id']}/checks"))["items"][0]
    result = parse_success(call_api("PUT", f"/samples/{sample['id']}/checks/{check['id']}", {"answer": "right"}))
    assert "PCA" in check["passage"]["text"]
    assert (sample["population"], result["spot_check"]["precision"]["hits"]) == (card.size - 1, 1)


def test_sense_edit_is_recorded_and_revertible(project_with_corpus):
    call_api = project_with_corpus.adjudicator.call_api
    sense = parse_success(call_api("GET", "/senses", limit=1))["items"][0]
    assert (
        parse_success(call_api("POST", f"/senses/{sense['id']}/edit", {"name": "zebra", "reason": "Clearer."}))["name"]
        == "zebra"
    )
    change = parse_success(call_api("GET", "/history", sense_id=sense["id"]))["items"][0]
    assert (change["author"], change["reason"]) == ("adjudicator", "Clearer.")
    assert call_api("POST", f"/history/{change['id']}/revert", {"reason": ""}).status_code == 204
    assert parse_success(call_api("GET", f"/senses/{sense['id']}"))["name"] == sense["name"]


def test_start_run_accepts_spellings_and_rejects_unlisted_vectors(project_with_corpus):
    body = {"corpus_id": project_with_corpus.corpus.pk, "terms": ["mole"]}
    assert project_with_corpus.admin.call_api("POST", "/runs", body | {"vectors": "other.bin"}).status_code == 400
    spellings = {"mole": {"spellings": ["mole", "moles"], "match_case": False}}
    assert (
        parse_success(project_with_corpus.admin.call_api("POST", "/runs", body | {"spellings": spellings}))["run"] == 1
    )
    assert project_with_corpus.project.runs.get().term_runs.get().spellings == ["mole", "moles"]


def test_start_run_names_the_invalid_parameter(project_with_corpus):
    corpus_id = project_with_corpus.corpus.pk
    invalid_values = {"corpus_id": corpus_id + 1, "method": "other", "k": 0, "kinds": ["x"], "since": "May"}
    for name, value in invalid_values.items():
        response = project_with_corpus.admin.call_api("POST", "/runs", {"corpus_id": corpus_id, name: value})
        assert response.status_code == 400
        assert response.json()["error"].startswith(f"'{name}' must")
    assert not project_with_corpus.project.runs.exists()

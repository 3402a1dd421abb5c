import numpy as np

from curator.imports.services import import_corpus, import_inventory
from inventory.models import Sense
from tests.support.projects import list_term_cards, run_queued_jobs
from tests.support.synthetic_topics import build_labelled_terms, write_casi, write_corpus


def run_job(member, path, body=None):
    response = member.call_api("POST", path, body)
    assert response.status_code == 202, response.content
    run_queued_jobs()
    return response.json()["id"]


def assert_same_csv(api_response, page_response):
    assert api_response["Content-Disposition"] == page_response["Content-Disposition"]
    assert api_response.content == page_response.content
    assert api_response.content.count(b"\n") > 1


def test_experiment_endpoints_return_results_and_csv(team, tmp_path):
    inventory = write_casi(tmp_path / "casi.txt", build_labelled_terms())
    import_inventory(team.admin.actor, [inventory])
    import_corpus(team.admin.actor, [write_corpus(tmp_path / "topics.jsonl")])
    run_queued_jobs()
    body = {"corpus_id": team.project.corpora.get().pk}
    job = run_job(team.admin, "/homonyms", body | {"min_contexts": 10, "samples": 10})
    assert team.viewer.call_api("GET", f"/homonyms/{job}").json()["summaries"][0]["median"] > 0.8
    assert len(team.viewer.call_api("GET", f"/homonyms/{job}/terms").json()["items"][0]["trials"][0]["aucs"]) == 10
    for table, query in (("", {}), ("samples", {"samples": True})):
        page_response = team.viewer.get("homonyms-experiment", job, csv=table)
        assert_same_csv(team.viewer.call_api("GET", f"/homonyms/{job}/csv", **query), page_response)
    job = run_job(team.admin, "/evaluations", body | {"kind": "lineup", "ks": [2], "min_contexts": 100, "draws": 20})
    assert "auto" in [
        score["method"] for score in team.viewer.call_api("GET", f"/evaluations/{job}").json()["result"]["scores"]
    ]
    for table, query in (("", {}), ("curves", {"curves": True})):
        page_response = team.viewer.get("evaluation", job, csv=table)
        assert_same_csv(team.viewer.call_api("GET", f"/evaluations/{job}/csv", **query), page_response)


def test_api_compares_runs_and_ranks_documents(project_with_candidates):
    admin, corpus, left = (
        project_with_candidates.admin,
        project_with_candidates.corpus.pk,
        list_term_cards("PCA")[0].term_run,
    )
    run_job(admin, "/runs", {"corpus_id": corpus, "terms": ["PCA"], "k": 2})
    response = admin.call_api("GET", "/reports/two-runs", left=left.pk, right=list_term_cards("PCA")[0].term_run_id)
    assert np.sum(response.json()["shared"]) == left.occurrences
    run_job(admin, f"/corpora/{corpus}/prepare-ranking")
    response = admin.call_api("POST", f"/corpora/{corpus}/ranking", {"passage": "morphine pump for pain"}, limit=3)
    scores = [item["score"] for item in response.json()["items"]]
    assert len(scores) == 3 and scores == sorted(scores, reverse=True)


def test_report_csv_is_identical_in_api_and_page(project_with_candidates):
    admin, viewer, corpus, card = (
        project_with_candidates.admin,
        project_with_candidates.viewer,
        project_with_candidates.corpus.pk,
        list_term_cards("PCA")[0],
    )
    admin.submit_verdict(card, "new", name="zebra")
    run_job(admin, "/runs", {"corpus_id": corpus, "terms": ["PCA"], "k": 2})
    run_job(admin, f"/corpora/{corpus}/prepare-ranking")
    term, sense, ranking = (card.term_run.term_id, Sense.objects.get(name="zebra").pk, f"/corpora/{corpus}/ranking")
    sides = {"left": card.term_run_id, "right": list_term_cards("PCA")[0].term_run_id}
    for path, query, page in (
        ("/reports/enhancement", {}, ["reports"]),
        ("/reports/data-sets", {}, ["data-sets"]),
        ("/reports/two-runs", sides, ["two-runs"]),
        (f"/terms/{term}/shares", {}, ["sense-shares", term]),
        (ranking, {"sense_id": sense}, ["rank-by-sense", sense]),
    ):
        assert_same_csv(viewer.call_api("GET", f"{path}/csv", **query), viewer.get(*page, csv=""))
    body = {"passage": "morphine pump for pain"}
    assert_same_csv(admin.call_api("POST", f"{ranking}/csv", body), admin.post("rank-by-passage", csv="", **body))
    sizes = viewer.call_api("GET", "/reports/data-sets").json()["items"]
    assert sizes[1]["figures"]["Documents"] == project_with_candidates.corpus.documents


def test_enhancement_endpoint_counts_terms_with_open_cards(project_with_candidates):
    project_with_candidates.admin.submit_verdict(list_term_cards("PCA")[0], "new", name="added")
    report = project_with_candidates.viewer.call_api("GET", "/reports/enhancement").json()
    assert (report["new_senses"], report["unfinished"]) == (1, 1)

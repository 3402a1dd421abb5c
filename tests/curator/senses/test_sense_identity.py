"""A sense keeps its id and IRI through merges, retirements, withdrawals and imports."""

import json

import pytest
from rdflib import RDF, SKOS, Graph

from curator.releases.services import make_release
from inventory.actor import Actor
from inventory.models import Sense
from inventory.queries.review import list_open_cards, load_verdict_statuses
from tests.support.projects import list_term_cards
from tests.support.reviewed_term import (
    ARTERY,
    CANCER,
    accept_all_cards,
    call_api,
    change_sense,
    export_bytes,
    find_sense,
    import_bytes,
    repeat_run,
    revert_change,
    submit_verdict,
)


@pytest.fixture
def site(project_with_candidates):
    accept_all_cards(project_with_candidates)
    return project_with_candidates


def get_state(site):
    return export_bytes(site.admin.actor), list(Sense.objects.order_by("pk").values())


def get_status(site, sense):
    status = call_api(site, "GET", f"/senses/{sense.pk}")["status"]
    assert f"<dd>{status}</dd>" in site.viewer.get("sense", sense.pk).text
    return status


def test_revert_of_merge_returns_contexts_after_comment_and_second_run(site):
    cancer, artery, initial_state = find_sense("prostate"), find_sense("cerebral"), get_state(site)
    card = list_term_cards("PCA")[CANCER]
    merge_id = change_sense(site, cancer, "merge", into=artery.pk)
    repeat_run(site)
    assert site.annotator.submit_verdict(card, "wholly", sense=artery.pk, comment="Checked.").status_code == 200
    assert len(call_api(site, "GET", f"/senses/{artery.pk}/contexts")["items"]) == 12 + 14
    revert_change(site, merge_id)
    assert get_state(site) == initial_state


def test_merge_appears_on_cards_and_in_both_histories(site):
    cancer, artery = find_sense("prostate"), find_sense("cerebral")
    merge_id = change_sense(site, artery, "merge", into=cancer.pk)
    card = list_term_cards("PCA")[ARTERY]
    status = load_verdict_statuses(site.annotator.actor, card.term_run)[card.pk]
    assert (status.sense, status.name, get_status(site, artery)) == (cancer.pk, "prostate cancer", "merged")
    submit_verdict(site, ARTERY, "wholly", sense=artery.pk, comment="From a page loaded before the merge.")
    assert f"<ins>{artery.name}" in site.viewer.get("sense", cancer.pk).text
    revert_id = revert_change(site, merge_id)
    for sense in (cancer, artery):
        changes = call_api(site, "GET", "/history", sense_id=sense.pk)["items"]
        assert [(row["id"], row["target_id"]) for row in changes[:2]] == [(revert_id, cancer.pk), (merge_id, cancer.pk)]


@pytest.mark.parametrize(
    ("source", "target"),
    [("prostate", "cerebral"), ("cerebral", "prostate"), ("analgesia", "prostate"), ("prostate", None)],
)
def test_revert_restores_export_and_rows_exactly(site, source, target):
    initial_state, sense = get_state(site), find_sense(source)
    if target:
        change_id = change_sense(site, sense, "merge", into=find_sense(target).pk)
    else:
        change_id = change_sense(site, sense, "retire")
    changed_state = get_state(site)
    for expected_state in (initial_state, changed_state, initial_state):
        change_id = revert_change(site, change_id)
        assert get_state(site) == expected_state
    submit_verdict(site, CANCER, None)
    assert get_status(site, find_sense("prostate")) == "withdrawn"


def test_chained_merges_are_reverted_newest_first(site):
    initial_state = get_state(site)
    first_id = change_sense(site, find_sense("analgesia"), "merge", into=find_sense("prostate").pk)
    second_id = change_sense(site, find_sense("prostate"), "merge", into=find_sense("cerebral").pk)
    assert "Revert that merge first" in site.admin.call_api("POST", f"/history/{first_id}/revert", {"reason": ""}).text
    revert_change(site, second_id)
    revert_change(site, first_id)
    assert get_state(site) == initial_state


def test_retirement_reopens_card_of_newest_run(site):
    cancer = find_sense("prostate")
    change_sense(site, cancer, "retire")
    repeat_run(site)
    open_cards = list_open_cards(site.annotator.actor).filter(term_run__term=cancer.term)
    assert (list(open_cards), get_status(site, cancer)) == ([list_term_cards("PCA")[CANCER]], "retired")
    submit_verdict(site, CANCER, "new", name="prostate cancer")
    replacement = Sense.objects.get(name="prostate cancer", retired=False)
    assert len(call_api(site, "GET", f"/senses/{replacement.pk}/contexts")["items"]) == 14


@pytest.mark.parametrize("match", ["name", "id", "export"])
def test_import_makes_withdrawn_sense_active(site, tmp_path, match):
    cancer, sense_count = find_sense("prostate"), Sense.objects.count()
    content = export_bytes(site.admin.actor, "csv")
    content = {
        "name": b"term,sense\nPCA,Prostate Cancer\n",
        "id": content.replace(b"prostate cancer", b"carcinoma"),
        "export": content,
    }[match]
    submit_verdict(site, CANCER, None)
    assert get_status(site, cancer) == "withdrawn"
    import_bytes(site.admin.actor, tmp_path / "senses.csv", content)
    assert (get_status(site, cancer), Sense.objects.count()) == ("active", sense_count)
    import_id = cancer.changes.latest("pk").pk
    revert_change(site, change_sense(site, cancer, "retire"))
    submit_verdict(site, CANCER, "wholly", sense=cancer.pk)
    submit_verdict(site, CANCER, None)
    assert get_status(site, cancer) == "active"
    revert_change(site, import_id)
    assert get_status(site, cancer) == "withdrawn"


def test_adding_withdrawn_name_keeps_id(site):
    cancer = find_sense("prostate")
    submit_verdict(site, CANCER, None)
    added = call_api(site, "POST", f"/terms/{cancer.term_id}/senses", {"name": "Prostate cancer", "reason": "Known."})
    assert (added["id"], added["status"], added["is_new"]) == (cancer.pk, "active", False)


def test_import_replays_terms_with_decisions(project_with_candidates, tmp_path):
    site, card = project_with_candidates, list_term_cards("PCA")[CANCER]
    submit_verdict(site, CANCER, "new", name="prostate cancer")
    submit_verdict(site, CANCER, None)
    card.term_run.reviewers = 2
    card.term_run.save()
    submit_verdict(site, CANCER, "new", name="carcinoma")
    import_bytes(site.admin.actor, tmp_path / "senses.csv", b"term,sense\nPCA,carcinoma\n")
    assert load_verdict_statuses(site.annotator.actor, card.term_run)[card.pk].sense == find_sense("carcinoma").pk


def list_concept_iris(actor, **options):
    graph = Graph().parse(data=export_bytes(actor, "skos", **options), format="turtle")
    return set(map(str, graph.subjects(RDF.type, SKOS.Concept)))


def test_iris_are_permanent_and_specific_to_project(site, tmp_path):
    actor, other_actor = site.admin.actor, Actor.for_operator(site.other_project)
    iris, first_release = list_concept_iris(actor), make_release(actor)
    assert iris == {f"urn:sensewright:{site.project.key}:{sense.public_id}" for sense in Sense.objects.all()}
    change_sense(site, find_sense("prostate"), "edit", name="carcinoma")
    actor.project.name = "Renamed"
    actor.project.save(update_fields=["name"])
    for release in (first_release, make_release(actor), None):
        assert list_concept_iris(actor, release=release) == iris
    content = export_bytes(actor)
    assert json.loads(content)["base_iri"] == site.project.base_iri
    import_bytes(other_actor, tmp_path / "senses.json", content)
    assert len(list_concept_iris(other_actor) - iris) == len(iris)

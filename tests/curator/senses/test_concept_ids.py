"""A sense holds concept ids from several vocabularies."""

import pytest
from rdflib import SKOS, Graph

from curator.imports.services import import_vocabulary
from curator.releases.services import make_release
from inventory.actor import Actor
from inventory.models import Sense
from tests.support.projects import run_queued_jobs
from tests.support.reviewed_term import call_api, change_sense, export_bytes, find_sense, import_bytes, revert_change

INVENTORY = b"term,sense,cui\nPCA,cerebral artery,C0149576\nPCA,brain vessel,C0000002\n"
UMLS_ID, MESH_ID = "C0149576", "D020769"


@pytest.fixture
def sense(team, tmp_path):
    """A sense that was imported with `UMLS_ID` and released, then linked to `MESH_ID`."""
    import_bytes(team.admin.actor, tmp_path / "senses.csv", INVENTORY)
    make_release(team.admin.actor)
    (tmp_path / "mesh.csv").write_text(f"id,name\n{MESH_ID},Posterior Cerebral Artery\nD002536,Cerebral Arteries\n")
    import_vocabulary(team.admin.actor, [tmp_path / "mesh.csv"])
    run_queued_jobs()
    team.adjudicator.post("link-sense", find_sense("cerebral").pk, concept=MESH_ID)
    return find_sense("cerebral")


def get_ids(team, sense):
    fields = call_api(team, "GET", f"/senses/{sense.pk}")
    return [fields["concept"], *fields["other_concepts"]]


def test_link_keeps_id_of_other_vocabulary(team, sense):
    assert get_ids(team, sense) == [UMLS_ID, MESH_ID]
    for page, key in (("sense", sense.pk), ("term", sense.term_id), ("edit-sense", sense.pk)):
        assert all(concept_id in team.admin.get(page, key).text for concept_id in (UMLS_ID, MESH_ID))
    assert len(call_api(team, "GET", "/terms", q=MESH_ID.lower())["items"]) == 1
    graph = Graph().parse(data=export_bytes(team.admin.actor, "skos"), format="turtle")
    assert {str(iri).rpartition("/")[2] for iri in graph.objects(None, SKOS.exactMatch)} >= {UMLS_ID, MESH_ID}
    make_release(team.admin.actor)
    (difference,) = call_api(team, "GET", "/releases/2/differences", since=1)["items"]
    assert difference["changes"] == [{"field": "other concept ids", "before": "", "after": MESH_ID}]

    call_api(team, "POST", f"/senses/{sense.pk}/link", {"concept": "D002536"})
    assert get_ids(team, sense) == [UMLS_ID, "D002536"]
    revert_change(team, sense.changes.latest("pk").pk)
    assert get_ids(team, sense) == [UMLS_ID, MESH_ID]


@pytest.mark.parametrize("format_name", ["csv", "xlsx", "json"])
def test_export_and_import_keep_all_ids(team, sense, tmp_path, format_name):
    content = export_bytes(team.admin.actor, format_name)
    for actor in (team.admin.actor, Actor.for_operator(team.other_project)):
        assert import_bytes(actor, tmp_path / f"export.{format_name}", content)["conflicts"] == []
    assert [row.concept_ids for row in Sense.objects.filter(name=sense.name)] == [[UMLS_ID, MESH_ID]] * 2


def test_import_adds_ids_but_not_those_that_editor_removed(team, sense, tmp_path):
    team.adjudicator.post("edit-sense", sense.pk, concept="", other_concepts=f"{MESH_ID}\r\n", reason="Wrong.")
    import_bytes(team.admin.actor, tmp_path / "senses.csv", INVENTORY)
    assert get_ids(team, sense) == [MESH_ID]
    result = import_bytes(team.admin.actor, tmp_path / "fma.csv", b"term,sense,cui\nPCA,cerebral artery,FMA:50583\n")
    assert (get_ids(team, sense), result["conflicts"]) == ([MESH_ID, "FMA:50583"], [])
    result = import_bytes(team.admin.actor, tmp_path / "old.csv", b"term,sense,cui\nPCA,cerebral artery,D000001\n")
    assert (get_ids(team, sense), len(result["conflicts"])) == ([MESH_ID, "FMA:50583"], 1)


def test_merge_combines_ids_until_reverted(team, sense):
    target = find_sense("vessel")
    merge_id = change_sense(team, sense, "merge", into=target.pk)
    assert get_ids(team, target) == ["C0000002", UMLS_ID, MESH_ID]
    revert_change(team, merge_id)
    assert (get_ids(team, target), get_ids(team, sense)) == (["C0000002"], [UMLS_ID, MESH_ID])

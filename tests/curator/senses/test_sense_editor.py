from curator.imports.services import import_inventory
from curator.projects.job_handlers import DEMO_DIRECTORY
from inventory.models import SenseChange
from inventory.queries.senses import list_active_senses
from inventory.queries.snapshot import build_inventory_snapshot
from tests.support.projects import list_term_cards, run_queued_jobs


def test_sense_edits_survive_import_and_can_be_reverted(project_with_corpus):
    adjudicator, term = project_with_corpus.adjudicator, project_with_corpus.project.terms.get(name="PCA")
    initial_inventory, (first_sense, second_sense, *_) = (
        build_inventory_snapshot(adjudicator.actor, {}),
        term.senses.all(),
    )
    assert (
        SenseChange.objects.filter(origin="import", author="admin").count()
        == list_active_senses(adjudicator.actor).count()
    )
    assert "Give a reason" in adjudicator.post("edit-sense", first_sense.pk, name="renamed").text
    adjudicator.post(
        "edit-sense", first_sense.pk, name="renamed", concept="C1", definition="Defined.", reason="Clearer."
    )
    adjudicator.post("merge-sense", second_sense.pk, into=first_sense.pk, reason="The same.")
    adjudicator.post(
        "retire-sense", list_active_senses(adjudicator.actor).exclude(term=term).first().pk, reason="Unused."
    )
    adjudicator.post("add-sense", term.pk, name="added", reason="Seen.")
    edited_inventory = build_inventory_snapshot(adjudicator.actor, {})
    import_inventory(project_with_corpus.admin.actor, [DEMO_DIRECTORY / "inventory.csv"])
    run_queued_jobs()
    assert build_inventory_snapshot(adjudicator.actor, {}) == edited_inventory != initial_inventory

    changes = list(SenseChange.objects.exclude(origin="import").order_by("-pk"))
    assert [change.kind for change in changes] == ["added", "retired", "merged", "edited"]
    assert project_with_corpus.annotator.post("revert-change", changes[0].pk).status_code == 403
    for change in changes:
        adjudicator.post("revert-change", change.pk)
    assert build_inventory_snapshot(adjudicator.actor, {}) == initial_inventory
    assert adjudicator.get("history", origin="editor").text.count(">reverted<") == 4


def test_history_records_verdict_and_undo(project_with_candidates):
    card = list_term_cards("PCA")[0]
    project_with_candidates.annotator.submit_verdict(card, "new", name="a sense")
    project_with_candidates.annotator.submit_verdict(card, None)
    changes = SenseChange.objects.filter(origin="review").order_by("pk")
    assert [(change.kind, change.author) for change in changes] == [("added", "annotator"), ("removed", "annotator")]

"""Deleting a term changes no release, and breaks no job."""

import json

from curator import cli
from curator.deletion.services import find_deletion_targets, start_deletion
from curator.imports.services import import_corpus, import_inventory
from curator.jobs import queue
from curator.jobs.context import JobContext
from curator.jobs.runner import execute_step
from curator.labelling.labellings import start_labelling
from curator.models import Job, RetainedContext, State
from curator.releases.exports import export_inventory
from curator.releases.services import count_contexts, load_release_inventory, make_release, start_training
from curator.review.sampling import start_audit
from curator.runs.job_handlers import induce
from curator.runs.services import start_run
from induction.settings import RunSettings
from inventory.actions.checks import answer_check
from inventory.models import Decision, Labelling, Sense, SenseChange
from tests.support.marker_search import contains_marker
from tests.support.projects import list_term_cards, run_queued_jobs
from tests.support.routes import fetch_project_pages

NOTE = {"id": "note-1", "patient": "p-1", "text": "Mr quixotrel started patient-controlled analgesia (PCA) for pain."}


def test_delete_term_keeps_releases_models_and_other_terms(project_with_candidates, tmp_path):
    team, actor = project_with_candidates, project_with_candidates.admin.actor
    card, other_card = list_term_cards("PCA")[0], list_term_cards("mole")[0]
    term, export_path = card.term_run.term, tmp_path / "inventory.json"
    for judged_card in (card, other_card):
        team.admin.submit_verdict(judged_card, "new", name=f"sense {judged_card.pk}")
    answer_check(actor, start_audit(actor, term, team.corpus, 3).checks.first(), "sense", term.senses.first().pk)
    with export_path.open("wb") as file:
        export_inventory(actor, "json", file, with_contexts=True)
    import_inventory(actor, [export_path])
    run_queued_jobs()
    release = make_release(actor)
    expected_inventory = load_release_inventory(actor, release, with_contexts=True)
    used_numbers = set(Sense.objects.values_list("number", flat=True))
    start_training(actor, release)
    assert "1 verdict" in team.admin.get("delete-term", term.pk).text

    assert team.admin.call_api("DELETE", f"/terms/{term.pk}").status_code == 204
    assert team.admin.call_api("DELETE", f"/terms/{term.pk}").status_code == 404
    assert RetainedContext.objects.exists()
    assert load_release_inventory(actor, release, with_contexts=True) == expected_inventory
    assert count_contexts(actor, release).gone == 0
    assert not any(model.objects.filter(term=term.pk).exists() for model in (Sense, Decision, SenseChange))
    assert not card.term_run.assignments_file.exists()
    assert "PCA" not in {entry.term.name for entry in load_release_inventory(actor, make_release(actor)).terms}
    run_queued_jobs()
    start_labelling(actor, team.corpus)
    run_queued_jobs()
    assert "PCA" in team.admin.get("labelling", Labelling.objects.get().pk).text
    assert fetch_project_pages(team.admin, other_card)
    import_inventory(actor, [export_path])
    run_queued_jobs()
    assert set(Job.objects.values_list("state", flat=True)) == {State.DONE}
    assert Sense.objects.filter(term__name="PCA").earliest("number").number > max(used_numbers)


def test_patient_deletion_removes_the_retained_contexts_of_a_deleted_term(team, tmp_path):
    actor, corpus_path, contexts_path = team.admin.actor, tmp_path / "notes.jsonl", tmp_path / "casi.txt"
    corpus_path.write_text(json.dumps(NOTE))
    start = NOTE["text"].index("PCA")
    contexts_path.write_text(f"PCA|pain pump|PCA|{start}|{start + 2}|PLAN|{NOTE['text']}\n")
    import_corpus(actor, [corpus_path], "notes")
    import_inventory(actor, [contexts_path])
    run_queued_jobs()
    release = make_release(actor)
    team.admin.post("delete-term", team.project.terms.get().pk)

    def is_marker_released():
        return contains_marker(repr(load_release_inventory(actor, release, with_contexts=True)).encode(), "quixotrel")

    assert is_marker_released()
    start_deletion(actor, find_deletion_targets(actor, None, patient="p-1"))
    run_queued_jobs()
    assert not is_marker_released()
    assert not RetainedContext.objects.exists()


def test_run_completes_when_a_term_is_deleted_during_its_batch(project_with_corpus, monkeypatch):
    team, induce_term = project_with_corpus, induce.induce_term
    terms = list(team.project.terms.filter(name__in=["PCA", "mole"]).order_by("pk"))
    job = start_run(team.admin.actor, team.corpus, [term.rule for term in terms], RunSettings())
    run_queued_jobs(1)

    def delete_term_and_induce(*arguments):
        team.admin.post("delete-term", terms[0].pk)
        return induce_term(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(induce, "induce_term", delete_term_and_induce)
        execute_step(JobContext(queue.claim_job(job.pieces.earliest("pk").pk)))
    run_queued_jobs()
    job.refresh_from_db()
    assert job.state == State.DONE
    assert list(team.corpus.directory.glob("runs/*/*")) == [job.run.term_runs.get(term=terms[1]).assignments_file]


def test_delete_command_deletes_a_term_with_the_run_that_has_no_other(project_with_corpus):
    team, (module, parser) = project_with_corpus, cli.load_command("delete")
    job = start_run(team.admin.actor, team.corpus, [team.project.terms.get(name="PCA").rule], RunSettings())
    for options, is_kept in (([], True), (["--yes"], False)):
        module.run_command(parser.parse_args(["--project", "Cardiology", "--term", "PCA", *options]))
        assert team.project.terms.filter(name="PCA").exists() == is_kept
        assert ("Run 1" in team.admin.get("runs").text) == is_kept
    job.refresh_from_db()
    assert job.state == State.CANCELLED

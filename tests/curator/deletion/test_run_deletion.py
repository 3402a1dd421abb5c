"""Deleting a run loses no decision. Run pages show filters and superseded cards."""

import pytest

from curator import cli
from curator.contexts.concordance import Concordance
from curator.deletion.job_handlers import apply_deletion
from curator.deletion.services import DeletionTarget
from curator.models import State
from curator.releases.services import load_release_inventory, make_release
from curator.review.sampling import start_spot_check
from curator.runs.services import start_run
from induction.settings import RunSettings
from inventory.actions.settings import update_settings
from inventory.actor import Actor
from inventory.models import Candidate, Decision, TermRun
from inventory.queries.agreement import compute_agreement
from inventory.queries.review import list_open_cards
from tests.support.projects import list_term_cards, run_queued_jobs
from tests.support.routes import fetch_project_pages


def run_pca(team, **settings):
    start_run(team.admin.actor, team.corpus, [team.project.terms.get(name="PCA").rule], RunSettings(**settings))
    run_queued_jobs()
    return list_term_cards("PCA")


def release_terms(actor):
    return load_release_inventory(actor, make_release(actor), with_contexts=True).terms


def test_delete_run_keeps_decisions_and_removes_unreferenced_term_runs(project_with_candidates):
    team, (card, *_) = project_with_candidates, list_term_cards("PCA")
    admin, unreferenced = team.admin, list_term_cards("mole")[0].term_run
    admin.submit_verdict(card, "new", name="pain pump")
    expected_terms, working_pages = release_terms(admin.actor), fetch_project_pages(admin, card).keys()
    assert f"{list_open_cards(admin.actor).count()} open cards" in admin.get("delete-run", 1).text

    assert "Deleted run 1" in admin.post("delete-run", 1).text
    assert release_terms(admin.actor) == expected_terms
    assert list(TermRun.objects.all()) == [card.term_run]
    assert not unreferenced.assignments_file.exists()
    assert not list_open_cards(admin.actor).exists()
    for path in ("/runs", "/term-runs"):
        assert admin.call_api("GET", path).json()["items"] == []
    assert admin.call_api("DELETE", "/runs/1").status_code == 404
    assert "was deleted" in admin.get("run", 1).text
    missing_pages = working_pages - fetch_project_pages(admin, card).keys()
    assert all("/runs/1" in url or url.endswith("/next/") for url in missing_pages), missing_pages
    assert run_pca(team)[0].term_run.run.number == 2
    assert list_open_cards(admin.actor).count() == len(list_term_cards("PCA")) - 1


def test_delete_run_reopens_the_cards_that_it_superseded(project_with_candidates):
    admin, old_cards = project_with_candidates.admin, list_term_cards("PCA")
    open_cards = set(list_open_cards(admin.actor))
    run_pca(project_with_candidates)
    for page in (admin.get("runs"), admin.get("run", 1)):
        assert f"{len(old_cards)} superseded" in page.text
    assert admin.call_api("GET", "/runs/1/totals").json()["superseded"] == len(old_cards)

    assert admin.call_api("DELETE", "/runs/2").status_code == 204
    assert set(list_open_cards(admin.actor)) == open_cards
    assert "superseded" not in admin.get("runs").text


def test_delete_run_keeps_agreement_disputes_and_samples(project_with_corpus):
    team, actor = project_with_corpus, project_with_corpus.admin.actor
    update_settings(actor, reviewers=2)
    agreed_card, disputed_card, pending_card, sampled_card = run_pca(team)[:4]
    for card, kinds in ((agreed_card, ["unclear"] * 2), (disputed_card, ["unclear", "not-a-sense"])):
        for member, kind in zip((team.annotator, team.admin), kinds, strict=True):
            assert member.submit_verdict(card, kind).status_code == 200
    team.annotator.submit_verdict(pending_card, "unclear")
    sample = start_spot_check(team.annotator.actor, sampled_card, 0)
    agreement, decision_count = compute_agreement(actor), Decision.objects.count()

    team.admin.call_api("DELETE", "/runs/1")
    assert (compute_agreement(actor), Decision.objects.count()) == (agreement, decision_count)
    assert not list_open_cards(actor).exists()
    assert team.adjudicator.call_api("GET", "/dashboard").json()["progress"]["disputed"] == 1
    assert team.adjudicator.get("case", disputed_card.pk).status_code == 200
    assert team.annotator.get("sample", sample.pk).status_code == 200


@pytest.mark.parametrize("job_count", [0, 1, 2])
def test_delete_run_cancels_its_jobs(project_with_corpus, job_count):
    team = project_with_corpus
    job = start_run(team.admin.actor, team.corpus, [term.rule for term in team.project.terms.all()], RunSettings())
    run_queued_jobs(job_count)
    team.admin.call_api("DELETE", "/runs/1")
    run_queued_jobs()
    job.refresh_from_db()
    assert job.state == State.CANCELLED
    assert not TermRun.objects.exists()
    assert not list(team.corpus.directory.glob("runs/*/*"))


def test_document_deletion_scrubs_the_cards_of_a_deleted_run(project_with_candidates):
    team, (card, *_) = project_with_candidates, list_term_cards("PCA")
    team.admin.submit_verdict(card, "unclear")
    team.admin.call_api("DELETE", "/runs/1")
    Candidate.objects.update(profile=["quixotrel"])
    numbers = Concordance(card.term_run).assignments.document.tolist()
    apply_deletion(Actor.for_operator(team.project), [DeletionTarget(team.corpus, sorted(set(numbers)))])
    assert {(card.size, *card.profile) for card in Candidate.objects.all()} == {(0,)}


def test_delete_command_previews_then_deletes_a_run(project_with_candidates, capsys):
    module, parser = cli.load_command("delete")
    for options, run_count in (([], 1), (["--yes"], 0)):
        module.run_command(parser.parse_args(["--project", "Cardiology", "--run", "1", *options]))
        assert "run 1, with" in capsys.readouterr().out
        assert project_with_candidates.project.runs.filter(deleted_at=None).count() == run_count


def test_run_pages_show_the_document_filter(project_with_corpus):
    run_pca(project_with_corpus, since="2020", until="2022")
    for page in (project_with_corpus.viewer.get("runs"), project_with_corpus.viewer.get("run", 1)):
        assert "documents from 2020 up to 2022" in page.text

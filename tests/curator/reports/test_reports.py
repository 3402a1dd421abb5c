import csv

import pytest

from curator.imports.services import import_corpus, import_inventory
from curator.models import Job, State
from curator.runs.services import start_run
from induction.evaluation import experiment
from induction.evaluation.config import EVALUATED_METHODS
from induction.settings import RunSettings
from inventory.actions.senses import merge_sense
from inventory.queries.enhancement import compute_enhancement
from tests.support.projects import list_term_cards, run_queued_jobs
from tests.support.synthetic_topics import build_labelled_terms, write_casi, write_corpus

PAGES = ["reports", "data-sets", "evaluations", "two-runs"]
MARKUP = "=<a href='x'>go</a></script>"
EVALUATION_FORM = {"vectors": "counts", "ks": "2", "min_contexts": 100, "draws": 20, "seed": 0}


def parse_csv(response):
    assert response["Content-Type"].startswith("text/csv")
    return list(csv.DictReader(response.content.decode("utf-8-sig").splitlines()))


def rerun_term(team, name, settings):
    term = team.project.terms.get(name=name)
    run = start_run(team.admin.actor, team.corpus, [term.rule], settings).run
    run_queued_jobs()
    return run


@pytest.fixture
def labelled_project(team, tmp_path):
    import_inventory(team.admin.actor, [write_casi(tmp_path / "casi.txt", build_labelled_terms())])
    import_corpus(team.admin.actor, [write_corpus(tmp_path / "topics.jsonl")])
    run_queued_jobs()
    team.form_data = {**EVALUATION_FORM, "corpus": team.project.corpora.get().pk, "step": "evaluate.lineup"}
    return team


@pytest.mark.parametrize("page", PAGES)
def test_reports_show_an_empty_state_to_members_only(team, page):
    assert 'class="empty"' in team.viewer.get(page).text
    assert team.outsider.get(page).status_code == 404


def test_enhancement_report_reflects_accepted_verdicts(project_with_candidates):
    cards, known_senses = (
        list_term_cards("PCA"),
        list(project_with_candidates.project.terms.get(name="PCA").senses.all()),
    )
    project_with_candidates.admin.submit_verdict(cards[0], "partly", sense=known_senses[0].pk)
    project_with_candidates.admin.submit_verdict(cards[1], "new", name=MARKUP)
    project_with_candidates.admin.submit_verdict(cards[2], "unclear")
    for card, sense in zip(
        list_term_cards("mole"), project_with_candidates.project.terms.get(name="mole").senses.all(), strict=False
    ):
        project_with_candidates.admin.submit_verdict(card, "wholly", sense=sense.pk)

    report = compute_enhancement(project_with_candidates.viewer.actor)
    assert (report.new_senses, report.terms_that_gained, report.unreviewed) == (1, 1, 3)
    assert report.mean_overlap == pytest.approx((1 / len(known_senses) + 1) / 2)
    row = {row["term"]: row for row in parse_csv(project_with_candidates.viewer.get("reports", csv=""))}["PCA"]
    assert [row[column] for column in ("existing", "overlapping", "new", "unclear")] == [str(len(known_senses)), *"111"]
    assert (row["overlapping_senses"], row["new_senses"]) == (known_senses[0].name, f"'{MARKUP}")
    assert MARKUP not in project_with_candidates.viewer.get("reports").text


def test_added_sense_counts_once_as_new_in_each_run(project_with_candidates):
    project_with_candidates.admin.submit_verdict(list_term_cards("PCA")[0], "new", name="added")
    second_run = rerun_term(project_with_candidates, "PCA", RunSettings("context-clustering"))
    project_with_candidates.admin.submit_verdict(list_term_cards("PCA")[0], "new", name="added")
    for run in (None, project_with_candidates.run, second_run):
        report = compute_enhancement(project_with_candidates.admin.actor, run)
        assert (report.new_senses, report.mean_overlap) == (1, 0)


def test_new_sense_merged_into_an_existing_one_counts_as_overlap(project_with_candidates):
    senses = project_with_candidates.project.terms.get(name="mole").senses
    known_senses = senses.first()
    project_with_candidates.admin.submit_verdict(list_term_cards("mole")[0], "new", name="added")
    merge_sense(project_with_candidates.admin.actor, senses.get(name="added"), known_senses, "The same.")
    (row,) = compute_enhancement(project_with_candidates.admin.actor).terms
    assert (row.overlapping, row.new) == ([known_senses], [])


def test_run_comparison_counts_shared_occurrences(project_with_candidates):
    rerun_term(project_with_candidates, "PCA", RunSettings())
    project_with_candidates.admin.submit_verdict(list_term_cards("PCA")[0], "new", name=MARKUP)
    for row in parse_csv(project_with_candidates.viewer.get("two-runs", csv="")):
        assert (row["closest_card_in_other_run"], row["occurrences_shared_with_it"]) == (
            row["card"],
            row["occurrences"],
        )

    rerun_term(project_with_candidates, "PCA", RunSettings("sparse-coding"))
    page = project_with_candidates.viewer.get("two-runs", term="PCA", left="2", right="nonsense")
    assert [term_run.run.number for term_run, _ in page.context["sides"]] == [2, 3]
    (heatmap,) = page.context["charts"][0].figure["data"]
    assert [sum(row) for row in heatmap["z"]] == pytest.approx([1] * len(heatmap["y"]))
    assert "&lt;a href" in heatmap["y"][0] and MARKUP not in page.text


def test_data_set_report_counts_terms_senses_and_documents(labelled_project):
    statistics = {
        row["figure"]: float(row["value"]) for row in parse_csv(labelled_project.viewer.get("data-sets", csv=""))
    }
    assert [statistics[name] for name in ("Terms", "Senses", "Labelled contexts", "Documents")] == [6, 12, 600, 600]


def test_lineup_is_started_by_admins_and_readable_by_members(labelled_project):
    assert labelled_project.adjudicator.post("evaluations", **labelled_project.form_data).status_code == 403
    job = labelled_project.admin.post("evaluations", **{**labelled_project.form_data, "ks": "3, 2"}).context["job"]
    run_queued_jobs()
    page = labelled_project.viewer.get("evaluation", job.pk)
    assert "k = 2, 3" in page.text and "Does not beat" in page.text
    rows = parse_csv(labelled_project.viewer.get("evaluation", job.pk, csv="table"))
    assert [(row["value"], row["method"]) for row in rows] == [
        (k, method) for k in "23" for method in EVALUATED_METHODS
    ]
    assert len(parse_csv(labelled_project.viewer.get("evaluation", job.pk, csv="curves"))) == (4 + 6) * len(
        EVALUATED_METHODS
    )
    assert labelled_project.outsider.get("evaluation", job.pk).status_code == 404

    job.refresh_from_db()
    job.result["evaluation"]["version"] += 1
    job.save()
    assert "A newer Sensewright" in labelled_project.viewer.get("evaluation", job.pk).text


def test_sweep_shows_one_chart_per_setting(labelled_project, monkeypatch):
    monkeypatch.setattr(experiment, "SWEEP_GRID", {"neighbours": (20, 500), "seed": (0,)})
    job = labelled_project.admin.post(
        "evaluations", **{**labelled_project.form_data, "step": "evaluate.sweep"}
    ).context["job"]
    run_queued_jobs()
    charts = labelled_project.viewer.get("evaluation", job.pk, figure="ari").context["charts"]
    assert [len(chart.figure["data"]) for chart in charts] == [3, len(EVALUATED_METHODS)]
    assert list(charts[0].figure["data"][0]["x"]) == ["20", "500"]


@pytest.mark.parametrize(
    ("overrides", "expected_message"),
    [
        ({"ks": "five"}, "Give whole numbers"),
        ({"ks": "0"}, "must be from 1 to 50, got 0"),
        ({"ks": "4 5", "step": "evaluate.sweep"}, "round one k"),
        ({"min_contexts": 101}, "at least 101 labelled contexts"),
        ({"vectors": "/some/file"}, "Select a valid choice"),
    ],
)
def test_invalid_evaluation_is_rejected_before_a_job_starts(labelled_project, overrides, expected_message):
    assert (
        expected_message
        in labelled_project.admin.post("evaluations", **{**labelled_project.form_data, **overrides}).text
    )
    assert not Job.objects.filter(state=State.QUEUED).exists()


def test_evaluation_page_explains_that_labelled_contexts_are_required(project_with_corpus):
    assert "an inventory with labelled contexts" in project_with_corpus.admin.get("evaluations").text

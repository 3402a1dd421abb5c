import csv
import io

import pytest

from curator.contexts.concordance import Concordance
from curator.deletion.services import find_deletion_targets, start_deletion
from curator.models import Job, State
from curator.releases.services import make_release, start_training
from induction.disambiguation import load_model
from inventory.models import Activity, Disambiguator, Labelling, Run
from sensewright.errors import UserError
from tests.support.projects import list_term_cards, run_queued_jobs

ANALGESIA_NOTE = "Pain is controlled with the morphine PCA pump. The bolus dose and lockout stay, and nausea is mild."
ANALGESIA, CANCER = "patient-controlled analgesia", "prostate cancer"


@pytest.fixture
def project_with_model(project_with_candidates):
    """Accept every PCA card except prostate cancer, make a release and train its model."""
    sense_ids = {sense.name: sense.pk for sense in project_with_candidates.project.terms.get(name="PCA").senses.all()}
    for card in list_term_cards("PCA"):
        if card.name in sense_ids:
            assert (
                project_with_candidates.admin.submit_verdict(card, "wholly", sense=sense_ids[card.name]).status_code
                == 200
            )
        elif card.name == ANALGESIA:
            assert project_with_candidates.admin.submit_verdict(card, "new", name=ANALGESIA).status_code == 200
    project_with_candidates.admin.post("train-model")
    run_queued_jobs()
    assert not Job.objects.exclude(state=State.DONE).exists()
    return project_with_candidates


def label_corpus(team):
    team.admin.post("labellings", corpus=team.corpus.pk)
    run_queued_jobs()
    return Labelling.objects.get()


def test_pages_show_instructions_without_model(team):
    for page in ("label", "labellings", "model"):
        assert "First import an inventory" in team.viewer.get(page).text
    assert "no model yet" in team.admin.post("label", text=ANALGESIA_NOTE).context["error"]


def test_viewer_labels_text_and_invalid_text_shows_error(project_with_model):
    (label,) = project_with_model.viewer.post("label", text=ANALGESIA_NOTE).context["labels"]
    assert label.sense.name == ANALGESIA
    assert {"pump", "pain", "morphine", "bolus", "lockout"} & set(label.words)
    assert "&lt;b&gt;" in project_with_model.viewer.post("label", text="<b> PCA").text
    for text, expected_message in (
        (" ", "The text is empty"),
        ("Nothing", "holds none of"),
        ("RA", "too few contexts to tell"),
        ("x" * 100_001, "at most 100,000 characters"),
        ("PCA " * 1001, "at most 1,000 times"),
    ):
        assert expected_message in project_with_model.viewer.post("label", text=text).text
    assert project_with_model.outsider.post("label", text=ANALGESIA_NOTE).status_code == 404
    assert "Not measured" in project_with_model.viewer.get("model").text  # all contexts are method-assigned


def test_training_labelling_and_export_require_admin_and_export_is_recorded(project_with_model, tmp_path):
    labelling = label_corpus(project_with_model)
    for page, *arguments in (
        ("train-model",),
        ("export-model", 1),
        ("export-labels", labelling.pk),
        ("run-on-unknown", labelling.pk),
    ):
        assert project_with_model.adjudicator.post(page, *arguments).status_code == 403
    assert project_with_model.adjudicator.post("labellings", corpus=project_with_model.corpus.pk).status_code == 403
    (tmp_path / "model").write_bytes(project_with_model.admin.post("export-model", 1).getvalue())
    assert load_model(tmp_path / "model").label(ANALGESIA_NOTE)[0].sense.name == ANALGESIA
    assert Activity.objects.get(action="exported").subject == "the model of release 1"
    assert "already has its model" in project_with_model.admin.post("train-model", release=1).text


def test_run_on_unknown_occurrences_finds_missing_sense(project_with_model):
    labelling = label_corpus(project_with_model)
    term_summary = labelling.terms[0]
    assert term_summary["term"] == "PCA"
    assert (
        "prostate"
        in project_with_model.viewer.get("labelling-examples", labelling.pk, term=term_summary["position"]).text
    )
    assert "Find senses in the unknown" in project_with_model.admin.get("labelling", labelling.pk).text
    table = project_with_model.admin.post("export-labels", labelling.pk).getvalue().decode()
    rows = [row for row in csv.DictReader(io.StringIO(table), delimiter="\t") if row["term"] == "PCA"]
    unknown_starts = [int(row["start"]) for row in rows if not row["name"]]

    project_with_model.admin.post("run-on-unknown", labelling.pk)
    run_queued_jobs()
    card = list_term_cards("PCA")[0]
    assert (card.term_run.run.number, card.name) == (2, CANCER)
    assert Concordance(card.term_run).assignments.start.tolist() == unknown_starts
    assert len(unknown_starts) == term_summary["unknown"] < len(rows) / 2


def test_document_deletion_removes_derived_models_and_labellings(project_with_model, settings):
    project_with_model.admin.post("run-on-unknown", label_corpus(project_with_model).pk)
    run_queued_jobs()
    start_deletion(
        project_with_model.admin.actor, find_deletion_targets(project_with_model.admin.actor, None, document="demo-160")
    )
    run_queued_jobs()
    assert not Disambiguator.objects.exists() and not Labelling.objects.exists()
    assert [file for file in (settings.HOME / "models").rglob("*") if file.is_file()] == []
    assert Run.objects.count() == 2

    assert "Train from release 1" in project_with_model.admin.get("label").text
    project_with_model.admin.post("train-model", release=1)
    run_queued_jobs()
    assert project_with_model.viewer.post("label", text=ANALGESIA_NOTE).context["labels"][0].sense.name == ANALGESIA


def test_start_training_is_rejected_during_deletion(project_with_model):
    actor = project_with_model.admin.actor
    release = make_release(actor)
    start_deletion(actor, find_deletion_targets(actor, None, document="demo-160"))
    with pytest.raises(UserError, match="Text is being deleted"):
        start_training(actor, release)
    run_queued_jobs()
    assert not Disambiguator.objects.exists()


def test_corrupt_model_shows_error(project_with_model):
    Disambiguator.objects.get().file.write_bytes(b"damaged")
    assert "cannot be read, so make a new release" in project_with_model.viewer.post("label", text=ANALGESIA_NOTE).text


def test_next_job_removes_orphaned_model_file(project_with_model):
    model_path = Disambiguator.objects.get().file
    model_path.with_stem("lost").write_bytes(model_path.read_bytes())
    labelling = label_corpus(project_with_model)
    assert set(model_path.parent.iterdir()) == {model_path, labelling.file}

import csv
import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA

from benchmarks.homonyms import compute_published_aucs
from curator.imports.services import import_corpus, import_inventory
from curator.models import Job
from induction.homonyms.config import HomonymExperimentConfig
from induction.homonyms.experiment import run_experiment
from induction.homonyms.principal_components import project_on_principal_components
from induction.homonyms.results import compute_quartiles
from induction.homonyms.roc import compute_auc, compute_mean_roc_curve, compute_pairwise_scores
from sensewright.errors import UserError
from sensewright.formats.writers import inventory_json
from sensewright.records import Inventory
from tests.support.app_instance import MANAGE_COMMAND
from tests.support.projects import run_queued_jobs
from tests.support.shared_data import DATA_DIRECTORY, needs_shared_data
from tests.support.synthetic_topics import TERMS, TOPIC_COUNT, build_labelled_terms, write_casi, write_corpus

MARKUP = "=<a href='x'>go</a></script>"
FORM = {"vectors": ["counts"], "min_contexts": 10, "samples": 20, "seed": 0}


def write_vector_file(path, signal_strength):
    """Write vectors with a topic signal of `signal_strength`, and stop words whose large norms mask it."""
    rng = np.random.default_rng(0)
    vectors = {word: rng.normal(size=12) * 30 for word in ("the", "of", "all")}
    for number, noise in enumerate(rng.normal(size=(30, 12))):
        for topic in range(TOPIC_COUNT):
            vectors[f"t{chr(97 + topic)}{number}"] = np.eye(12)[topic] * signal_strength + noise
    lines = [f"{word} {' '.join(map(str, vector))}" for word, vector in vectors.items()]
    path.write_text("\n".join([f"{len(lines)} 12", *lines, ""]))
    return str(path)


@needs_shared_data
@pytest.mark.parametrize(("filtered", "expected"), [(True, 0.993), (False, 0.989)])
def test_published_vectors_reproduce_median_auc(filtered, expected):
    assert np.median(compute_published_aucs(DATA_DIRECTORY / "homonyms", filtered)) == pytest.approx(
        expected, abs=0.001
    )


def test_projection_quartiles_and_mean_curve_match_references():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(60, 5)) * [1, 5, 2, 1, 3] + 7
    assert np.abs(project_on_principal_components(vectors)) == pytest.approx(np.abs(PCA(2).fit_transform(vectors)))
    assert compute_quartiles(vectors[:, 0].tolist()) == pytest.approx(np.percentile(vectors[:, 0], [25, 50, 75]))
    for senses in (2, 5):
        pairs = compute_pairwise_scores(vectors.round(), rng.integers(senses, size=60))
        x, y = compute_mean_roc_curve(pairs).T
        assert (x[0], y[0], x[-1], y[-1]) == (0, 0, 1, 1)
        assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(np.mean([compute_auc(*pair) for pair in pairs]))


def test_summaries_report_gains_from_vectors_and_filtering(tmp_path):
    files = (write_vector_file(tmp_path / "general.txt", 0), write_vector_file(tmp_path / "domain.txt", 3))
    config = HomonymExperimentConfig(("aa", "mole"), files, samples=20)
    result = run_experiment(build_labelled_terms(), config)
    assert result == run_experiment(build_labelled_terms(), config)

    def compute_median(vectors, filtered):
        trials = [trial for term in result.terms for trial in term.trials]
        return np.median([trial.aucs for trial in trials if (trial.vectors, trial.filtered) == (vectors, filtered)])

    best_summary = result.compute_summaries()[-1]
    assert (best_summary.vectors, best_summary.filtered, best_summary.auc.median) == ("domain.txt", True, 1)
    assert 0 < best_summary.gain_from_vectors == pytest.approx(100 * (1 - compute_median("general.txt", True)))
    assert 0 < best_summary.gain_from_filtering == pytest.approx(100 * (1 - compute_median("domain.txt", False)))


def test_random_labels_score_chance_auc_despite_duplicate_contexts(tmp_path):
    entries = []
    for entry in build_labelled_terms(context_count=80):
        first_sense, second_sense = entry.senses
        halves = (
            replace(first_sense, contexts=first_sense.contexts[:40] * 5),
            replace(second_sense, contexts=first_sense.contexts[40:] * 5),
        )
        entries.append(replace(entry, senses=halves))
    result = run_experiment(
        entries, HomonymExperimentConfig(vectors=(write_vector_file(tmp_path / "v.txt", 3),), samples=20)
    )
    assert result.compute_summaries()[-1].auc.median == pytest.approx(0.5, abs=0.08)


def test_experiment_keeps_most_frequent_senses_with_enough_verified_contexts(tmp_path):
    first, second, third = build_labelled_terms()[:3]
    sizes = zip((*first.senses, *second.senses), (20, 50, 30, 9), strict=True)
    multi_sense_entry = replace(
        first, senses=tuple(replace(sense, contexts=sense.contexts[:size]) for sense, size in sizes)
    )
    assigned_contexts = tuple(replace(context, origin="assigned") for context in third.senses[0].contexts)
    assigned_entry = replace(third, senses=(replace(third.senses[0], contexts=assigned_contexts), third.senses[1]))
    config = HomonymExperimentConfig(vectors=(write_vector_file(tmp_path / "v.txt", 3),), samples=10)
    result = run_experiment([multi_sense_entry, assigned_entry], config)
    assert result.terms[0].senses == [("topic 1", 50), ("topic 2", 30), ("topic 0", 20)]
    assert result.left_out == ["mole"]
    assert len(run_experiment([multi_sense_entry], replace(config, senses=2)).terms[0].senses) == 2
    with pytest.raises(UserError, match="two senses"):
        run_experiment([assigned_entry], config)


def test_homonyms_command_runs_without_corpus_and_reports_missing_model(tmp_path):
    with (tmp_path / "inventory.json").open("wb") as file:
        inventory_json.write_inventory(Inventory(tuple(build_labelled_terms())), file)
    command = [*MANAGE_COMMAND, "evaluate", "homonyms", file.name, "--samples=10"]
    output = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)
    assert len(output["terms"]) == len(TERMS)
    assert [row["auc"]["median"] > 0.95 for row in output["summaries"]] == [True, True]
    failed_process = subprocess.run([*command, "--vectors=en_core_sci_lg"], capture_output=True, text=True)
    assert failed_process.returncode == 1 and "pip install https://" in failed_process.stderr


@pytest.fixture
def project_with_contexts(team, tmp_path):
    first, *others = build_labelled_terms()
    entries = [replace(first, senses=(replace(first.senses[0], name=MARKUP), first.senses[1])), *others]
    import_inventory(team.admin.actor, [write_casi(tmp_path / "casi.txt", entries)])
    import_corpus(team.admin.actor, [write_corpus(tmp_path / "topics.jsonl")])
    run_queued_jobs()
    team.form = {**FORM, "corpus": team.project.corpora.get().pk}
    return team


def test_admin_starts_experiment_and_members_read_results(project_with_contexts):
    assert project_with_contexts.adjudicator.post("homonyms", **project_with_contexts.form).status_code == 403
    assert "Cancel" in project_with_contexts.admin.post("homonyms", **project_with_contexts.form).text
    run_queued_jobs()
    job = Job.objects.latest("pk")
    page = project_with_contexts.viewer.get("homonyms-experiment", job.pk)
    components, curves, boxes = (chart.figure for chart in page.context["charts"])
    assert (len(components["data"]), len(components["layout"]["annotations"])) == (8, 4)
    assert (len(curves["data"]), [len(box["y"]) for box in boxes["data"]]) == (5, [80, 80])
    assert "20 samples" in page.text and MARKUP not in page.text and "<a" not in json.dumps(components)
    assert "yellow fever" in project_with_contexts.viewer.get("homonyms-experiment", job.pk, page=2).text
    assert project_with_contexts.outsider.get("homonyms-experiment", job.pk).status_code == 404

    def download_rows(table_name):
        text = project_with_contexts.viewer.get("homonyms-experiment", job.pk, csv=table_name).content.decode(
            "utf-8-sig"
        )
        return list(csv.DictReader(text.splitlines()))

    assert (len(download_rows("table")), len(download_rows("samples"))) == (2 + 6 * 2, 6 * 2 * 20)
    filtered = [float(row["auc"]) for row in download_rows("samples") if row["stop_words"] == "removed"]
    assert float(download_rows("table")[1]["median_auc"]) == pytest.approx(np.median(filtered), abs=1e-4)


def test_invalid_form_shows_error_and_starts_no_job(project_with_contexts):
    job_count = Job.objects.count()
    for invalid_fields, expected_message in (
        ({"terms": "AA\nZZ"}, "has no term"),
        ({"samples": 3}, "from 10 to 2,000"),
        ({"vectors": []}, "at least one"),
        ({"vectors": ["vectors.txt"]}, "valid choice"),
        ({"corpus": ""}, "trained on a corpus"),
    ):
        assert (
            expected_message
            in project_with_contexts.admin.post("homonyms", **project_with_contexts.form | invalid_fields).text
        )
    assert Job.objects.count() == job_count


def test_page_prompts_for_import_without_labelled_contexts(team):
    assert "Import an inventory" in team.admin.get("homonyms").text

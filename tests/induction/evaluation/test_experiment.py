import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from curator.cli.evaluation_command import print_table
from induction.evaluation import agreement, experiment
from induction.evaluation.config import (
    CONTROLS,
    EVALUATED_METHODS,
    PAPER_METHODS,
    EvaluationConfig,
    count_term_contexts,
)
from induction.evaluation.experiment import evaluate_lineup, evaluate_sweep
from induction.evaluation.known_senses import KnownSenses
from induction.pipeline.runner import prepare_workspace
from induction.settings import RunSettings
from sensewright.errors import UserError
from sensewright.formats.inventory import read_inventory
from sensewright.progress import ignore_progress
from sensewright.terms import Term
from tests.support.paths import REPOSITORY_ROOT
from tests.support.shared_data import DATA_DIRECTORY, needs_shared_data
from tests.support.synthetic_topics import build_labelled_terms, write_casi, write_corpus

MANAGE = REPOSITORY_ROOT / "manage.py"


def get_scores_by_method(evaluation):
    return {score.method: score for score in evaluation.scores}


@pytest.mark.parametrize(("seed", "located"), [(0, 600), (1, 0)])
def test_lineup_recovers_synthetic_senses_for_corpus_and_external_contexts(topic_index, seed, located):
    evaluation = evaluate_lineup(topic_index, build_labelled_terms(seed), EvaluationConfig(ks=(2,), multi_word=True))
    data, scores = evaluation.data, get_scores_by_method(evaluation)
    assert (data.terms, data.senses, data.labelled_contexts, data.located_contexts) == (6, 12, 600, located)
    best_score = scores["context-clustering"]
    assert (best_score.area, best_score.anchored_area, best_score.ari, best_score.b_cubed, best_score.senses_found) == (
        0.5,
        1,
        1,
        1,
        1,
    )
    assert scores["auto"].ari > 0.8
    assert scores["target-vector"].ari == 0
    # The target-vector control scores as well as any method here, which the result must report.
    assert "target-vector" in best_score.not_above and scores["target-vector"].not_above == ()


def test_lineup_selects_terms_as_in_paper_and_reports_absent_terms(topic_index):
    entries = build_labelled_terms()
    entries[0] = replace(entries[0], term=Term.from_name("ZZ"))
    entries[1] = build_labelled_terms(context_count=49)[1]
    evaluation = evaluate_lineup(topic_index, entries, EvaluationConfig())
    assert (evaluation.data.terms, evaluation.data.left_out) == (3, ("ZZ",))
    assert all(len(score.recall) == 10 for score in evaluation.scores)
    assert evaluation == evaluate_lineup(topic_index, entries, EvaluationConfig())


def build_curves(precisions):
    """Return 20 identical draws for each term, whose area is half of its value in `precisions`."""
    return np.array([[[[precision, precision], [0.5, 1]]] * 20 for precision in precisions])


@pytest.mark.parametrize(
    ("gains", "expected"),
    [
        ([0.1, 0.2], False),
        ([0.1, 0.2, 0.3, 0.4], False),
        ([0.1, 0.15, 0.2, 0.3, 0.4], True),  # p = 1/32
        ([-0.1, 0.15, 0.2, 0.3, 0.4], False),  # p = 2/32
        ([0.4] + [0] * 30, False),
        ([0] * 30, False),
    ],
)
def test_method_beats_control_only_with_significant_gain_across_terms(gains, expected):
    control_curves = build_curves([0.5] * len(gains))
    assert experiment.is_above_control(build_curves(0.5 + np.array(gains)), control_curves) is expected


def test_method_does_not_beat_control_if_it_loses_a_tenth_of_draws():
    curves = build_curves([0.9] * 10)
    curves[:, :2, 0] = 0.4
    assert not experiment.is_above_control(curves, build_curves([0.5] * 10))


def test_lineup_with_two_terms_reports_too_little_data(topic_index, capsys):
    evaluation = evaluate_lineup(topic_index, build_labelled_terms()[2:4], EvaluationConfig(ks=(2,), multi_word=True))
    assert {score.not_above for score in evaluation.scores if score.method not in CONTROLS} == {tuple(CONTROLS)}
    print_table(evaluation)
    output = capsys.readouterr().out
    assert "Too few terms" in output and "beat" not in output


@needs_shared_data
def test_default_config_selects_184_msh_wsd_terms():
    assert (
        len(
            EvaluationConfig().select_terms(
                count_term_contexts(read_inventory([DATA_DIRECTORY / "msh-wsd.tar.xz"]).terms)
            )
        )
        == 184
    )


def test_draw_lineups_shuffles_twenty_senses_without_same_concept_distractors(topic_index):
    entries = [
        replace(entry, senses=tuple(replace(sense, concept=f"{sense.name} {copy}") for sense in entry.senses))
        for copy in (0, 0, 1, 2)
        for entry in build_labelled_terms(context_count=5)
    ]
    known_senses = KnownSenses(
        prepare_workspace(topic_index, RunSettings("context-clustering")), entries, ignore_progress
    )
    lineups = known_senses.draw_lineups(0, 30, np.random.default_rng(0))
    assert all(len(set(sense_indices)) == 20 and {0, 1} <= set(sense_indices) for sense_indices in lineups)
    assert not np.isin(lineups, [12, 13]).any()
    assert len(set((lineups == 0).argmax(axis=1))) > 5


def test_sweep_reruns_method_only_for_parameters_it_uses(topic_index, monkeypatch):
    monkeypatch.setattr(experiment, "SWEEP_GRID", {"k": (2,), "neighbours": (10, 500), "window": (1,)})
    runs = []

    def record_run(stage, done, total):
        if stage.startswith("Running") and not done:
            runs.append(stage.split()[1])

    scores = evaluate_sweep(topic_index, build_labelled_terms(), EvaluationConfig(ks=(2,)), record_run).scores
    assert [runs.count(method) for method in PAPER_METHODS] == [2, 2, 2, 3]
    ari = {(score.parameter, score.value): score.ari for score in scores if score.method == "word-clustering-2"}
    assert len(scores) == 4 * len(EVALUATED_METHODS) and ari["k", 2] == ari["neighbours", 500] != ari["neighbours", 10]


def test_b_cubed_matches_definition():
    senses, cards = np.random.default_rng(0).integers(-1, 4, size=(2, 50))
    same_sense, same_card = senses[:, None] == senses, cards[:, None] == cards
    precision, recall = (((same_sense & same_card).sum(1) / same.sum(1)).mean() for same in (same_card, same_sense))
    assert agreement.compute_b_cubed(senses, cards) == pytest.approx(2 * precision * recall / (precision + recall))


def test_sense_recall_uses_majority_of_top_contexts():
    senses = np.array([1, 1, 1, 1, 0, 0, 0, 2, 2, 2, 3, 3])
    cards = np.array([0, 0, 0, 0, 0, 0, 0, 1, -1, -1, 2, 2])
    assert agreement.compute_sense_recall(senses, cards, np.arange(12.0)) == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("contexts", "expected_message"), [(0, "needs an inventory with labelled contexts"), (10, "at least 100 labelled")]
)
def test_lineup_rejects_inventory_with_too_few_contexts(topic_index, contexts, expected_message):
    with pytest.raises(UserError, match=expected_message):
        evaluate_lineup(topic_index, build_labelled_terms(context_count=contexts), EvaluationConfig())


def test_lineup_command_prints_all_areas_and_leaves_no_files(tmp_path):
    write_casi(tmp_path / "casi.txt", build_labelled_terms())
    write_corpus(tmp_path / "corpus.jsonl")
    command = [sys.executable, MANAGE, "evaluate", "lineup", "casi.txt", "--corpus", "corpus.jsonl", "--json"]
    areas = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)["area"]
    assert set(areas) == {"auto", *PAPER_METHODS, *CONTROLS}
    assert all(0 <= area <= 0.51 for area in areas.values())
    assert len(list(tmp_path.iterdir())) == 2

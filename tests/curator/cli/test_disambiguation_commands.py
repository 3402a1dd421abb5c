import csv
import json
import random
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from induction.disambiguation import training
from induction.disambiguation.cross_validation import FOLD_COUNT, cross_validate
from induction.disambiguation.model import Model
from induction.disambiguation.training import prepare_training_sets
from sensewright.progress import ignore_progress
from sensewright.records import SenseEntry
from tests.support.app_instance import MANAGE_COMMAND
from tests.support.synthetic_inventory import NERVE, VALVE, build_ms_inventory, build_sense


def build_training_set(inventory):
    vocabulary, (training_set,) = prepare_training_sets(inventory, (), ignore_progress)
    return vocabulary, training_set


def build_shuffled_inventory(count=200):
    contexts = [*build_sense("", "nerve", count).contexts, *build_sense("", "valve", count).contexts]
    random.Random(0).shuffle(contexts)
    return build_ms_inventory(
        SenseEntry("a", contexts=tuple(contexts[:count])), SenseEntry("b", contexts=tuple(contexts[count:]))
    )


def test_shuffled_labels_score_chance():
    assert cross_validate(build_training_set(build_ms_inventory())[1]).accuracy == 1
    assert cross_validate(build_training_set(build_shuffled_inventory())[1]).accuracy == pytest.approx(0.5, abs=0.08)


def test_fold_predictions_are_independent_of_its_labels():
    _, training_set = build_training_set(build_shuffled_inventory(40))
    before, fold = cross_validate(training_set), training_set.group_ids % FOLD_COUNT == 3
    training_set.labels[fold] = 1 - training_set.labels[fold]
    after = cross_validate(training_set)
    assert (before.probabilities[fold] == after.probabilities[fold]).all()
    assert (before.probabilities[~fold] != after.probabilities[~fold]).any()


def test_row_order_and_document_ids_are_not_features():
    original = build_shuffled_inventory(40)
    reordered_senses = [
        replace(
            sense_entry,
            contexts=tuple(
                replace(context, document=f"{sense_entry.name}{index}", row=index)
                for index, context in enumerate(sense_entry.contexts[::-1])
            ),
        )
        for sense_entry in original.terms[0].senses
    ]
    first, second = (
        cross_validate(build_training_set(item)[1]) for item in (original, build_ms_inventory(*reordered_senses))
    )
    assert (first.probabilities == second.probabilities).all()


def test_cross_validation_matches_model_predictions():
    vocabulary, training_set = build_training_set(build_shuffled_inventory(40))
    score, fold = cross_validate(training_set), training_set.group_ids % FOLD_COUNT == 0
    model = Model("", vocabulary, [training_set.fit_model(~fold)])
    predictions = model.predict([context.text for context in np.array(training_set.contexts)[fold]])
    assert predictions.best_sense_indices.tolist() == score.predicted_labels[fold].tolist()
    assert predictions.probabilities == pytest.approx(score.probabilities[fold], abs=1e-5)


def test_cross_validation_excludes_assigned_contexts():
    senses = build_sense(NERVE, "nerve", 12, "checked"), build_sense(VALVE, "valve", 40, "assigned")
    assert {item.origin for item in cross_validate(build_training_set(build_ms_inventory(*senses))[1]).contexts} == {
        "checked"
    }
    assert cross_validate(build_training_set(build_ms_inventory(senses[1]))[1]) is None


def test_context_subsampling_keeps_rare_sense(monkeypatch):
    monkeypatch.setattr(training, "MAX_TERM_CONTEXTS", 30)
    _, training_set = build_training_set(
        build_ms_inventory(build_sense(NERVE, "nerve", 150), build_sense(VALVE, "valve", 6))
    )
    assert cross_validate(training_set).accuracy == 1


def test_evaluate_wsd_scores_casi_file_and_writes_predictions(tmp_path):
    rows = [(item.name, context) for item in build_ms_inventory().terms[0].senses for context in item.contexts]
    random.Random(0).shuffle(rows)
    lines = [f"MS|{name}|MS|{context.start}|{context.end - 1}||{context.text}\n" for name, context in rows]
    (casi := tmp_path / "casi.txt").write_text("".join(lines))
    command = [*MANAGE_COMMAND, "evaluate", "wsd", casi, "--json", "--predictions", tmp_path / "p.tsv"]
    assert json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["accuracy"] == 1
    assert list(csv.reader((tmp_path / "p.tsv").read_text().splitlines(), delimiter="\t")) == [
        ["term", "row", "predicted"],
        *(["MS", str(row), name] for row, (name, _) in enumerate(rows)),
    ]

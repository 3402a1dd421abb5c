"""Disambiguation benchmarks: python -m benchmarks.disambiguation MEASURE INVENTORY [CORPUS]

accuracy  10-fold accuracy on both halves of the terms, against shuffled labels and Toddenroth's classifier
unknown   removes each sense in turn, and reports how often its contexts are labelled as unknown
speed     labels CORPUS with `sensewright label`, and with spaCy's tokenizer and scikit-learn pipelines
"""

import argparse
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from induction.disambiguation import save_model, train
from induction.disambiguation.cross_validation import FOLD_COUNT, cross_validate, predict_out_of_fold
from induction.disambiguation.labels import MIN_SENSE_CONTEXTS, UNKNOWN_SENSE_REASONS
from induction.disambiguation.training import prepare_training_sets
from induction.homonyms.classifier import MeanDifferenceClassifier
from induction.homonyms.document_vectors import compute_document_vectors, load_vectors
from induction.index import build_index
from sensewright.formats.corpus import read_corpus
from sensewright.formats.inventory import read_inventory
from sensewright.progress import ignore_progress
from sensewright.records import Document

MANAGE_SCRIPT = Path(__file__).resolve().parents[1] / "manage.py"


def report_accuracy(inventory):
    texts = sorted({context.text for entry in inventory.terms for sense in entry.senses for context in sense.contexts})
    with TemporaryDirectory() as directory:
        index = build_index((Document(str(number), text) for number, text in enumerate(texts)), Path(directory))
        vectors = load_vectors("counts", index, seed=0, progress=ignore_progress)
        accuracies, probabilities, is_correct = defaultdict(list), [], []
        for training_set in prepare_training_sets(inventory, (), ignore_progress)[1]:
            score = cross_validate(training_set)
            probabilities.append(score.probabilities)
            is_correct.append(score.true_labels == score.predicted_labels)
            accuracies["default"].append(score.accuracy)
            accuracies["Toddenroth"].append(_score_mean_difference(training_set, vectors))
            accuracies["commonest sense"].append(np.bincount(training_set.labels).max() / len(training_set.labels))
            np.random.default_rng(0).shuffle(training_set.labels)
            accuracies["default, shuffled labels"].append(cross_validate(training_set).accuracy)
    print(f"{'':26}    all   even    odd")
    for name, values in accuracies.items():
        print(f"{name:26} {np.mean(values):.4f} {np.mean(values[::2]):.4f} {np.mean(values[1::2]):.4f}")
    probabilities, is_correct = np.concatenate(probabilities), np.concatenate(is_correct)
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 0.99), (0.99, 1)):
        in_bin = (probabilities > low) & (probabilities <= high)
        print(f"p in ({low}, {high}]: share {in_bin.mean():.3f}, accuracy {is_correct[in_bin].mean():.3f}")


def _score_mean_difference(training_set, vectors):
    features = compute_document_vectors([context.text for context in training_set.contexts], vectors, filtered=True)
    folds, correct_count = training_set.group_ids % FOLD_COUNT, 0
    for test_mask in (folds == fold for fold in np.unique(folds)):
        classifier = MeanDifferenceClassifier.fit(features[~test_mask], training_set.labels[~test_mask])
        correct_count += (classifier.predict(features[test_mask]) == training_set.labels[test_mask]).sum()
    return correct_count / len(folds)


def report_unknown_detection(inventory):
    """Remove each sense, including its name. Its unlabelled text still contributes to the vectors."""
    rates = defaultdict(list)
    for training_set in prepare_training_sets(inventory, (), ignore_progress)[1]:
        full_entry, sizes, term_rates = training_set.entry, np.bincount(training_set.labels), []
        labels = training_set.labels
        for removed_sense in np.flatnonzero(sizes):
            if np.delete(sizes, removed_sense).max(initial=0) > MIN_SENSE_CONTEXTS:
                training_set.entry = replace(
                    full_entry, senses=full_entry.senses[:removed_sense] + full_entry.senses[removed_sense + 1 :]
                )
                training_set.labels = labels - (labels > removed_sense)
                flagged = np.isin(predict_out_of_fold(training_set, labels != removed_sense)[2], UNKNOWN_SENSE_REASONS)
                term_rates.append((flagged[labels == removed_sense].mean(), flagged[labels != removed_sense].mean()))
        if term_rates:
            kind = "mostly defined in the text" if 2 * len(training_set.long_forms) > len(labels) else "the others"
            for name in ("all terms", kind):
                rates[name].append(np.mean(term_rates, axis=0))
    for name, values in rates.items():
        detection_rate, false_alarm_rate = np.mean(values, axis=0)
        print(f"{name} ({len(values)}): detected {detection_rate:.3f}, false alarms {false_alarm_rate:.3f}")


def report_speed(inventory, corpus):
    """Time the whole `label` command, including start-up and output, and the already loaded baseline."""
    baseline = _build_baseline(inventory)
    with TemporaryDirectory() as directory:
        model, labels_path = Path(directory) / "model.sensewright", Path(directory) / "labels.tsv"
        save_model(train(inventory), model)
        command = [sys.executable, MANAGE_SCRIPT, "label", corpus, "--model", model, "--out", labels_path]
        seconds, cpu_seconds, _ = _time_call(lambda: subprocess.run(command, check=True))
        label_count = labels_path.read_bytes().count(b"\n") - 1
        print(f"ours: {seconds:.1f} s, {cpu_seconds:.1f} CPU s, {label_count:,} labels")
    baseline_seconds, baseline_cpu, label_count = _time_call(
        lambda: baseline(document.text for document in read_corpus([corpus]))
    )
    print(f"baseline: {baseline_seconds:.1f} s, {baseline_cpu:.1f} CPU s, {label_count:,} labels")
    print(f"{baseline_seconds / seconds:.1f}x as fast, {baseline_cpu / cpu_seconds:.1f}x less CPU")


def _build_baseline(inventory):
    """Return a labelling function that predicts once per term and document, in one batch per term."""
    import spacy
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC
    from spacy.matcher import PhraseMatcher

    nlp, pipelines = spacy.blank("en"), {}
    matchers = {True: PhraseMatcher(nlp.vocab), False: PhraseMatcher(nlp.vocab, attr="LOWER")}
    for entry in inventory.terms:
        pairs = [(context.text, number) for number, sense in enumerate(entry.senses) for context in sense.contexts]
        pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())
        pipelines[nlp.vocab.strings.add(entry.term.name)] = pipeline.fit(*zip(*pairs, strict=True))
        matchers[entry.term.match_case].add(entry.term.name, list(nlp.pipe(entry.term.spellings)))

    def label_texts(texts):
        texts_by_term, label_count = defaultdict(list), 0
        for doc in nlp.pipe(texts):
            terms = [term for matcher in matchers.values() for term, _, _ in matcher(doc)]
            label_count += len(terms)
            text = doc.text if terms else ""
            for term in set(terms):
                texts_by_term[term].append(text)
        for term, term_texts in texts_by_term.items():
            pipelines[term].predict(term_texts)
        return label_count

    return label_texts


def _time_call(function):
    start_time, start_cpu = time.perf_counter(), sum(psutil.Process().cpu_times()[:4])
    result = function()
    return time.perf_counter() - start_time, sum(psutil.Process().cpu_times()[:4]) - start_cpu, result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["accuracy", "unknown", "speed"])
    parser.add_argument("inventory", type=Path)
    parser.add_argument("corpus", type=Path, nargs="?")
    args = parser.parse_args()
    if args.measure == "speed":
        report_speed(read_inventory([args.inventory]), args.corpus or args.inventory)
    else:
        {"accuracy": report_accuracy, "unknown": report_unknown_detection}[args.measure](
            read_inventory([args.inventory])
        )

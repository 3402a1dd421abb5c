"""Training a release's model, and labelling a corpus with it."""

import shutil
from pathlib import Path
from typing import Any

from curator.jobs.context import JobContext
from curator.labelling.disambiguators import load_disambiguator
from curator.labelling.training_data import load_training_data
from induction.disambiguation import Model, save_model
from induction.disambiguation.cross_validation import TermScore, compute_macro_accuracy, cross_validate
from induction.disambiguation.labelling_file import label_index
from induction.disambiguation.term_model import TermModel
from induction.disambiguation.training import TermTrainingSet, prepare_training_sets
from induction.index import Index
from inventory.actions.disambiguators import record_disambiguator, record_labelling
from inventory.queries.corpora import list_project_corpora
from inventory.queries.disambiguators import list_project_disambiguators
from inventory.queries.releases import get_release_by_number
from sensewright.formatting import format_count


def train_model(context: JobContext) -> None:
    release = get_release_by_number(context.actor, str(context.params["release"]))
    context.report_progress("Reading contexts", 0, 0)
    inventory, documents_by_corpus = load_training_data(context.actor, release)
    vocabulary, training_sets = prepare_training_sets(
        inventory, list(documents_by_corpus.values()), context.report_progress
    )
    term_models, scores, summaries = [], [], []
    for training_set in training_sets:
        term_models.append(training_set.fit_model())
        score = cross_validate(training_set)
        scores += [score] if score and score.has_multiple_senses else []
        summaries.append(_summarize_term(training_set, term_models[-1], score))
    summaries.sort(key=lambda row: (row["accuracy"] is None, row["accuracy"], not row["learned"], row["term"]))
    model = Model(inventory.name, vocabulary, term_models)
    save_model(model, temporary_path := _prepare_temporary_path(context))
    accuracy = compute_macro_accuracy(scores) if scores else None
    with context.complete_job() as result:
        disambiguator = record_disambiguator(
            context.actor, release, context.job.key, list(documents_by_corpus), accuracy, summaries
        )
        _move_file(temporary_path, disambiguator.file)
        term_count = format_count(sum(summary["learned"] for summary in summaries), "term")
        result["summary"] = f"Trained the model of release {release.number}, on contexts of {term_count}."
        result["notes"] = model.notes


def label_corpus(context: JobContext) -> None:
    disambiguator = list_project_disambiguators(context.actor).get(pk=context.params["model"])
    corpus = list_project_corpora(context.actor).get(pk=context.params["corpus"])
    model, temporary_path = load_disambiguator(disambiguator), _prepare_temporary_path(context)
    summaries = label_index(model, Index(corpus.directory), temporary_path, context.report_progress)
    with context.complete_job() as result:
        labelling = record_labelling(context.actor, disambiguator, corpus, context.job.key, summaries)
        _move_file(temporary_path, labelling.file)
        result["summary"] = (
            f"Labelled {format_count(labelling.occurrences, 'occurrence')} in “{corpus.name}”. "
            f"None of the known senses: {labelling.unknown:,}."
        )


def _summarize_term(training_set: TermTrainingSet, term_model: TermModel, score: TermScore | None) -> dict[str, Any]:
    senses = [
        {"name": sense.label or sense.id, "contexts": count, "too_few": sense in term_model.unlearned_senses}
        for sense, count in zip(term_model.senses, term_model.context_counts, strict=True)
    ]
    return {
        "term": term_model.term.name,
        "senses": sorted(senses, key=lambda sense: -sense["contexts"]),
        "learned": bool(term_model.classifier),
        "vouched": int((~training_set.is_assigned).sum()),
        "assigned": int(training_set.is_assigned.sum()),
        "accuracy": score.accuracy if score and score.has_multiple_senses else None,
    }


def _prepare_temporary_path(context: JobContext) -> Path:
    """Return a path in the job's directory, which is deleted if the job is cancelled."""
    context.job.directory.mkdir(parents=True, exist_ok=True)
    return context.job.directory / f"draft-{context.job.attempt}"


def _move_file(temporary_path: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(temporary_path, destination)

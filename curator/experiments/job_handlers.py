"""Running an experiment on a project's corpus and labelled contexts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from curator.contexts.corpus_index import open_corpus_index
from curator.contexts.sense_contexts import load_contexts_by_sense, load_imported_contexts
from curator.experiments.services import EVALUATIONS, HOMONYM_EXPERIMENTS, ExperimentType
from curator.imports.vector_files import locate_vectors
from curator.jobs.context import JobContext
from induction.evaluation.experiment import evaluate_lineup, evaluate_sweep
from induction.homonyms.experiment import run_experiment
from inventory.queries.snapshot import build_inventory_snapshot


def run_lineup(context: JobContext) -> None:
    _run_job(context, EVALUATIONS, load_imported_contexts, evaluate_lineup)


def run_sweep(context: JobContext) -> None:
    _run_job(context, EVALUATIONS, load_imported_contexts, evaluate_sweep)


def run_homonym_experiment(context: JobContext) -> None:
    _run_job(
        context,
        HOMONYM_EXPERIMENTS,
        lambda actor: load_contexts_by_sense(actor, 0),  # imported and checked contexts only
        lambda index, entries, config, progress: run_experiment(entries, config, index, progress),
    )


def _run_job(
    context: JobContext,
    experiment_type: ExperimentType[Any, Any],
    load_contexts: Callable[..., Any],
    evaluate: Callable[..., Any],
) -> None:
    index = open_corpus_index(context) if context.params["corpus"] else None
    context.report_progress("Reading the inventory", 0, 0)
    inventory = build_inventory_snapshot(context.actor, load_contexts(context.actor))
    config, locate = experiment_type.load_config(context.job), partial(locate_vectors, context.actor)
    vectors = locate(config.vectors) if isinstance(config.vectors, str) else tuple(map(locate, config.vectors))
    result = evaluate(index, inventory.terms, replace(config, vectors=vectors), context.report_progress)
    with context.complete_job() as job_result:
        job_result[experiment_type.result_key] = msgspec.to_builtins(result)

"""Job steps of a run: prepare the shared data, induce senses in parallel batches, and summarise."""

from dataclasses import replace

from django.db.models import QuerySet

from curator.contexts.sense_contexts import load_contexts_by_sense
from curator.imports.vector_files import locate_vectors
from curator.jobs.context import JobContext
from curator.jobs.registry import Step
from curator.runs.candidates import MAX_CONTEXTS_PER_KNOWN_SENSE, build_candidates
from curator.runs.unknown_occurrences import load_unknown_occurrence_keys
from induction.index import Index
from induction.pipeline.result_store import save_assignments
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.settings import RunSettings
from induction.workspace import Workspace
from inventory.actions.runs import record_term_result
from inventory.models import Run, TermRun
from inventory.queries.runs import compute_run_totals, list_project_runs, list_project_term_runs
from inventory.queries.senses import build_sense_entry, list_active_senses

# Enough batches to balance the workers, and few enough that opening the index for each is cheap.
TARGET_BATCH_COUNT = 16
MAX_TERMS_PER_BATCH = 25


def plan_run(context: JobContext) -> None:
    _prepare_workspace(context)
    pending_ids = list(_get_pending_term_runs(context).values_list("pk", flat=True))
    batch_size = min(len(pending_ids) // TARGET_BATCH_COUNT + 1, MAX_TERMS_PER_BATCH)
    batches = [{"terms": pending_ids[start : start + batch_size]} for start in range(0, len(pending_ids), batch_size)]
    context.start_child_jobs(
        Step.INDUCE_BATCH, batches, next_step=Step.FINALIZE_RUN, stage="Finding senses", total=len(pending_ids)
    )


def induce_batch(context: JobContext) -> None:
    workspace, labelling = _prepare_workspace(context), _get_run(context).labelling
    for term_run in _get_pending_term_runs(context).filter(pk__in=context.params["terms"]):
        known_senses = list(list_active_senses(context.actor).filter(term=term_run.term))
        contexts = load_contexts_by_sense(context.actor, MAX_CONTEXTS_PER_KNOWN_SENSE, term_run.term)
        entries = [build_sense_entry(sense, contexts.get(sense.pk, ())) for sense in known_senses]
        occurrence_keys = load_unknown_occurrence_keys(labelling, term_run) if labelling else None
        result = induce_term(workspace, term_run.rule, entries, context.report_progress, occurrence_keys)
        with context.open_transaction(completed_units=1):
            save_assignments(term_run.assignments_file, result.assignments)
            record_term_result(
                term_run, result.status, len(result.assignments.p), build_candidates(term_run, result, known_senses)
            )


def finalize_run(context: JobContext) -> None:
    run = _get_run(context)
    totals = compute_run_totals(context.actor, [run])[run.pk]
    with context.complete_job() as result:
        summary = f"{totals['all_cards']:,} cards for {totals['found']:,} of {totals['terms']:,} terms."
        skipped_counts = {
            "Too rare (copies of a passage count once)": totals["too_rare"],
            "Not in the corpus": totals["absent"],
        }
        result["summary"] = summary + "".join(
            f" {reason}: {count:,}." for reason, count in skipped_counts.items() if count
        )


def _get_run(context: JobContext) -> Run:
    return list_project_runs(context.actor).get(jobs=context.job)


def _get_pending_term_runs(context: JobContext) -> QuerySet[TermRun]:
    return list_project_term_runs(context.actor).filter(run=context.job.run_id, status=TermRun.Status.PENDING)


def _prepare_workspace(context: JobContext) -> Workspace:
    run = _get_run(context)
    settings = RunSettings(**run.settings)
    settings = replace(settings, vectors=locate_vectors(context.actor, settings.vectors))
    return prepare_workspace(Index(run.corpus.directory), settings, context.report_progress)

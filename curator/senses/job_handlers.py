import numpy as np

from curator.contexts.concordance import Concordance, find_index_occurrences, is_document_deleted
from curator.jobs.context import JobContext
from curator.senses.occurrence_maps import save_map
from induction.pipeline.runner import prepare_workspace
from induction.settings import RunSettings
from inventory.queries.runs import list_project_term_runs
from sensewright.errors import UserError


def draw_map(context: JobContext) -> None:
    from induction.methods.auto.occurrence_map import compute_occurrence_map  # scikit-learn is slow to import

    concordance = Concordance(list_project_term_runs(context.actor).get(pk=context.params["term_run"]))
    assignments = concordance.assignments
    live_occurrences = np.flatnonzero(~is_document_deleted(concordance.index, assignments.document))
    if not len(live_occurrences):
        raise UserError("This term has no occurrences left in the corpus.")
    workspace = prepare_workspace(concordance.index, RunSettings(), context.report_progress)
    context.report_progress("Laying out contexts", 0, 0)
    sample_indexes, coordinates = compute_occurrence_map(
        workspace, find_index_occurrences(concordance, live_occurrences), assignments.candidate[live_occurrences]
    )
    with context.complete_job():
        save_map(concordance.term_run, live_occurrences[sample_indexes], coordinates)

from dataclasses import asdict

from curator.jobs.context import JobContext
from induction.index import Index
from induction.pipeline.runner import prepare_workspace
from induction.settings import RunSettings
from induction.survey import survey
from inventory.queries.corpora import list_project_corpora
from inventory.queries.senses import group_contexts_by_sense, list_project_contexts
from inventory.queries.snapshot import build_inventory_snapshot


def rank_terms(context: JobContext) -> None:
    corpus = list_project_corpora(context.actor).get(pk=context.params["corpus"])
    workspace = prepare_workspace(Index(corpus.directory), RunSettings(), context.report_progress)
    entries = build_inventory_snapshot(
        context.actor, group_contexts_by_sense(list_project_contexts(context.actor))
    ).terms
    ranked_terms = [term for term in survey(workspace, entries, context.report_progress) if term.occurrences]
    with context.complete_job() as result:
        result["terms"] = [asdict(term) for term in ranked_terms]
        result["summary"] = f"Ranked {len(ranked_terms):,} terms by their frequency and by signs of a missing sense."

"""The demo job imports its inventory and corpus in one step, then continues as a run."""

from dataclasses import asdict
from pathlib import Path

from curator.jobs.context import JobContext
from curator.jobs.registry import Step
from curator.models import Job
from induction.index import build_index
from induction.settings import RunSettings
from inventory.actions.corpora import record_corpus
from inventory.actions.imports import InventoryImport
from inventory.actions.runs import create_run
from inventory.actions.staging import open_staging_tables
from inventory.models import Corpus
from sensewright.formats.corpus import read_corpus
from sensewright.formats.inventory import read_inventory

DEMO_DIRECTORY = Path(__file__).resolve().parent.parent / "demo"


def build_demo(context: JobContext) -> None:
    inventory = read_inventory([DEMO_DIRECTORY / "inventory.csv"])
    index = build_index(
        read_corpus([DEMO_DIRECTORY / "corpus.jsonl"]), Corpus(key=context.job.key).directory, context.report_progress
    )
    with open_staging_tables(), context.open_transaction():
        inventory_import = InventoryImport(context.actor, inventory)
        inventory_import.stage_rows()
        inventory_import.apply_rows()
        corpus_name = "model-written texts"
        corpus = record_corpus(context.actor, corpus_name, context.job.key, index.document_count, index.token_count)
        run = create_run(context.actor, corpus, [entry.term for entry in inventory.terms], asdict(RunSettings()))
        Job.objects.filter(pk=context.job.pk).update(run=run, title=run.label)
        context.continue_with_step(Step.PLAN_RUN, stage="Starting the run")

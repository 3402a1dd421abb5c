"""Labelling a project's corpus, and inducing senses from the occurrences labelled as unknown."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
from django.db import transaction

from curator.contexts.concordance import is_document_deleted
from curator.jobs import queue
from curator.jobs.registry import Step
from curator.labelling.disambiguators import load_disambiguator
from curator.models import Job
from curator.runs.services import continue_run
from induction.disambiguation.labelling_file import StoredLabels
from induction.index import Index, Snippet, resolve_documents
from induction.pipeline.runner import MIN_OCCURRENCES
from induction.settings import RunSettings
from induction.storage.array_file import read_arrays
from inventory.actions.activity import record_activity
from inventory.actions.runs import create_run
from inventory.actor import Actor
from inventory.models import Corpus, Labelling, Role
from inventory.queries.disambiguators import get_latest_disambiguator
from inventory.queries.terms import list_project_terms
from sensewright.errors import UserError

MAX_EXAMPLES = 20


def start_labelling(actor: Actor, corpus: Corpus) -> Job:
    actor.require_role(Role.ADMIN)
    params = {"model": get_latest_disambiguator(actor).pk, "corpus": corpus.pk}
    return queue.get_or_start_job(actor, Step.LABEL_CORPUS, f"Labelling {corpus.name}", params)


@transaction.atomic
def start_run_on_unknown(actor: Actor, labelling: Labelling) -> Job:
    term_names = {row["term"] for row in labelling.terms if row["unknown"] >= MIN_OCCURRENCES}
    # Use the project's current spellings, since a run overwrites them.
    rules = [term.rule for term in list_project_terms(actor) if term.name in term_names]
    if not rules:
        raise UserError(f"No term has the {MIN_OCCURRENCES} occurrences of an unknown sense that it takes to find one.")
    return continue_run(actor, create_run(actor, labelling.corpus, rules, asdict(RunSettings()), labelling))


def sample_examples(labelling: Labelling, term: int, sense: int | None) -> list[Snippet]:
    """Sample the occurrences of `term` labelled with `sense`, or as unknown if `sense` is None."""
    spans = StoredLabels.from_file(labelling.file).get_spans(term, sense)
    index = Index(labelling.corpus.directory)
    spans = resolve_documents(index, *spans), spans[1], spans[2]
    available_rows = np.flatnonzero(~is_document_deleted(index, spans[0]))
    sampled_rows = np.sort(np.random.default_rng(0).permutation(available_rows)[:MAX_EXAMPLES])
    documents, starts, ends = (column[sampled_rows] for column in spans)
    return index.read_snippets(documents, starts, ends)


def export_labelling(actor: Actor, labelling: Labelling, guard_formulas: bool = False) -> Iterator[bytes]:
    """Record the export, and return the TSV in chunks. It contains document ids but no text."""
    actor.require_role(Role.ADMIN)
    model = load_disambiguator(labelling.disambiguator)
    record_activity(actor, "exported", f"the labels of “{labelling.corpus.name}”")
    arrays, index = read_arrays(labelling.file, long_lived=True), Index(labelling.corpus.directory)
    arrays["document"] = resolve_documents(index, arrays["document"], arrays["start"], arrays["end"])
    if (is_removed := is_document_deleted(index, arrays["document"])).any():  # replaced or deleted by a PubMed update
        arrays = {name: column[~is_removed] for name, column in arrays.items()}
    return StoredLabels(arrays).iter_tsv_chunks(model, index, guard_formulas)

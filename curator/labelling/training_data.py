"""Loading a model's training data: a release's contexts with their documents, and a sample of the corpora."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from curator.contexts.released_contexts import iter_context_rows
from curator.contexts.sense_contexts import extract_context, find_uncertain_references
from curator.releases.corpus_snapshots import ReleasedCorpus
from curator.releases.services import load_release_inventory
from induction.disambiguation.background_sample import MAX_SAMPLE_DOCUMENTS
from induction.disambiguation.training import SENSE_CONTEXT_TARGET
from inventory.actor import Actor
from inventory.models import Corpus, Release
from inventory.occurrence_references import OccurrenceReference
from inventory.queries.corpora import list_project_corpora
from inventory.release_format import load_release_references
from sensewright.records import Document, Inventory, LabelledContext

_CONTEXT_SIDE_LENGTH = 10_000


def load_training_data(actor: Actor, release: Release) -> tuple[Inventory, dict[Corpus, list[Document]]]:
    """Return the inventory and documents of `release`. Contexts span whole documents, as in inference."""
    stored = load_release_references(release)
    uncertain = find_uncertain_references(actor) if stored.doubtful is None else set(stored.doubtful)
    selected: set[OccurrenceReference] = set()
    for sense in stored.senses.values():
        selected.update(_select_references(sense.occurrence_references, uncertain))
    required_documents = defaultdict(set)
    for reference in selected:
        required_documents[reference.corpus].add(reference.document)
    # An imported context may come from a corpus document, which supplies its patient id.
    context_keys = {key for sense in stored.senses.values() for key in sense.imported}
    quoted_ids = {row[-1] for row in iter_context_rows(actor, "document") if row[:-1] in context_keys} - {""}
    snapshots = {corpus: ReleasedCorpus(corpus, stored) for corpus in list_project_corpora(actor)}
    corpus_count = sum(snapshot.document_count > 0 for snapshot in snapshots.values())
    sample_size = MAX_SAMPLE_DOCUMENTS // max(corpus_count, 1)
    documents = {
        corpus.pk: _load_documents(snapshot, required_documents[corpus.pk], quoted_ids, sample_size)
        for corpus, snapshot in snapshots.items()
    }

    def read_contexts(
        _: Actor, references: Iterable[OccurrenceReference]
    ) -> dict[OccurrenceReference, LabelledContext]:
        return {
            reference: extract_context(reference, document, _CONTEXT_SIDE_LENGTH)
            for reference in references
            if reference in selected and (document := documents[reference.corpus].get(reference.document))
        }

    inventory = load_release_inventory(actor, release, with_contexts=True, read=read_contexts)
    return inventory, {corpus: list(documents[corpus.pk].values()) for corpus in snapshots if documents[corpus.pk]}


def _select_references(
    references: list[OccurrenceReference], uncertain: set[OccurrenceReference]
) -> list[OccurrenceReference]:
    """Keep all checked `references`, and assigned ones at even intervals: the top ones lack variety."""
    checked = [reference for reference in references if reference.origin != "assigned"]
    assigned = [reference for reference in references if reference.origin == "assigned" and reference not in uncertain]
    indices = np.linspace(0, len(assigned) - 1, min(len(assigned), SENSE_CONTEXT_TARGET)).round().astype(int)
    return checked + [assigned[index] for index in indices]


def _load_documents(
    corpus: ReleasedCorpus, required_documents: set[int], quoted_ids: set[str], sample_size: int
) -> dict[int, Document]:
    sampled_numbers = np.random.default_rng(0).permutation(corpus.document_count)[:sample_size]
    quoted_numbers = [
        number
        for column in ("id", "retained_id")
        for number in corpus.index.find_documents_by_field(column, list(quoted_ids)).tolist()
    ]
    # Documents imported after the release are loaded only if they supply a context's patient id.
    patients = corpus.index.read_column("patient", quoted_numbers)
    quoted_numbers = [
        number
        for number, patient in zip(quoted_numbers, patients, strict=True)
        if patient or number < corpus.document_count
    ]
    numbers = sorted({*required_documents, *sampled_numbers.tolist(), *quoted_numbers})
    documents = corpus.read_documents(numbers)
    corpus.index.close()
    return {number: document for number, document in zip(numbers, documents, strict=True) if document.text}

"""Creating a release, and loading one with the contexts that it refers to."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain

from django.db import transaction

from curator.contexts.released_contexts import iter_context_rows
from curator.contexts.sense_contexts import (
    collect_references_by_sense,
    find_uncertain_references,
    get_imported_context_ids,
    read_referenced_contexts,
)
from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import Job
from curator.releases.corpus_snapshots import ReleasedCorpus, take_snapshot
from curator.releases.statement import build_statement
from inventory.actions.projects import lock_project
from inventory.actions.releases import clean_note, save_release
from inventory.actor import Actor
from inventory.models import Corpus, Release, Role
from inventory.occurrence_references import OccurrenceReference
from inventory.queries.corpora import list_project_corpora
from inventory.queries.disambiguators import list_project_disambiguators
from inventory.queries.history import get_last_change_id
from inventory.queries.senses import CONTEXT_FIELDS, list_active_senses, list_project_contexts
from inventory.queries.snapshot import build_inventory_snapshot
from inventory.release_format import (
    CONTEXT_KEY_FIELDS,
    ReleaseReferences,
    SenseReferences,
    decode_release_inventory,
    load_release_references,
)
from sensewright.errors import UserError
from sensewright.records import Document, Inventory, LabelledContext

MAX_CONTEXTS_PER_CARD = 500

ContextReader = Callable[[Actor, Iterable[OccurrenceReference]], dict[OccurrenceReference, LabelledContext]]


@dataclass(frozen=True)
class ReleaseDraft:
    inventory: Inventory
    references: ReleaseReferences
    last_change_id: int  # of the sense history, read before the inventory


@dataclass(frozen=True)
class ContextCount:
    total: int
    gone: int  # their corpus or document was deleted after the release

    @property
    def notes(self) -> list[str]:
        sentence = f"Contexts that are gone, as their text has been deleted: {self.gone:,} of {self.total:,}."
        return [sentence] if self.gone else []


def start_release(actor: Actor, note: str = "") -> Job:
    return queue.start_job(actor, Step.MAKE_RELEASE, "Making a release", {"note": clean_note(note)})


def make_release(actor: Actor, note: str = "") -> Release:
    return publish_release(actor, build_release_draft(actor), note)


def build_release_draft(actor: Actor) -> ReleaseDraft:
    """Read all that a release stores, without the write lock. The result does not depend on the user."""
    operator = Actor.for_operator(actor.project)
    last_change_id = get_last_change_id(operator)
    inventory = build_inventory_snapshot(operator, {})
    released_corpora = list(list_project_corpora(operator))
    snapshots = {corpus.pk: take_snapshot(corpus) for corpus in released_corpora}
    imported_ids, references_by_sense = (
        get_imported_context_ids(operator),
        collect_references_by_sense(operator, MAX_CONTEXTS_PER_CARD),
    )
    row_keys = {row_key[0]: row_key for row_key in list_project_contexts(operator).values_list(*CONTEXT_KEY_FIELDS)}
    sense_references = {
        sense.public_id: SenseReferences(
            [row_keys[context_id] for context_id in imported_ids.get(sense.pk, ())],
            references_by_sense.get(sense.pk, []),
        )
        for sense in list_active_senses(operator).only("number")
        if sense.pk in imported_ids or sense.pk in references_by_sense
    }
    doubtful_references = find_uncertain_references(operator).intersection(
        chain.from_iterable(references_by_sense.values())
    )
    corpus_keys = {corpus.pk: corpus.key for corpus in released_corpora}
    references = ReleaseReferences(sense_references, corpus_keys, snapshots, sorted(doubtful_references))
    return ReleaseDraft(
        replace(inventory, statement=build_statement(operator, inventory, references)), references, last_change_id
    )


@transaction.atomic
def publish_release(actor: Actor, draft: ReleaseDraft, note: str) -> Release:
    lock_project(actor.project)
    if get_last_change_id(actor) != draft.last_change_id:
        draft = build_release_draft(actor)  # a sense changed after `draft` was built
    return save_release(actor, draft.inventory, draft.references, note)


def load_release_inventory(
    actor: Actor, release: Release, *, with_contexts: bool = False, read: ContextReader | None = None
) -> Inventory:
    """Return the inventory of `release`. Remaining contexts are ordered: imported, checked, assigned."""
    inventory = decode_release_inventory(release)
    contexts_by_sense = _load_contexts(actor, load_release_references(release), read) if with_contexts else {}
    entries = tuple(
        replace(
            entry, senses=tuple(replace(sense, contexts=contexts_by_sense.get(sense.id, ())) for sense in entry.senses)
        )
        for entry in inventory.terms
    )
    name = f"{inventory.name}, release {release.number}"
    date_sentence = f"{name}, was made on {release.created_at.date().isoformat()}."
    statement = f"{date_sentence} {inventory.statement}"
    return Inventory(entries if with_contexts else inventory.terms, name, statement, actor.project.base_iri)


def count_contexts(actor: Actor, release: Release) -> ContextCount:
    """Count all contexts of `release` and the deleted ones, without reading text."""
    references = load_release_references(release)
    row_keys = [row_key for sense in references.senses.values() for row_key in sense.imported]
    documents_by_corpus = defaultdict(list)
    for sense in references.senses.values():
        for reference in sense.occurrence_references:
            documents_by_corpus[reference.corpus].append(reference.document)
    remaining_count = len(set(row_keys).intersection(iter_context_rows(actor))) if row_keys else 0
    for corpus in _list_remaining_corpora(actor, references):
        remaining_count += ReleasedCorpus(corpus, references).count_readable(documents_by_corpus[corpus.pk])
    total_count = len(row_keys) + sum(map(len, documents_by_corpus.values()))
    return ContextCount(total_count, total_count - remaining_count)


def _load_contexts(
    actor: Actor, references: ReleaseReferences, read: ContextReader | None
) -> dict[str, tuple[LabelledContext, ...]]:
    rows = iter_context_rows(actor, *CONTEXT_FIELDS)
    imported = {row[: len(CONTEXT_KEY_FIELDS)]: LabelledContext(*row[len(CONTEXT_KEY_FIELDS) :]) for row in rows}
    released_corpora = {
        corpus.pk: ReleasedCorpus(corpus, references) for corpus in _list_remaining_corpora(actor, references)
    }
    live_references = [
        reference
        for sense in references.senses.values()
        for reference in sense.occurrence_references
        if reference.corpus in released_corpora
    ]

    def read_documents(corpus: Corpus, batch: list[OccurrenceReference]) -> list[Document]:
        return released_corpora[corpus.pk].read_documents([reference.document for reference in batch])

    passages = (
        read(actor, live_references) if read else read_referenced_contexts(actor, live_references, read_documents)
    )
    contexts_by_sense = {}
    for sense_id, sense in references.senses.items():
        sense_contexts = (*map(imported.get, sense.imported), *map(passages.get, sense.occurrence_references))
        contexts_by_sense[sense_id] = tuple(dict.fromkeys(filter(None, sense_contexts)))
    return contexts_by_sense


def _list_remaining_corpora(actor: Actor, references: ReleaseReferences) -> list[Corpus]:
    return [corpus for corpus in list_project_corpora(actor) if references.corpora.get(corpus.pk) == corpus.key]


@transaction.atomic
def start_training(actor: Actor, release: Release) -> Job:
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    if list_project_disambiguators(actor).filter(release=release).exists():
        raise UserError(f"{release.label} already has its model.")
    title = f"Training the model of release {release.number}"
    return queue.get_or_start_job(actor, Step.TRAIN_MODEL, title, {"release": release.number})

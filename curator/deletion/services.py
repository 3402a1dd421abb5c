"""Finding what a deletion affects, and starting its job."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from curator.config.backup_register import Backup, list_registered_backups
from curator.contexts.concordance import is_document_deleted
from curator.contexts.released_contexts import list_retained_contexts
from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import Job, RetainedContext, State
from induction.index import Index
from inventory.actor import Actor
from inventory.models import Context, Corpus, Project, Role
from inventory.queries.corpora import list_project_corpora
from inventory.queries.senses import list_project_contexts
from sensewright.errors import UserError
from sensewright.records import DUPLICATE_ID_SUFFIX, Document

_UPGRADE_BACKUP_PREFIX = "backups/before-upgrade-"
_READ_BATCH_SIZE = 2000
_MIN_QUOTE_LENGTH = 40  # a shorter context with no document id may match a note by chance

ContextRows: TypeAlias = "QuerySet[Context] | QuerySet[RetainedContext]"


@dataclass(frozen=True)
class DeletionTarget:
    """The documents to delete from one corpus."""

    corpus: Corpus
    document_numbers: list[int] | None  # None for the whole corpus
    repeated_ids: Sequence[str] = field(default=(), compare=False)  # such as ID~2

    @property
    def document_count(self) -> int:
        return self.corpus.documents if self.document_numbers is None else len(self.document_numbers)

    def get_numbers(self) -> np.ndarray:
        if self.document_numbers is None:
            return np.arange(Index(self.corpus.directory).document_count)
        return np.array(self.document_numbers, np.int64)

    def read_documents(self) -> Iterator[tuple[int, Document]]:
        """Yield each number and document. One that a PubMed update superseded has its retained text."""
        index, numbers = Index(self.corpus.directory), self.get_numbers()
        for start in range(0, len(numbers), _READ_BATCH_SIZE):
            batch = numbers[start : start + _READ_BATCH_SIZE].tolist()
            for number, document in zip(batch, index.read_documents(batch), strict=True):
                yield number, document.get_original()


def find_deletion_targets(
    actor: Actor, corpus: Corpus | None, patient: str = "", document: str = ""
) -> list[DeletionTarget]:
    """Find `patient` or `document` in `corpus`, or in all corpora. With neither, select all of `corpus`."""
    actor.require_role(Role.ADMIN)
    if patient and document:
        raise UserError("Give a patient's id or a document's id, and not both.")
    if not (patient or document):
        if corpus is None:
            raise UserError("Choose a corpus, or give a patient's or a document's id.")
        return [DeletionTarget(corpus, None)]
    matches = _find_targets([corpus] if corpus else list_project_corpora(actor), patient, document)
    # An interrupted deletion may have removed the ids already, and repeating the request must finish it.
    if targets := matches or _list_unfinished_targets(actor):
        return targets
    corpus_text = f" in “{corpus.name}”" if corpus else ""
    id_label = "patient's id" if patient else "id"
    raise UserError(f"No document{corpus_text} has that {id_label}. It must be typed exactly as it was imported.")


def find_targets_in_other_corpora(
    actor: Actor, corpus: Corpus | None, patient: str = "", document: str = ""
) -> list[DeletionTarget]:
    """Find the documents with the same `patient` or `document` id outside `corpus`."""
    actor.require_role(Role.ADMIN)
    if corpus is None or not (patient or document):
        return []
    return _find_targets(list_project_corpora(actor).exclude(pk=corpus.pk), patient, document)


def find_patient_in_other_projects(actor: Actor, patient: str) -> list[DeletionTarget]:
    """Return the documents of `patient` in the other projects that `actor` administers."""
    actor.require_role(Role.ADMIN)
    projects = Project.objects.exclude(pk=actor.project.pk).order_by("name")
    if actor.user:
        projects = projects.filter(memberships__user=actor.user, memberships__role=Role.ADMIN)
    other_corpora = (corpus for project in projects for corpus in list_project_corpora(Actor.for_operator(project)))
    return _find_targets(other_corpora, patient, "") if patient else []


def _find_targets(searched_corpora: Iterable[Corpus], patient: str, document: str) -> list[DeletionTarget]:
    targets = []
    for corpus in searched_corpora:
        index = Index(corpus.directory)
        numbers = (
            index.find_documents_by_field("patient", [patient])
            if patient
            else index.find_documents_by_source_id([document])
        )
        repeated_ids = (
            []
            if patient
            else [document_id for document_id in index.read_column("id", numbers) if document_id != document]
        )
        if len(numbers):
            targets.append(DeletionTarget(corpus, numbers.tolist(), repeated_ids))
    return targets


def get_id_variants(stored_id: str) -> set[str]:
    """Return `stored_id` with and without a suffix such as ~2."""
    return {stored_id, re.sub(DUPLICATE_ID_SUFFIX, "", stored_id)}


def count_quoting_contexts(actor: Actor, targets: Sequence[DeletionTarget]) -> int:
    return sum(
        len(find_quoting_context_ids(contexts, target))
        for contexts in (list_project_contexts(actor), list_retained_contexts(actor))
        for target in targets
    )


def find_quoting_context_ids(contexts: ContextRows, target: DeletionTarget) -> list[int]:
    """Return the ids of the `contexts` that quote a document of `target`."""
    index, attributed_contexts = Index(target.corpus.directory), contexts.exclude(document="")
    numbers = index.find_documents_by_source_id(
        list(attributed_contexts.order_by().values_list("document", flat=True).distinct())
    )
    deleted_numbers = numbers if target.document_numbers is None else np.intersect1d(numbers, target.document_numbers)
    texts = defaultdict(list)
    for deleted_document in index.read_documents(deleted_numbers):
        for document_id in {*get_id_variants(deleted_document.id), *get_id_variants(deleted_document.retained_id)} - {
            ""
        }:
            texts[document_id].append(" ".join(deleted_document.get_original().text.split()))
    rows = attributed_contexts.values_list("pk", "document", "text").iterator() if texts else ()
    attributed_ids = {
        context_id
        for context_id, source_id, text in rows
        if any(" ".join(text.split()) in document_text for document_text in texts.get(source_id, ()))
    }
    return sorted(attributed_ids.union(_find_unattributed_quotes(contexts, target)))


def _find_unattributed_quotes(contexts: ContextRows, target: DeletionTarget) -> list[int]:
    """Return the ids of the contexts with no document id that quote a document of `target`."""
    # The CASI format has no document ids, so its reader generates TERM:ROW.
    unattributed = contexts.filter(Q(document="") | Q(document__regex=":[0-9]+$")).values_list("pk", "text")
    # Quotes are indexed by an inner trigram, so that each document is read once.
    quotes_by_trigram = defaultdict(list)
    for context_id, text in unattributed.iterator():
        if len(words := text.split()) >= 5 and len(text) >= _MIN_QUOTE_LENGTH:
            quotes_by_trigram[words[1], words[2], words[3]].append((context_id, " ".join(words)))
    context_ids: set[int] = set()
    for _, document in target.read_documents() if quotes_by_trigram else ():
        words = document.text.split()
        document_text = " ".join(words)
        for trigram in quotes_by_trigram.keys() & zip(words, words[1:], words[2:], strict=False):
            context_ids.update(context_id for context_id, quote in quotes_by_trigram[trigram] if quote in document_text)
    return sorted(context_ids)


def find_affected_backups(targets: Sequence[DeletionTarget]) -> list[Backup]:
    """Return the backups that may still contain `targets` after their deletion, each file once."""
    corpus_keys = {str(target.corpus.key) for target in targets}
    return list_manual_backups(lambda backup: not corpus_keys.isdisjoint(backup.corpora))


def list_manual_backups(condition: Callable[[Backup], bool]) -> list[Backup]:
    """Return the backups that meet `condition`, each file once, without the automatic ones."""
    backups_by_file = {backup.file: backup for backup in filter(condition, list_registered_backups())}
    upgrade_prefix = str(settings.HOME.resolve() / _UPGRADE_BACKUP_PREFIX)
    return [backup for file, backup in backups_by_file.items() if not file.startswith(upgrade_prefix)]


def list_upgrade_backups() -> list[Path]:
    """Return the automatic backups in the data directory, with their drafts. A deletion removes them."""
    return sorted(path for path in settings.HOME.glob(f"{_UPGRADE_BACKUP_PREFIX}*") if path.is_file())


def describe_targets(targets: Sequence[DeletionTarget]) -> str:
    return " and ".join(
        f"the corpus “{target.corpus.name}”"
        if target.document_numbers is None
        else f"{target.document_count:,} of the documents in “{target.corpus.name}”"
        for target in targets
    )


@transaction.atomic
def start_deletion(actor: Actor, targets: Sequence[DeletionTarget]) -> Job:
    """Queue the deletion of `targets`, and of those of any unfinished deletion.

    The project's other jobs are cancelled, since their uploads and drafts may contain the same text.
    """
    actor.require_role(Role.ADMIN)
    targets = [*targets, *(target for target in _list_unfinished_targets(actor) if target not in targets)]
    for job in queue.list_project_jobs(actor).filter(ended_at=None):
        queue.stop_job(job, State.CANCELLED)
    # The job stores document numbers, since the patient id must not remain after the deletion.
    params = {"parts": [[target.corpus.pk, target.document_numbers] for target in targets]}
    return queue.start_job(actor, Step.DELETE_TEXT, f"Deleting {describe_targets(targets)}", params)


def _list_unfinished_targets(actor: Actor) -> list[DeletionTarget]:
    """Return all targets of an active deletion, or those that a stopped one has removed from the index."""
    last_job = queue.list_project_jobs(actor).filter(step=Step.DELETE_TEXT).first()
    if last_job is None or last_job.state == State.DONE:
        return []
    corpora_by_id = list_project_corpora(actor).in_bulk()
    targets = [
        DeletionTarget(corpora_by_id[corpus_id], numbers)
        for corpus_id, numbers in last_job.params["parts"]
        if corpus_id in corpora_by_id
    ]
    return [target for target in targets if last_job.is_active or _is_removed_from_index(target)]


def _is_removed_from_index(target: DeletionTarget) -> bool:
    index = Index(target.corpus.directory)
    if target.document_numbers is None:
        return index.active_document_count == 0
    return bool(is_document_deleted(index, np.array(target.document_numbers)).all())

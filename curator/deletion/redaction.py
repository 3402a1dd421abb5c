"""Removing the file names and ids that came with deleted text from names, jobs, Activity and sessions."""

import re
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from django.contrib.messages.storage.session import SessionStorage
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Q

from curator.deletion.services import DeletionTarget, get_id_variants
from curator.imports.corpus_names import MIN_ID_LENGTH, contains_id, get_file_stem, is_generic_name, split_name
from curator.imports.services import list_import_jobs
from curator.jobs import queue
from curator.models import Job, State
from induction.index import Index
from inventory.actions.corpus_renaming import rename_corpus, replace_corpus_name
from inventory.actor import Actor
from inventory.models import Corpus
from inventory.queries.corpora import list_project_corpora

_OPENED_DOCUMENT = re.compile(r"document (.*) of “(.*)”", re.DOTALL)
_REDACTED_ERROR = "Its message was removed by a deletion, since it may have named a file or a note."


def has_identifying_name(actor: Actor, target: DeletionTarget) -> bool:
    """Return whether the corpus's name came with the documents of `target`, which the index still holds."""
    corpus, index = target.corpus, Index(target.corpus.directory)
    if is_generic_name(corpus.name):
        return False
    numbers = target.get_numbers()
    ids = (document_id for stored_id in index.read_column("id", numbers) for document_id in get_id_variants(stored_id))
    if contains_id(corpus.name, set(index.read_column("patient", numbers))) or (
        target.document_numbers is not None and contains_id(corpus.name, ids)
    ):
        return True
    first_import = list_import_jobs(actor).filter(key=corpus.key).first()
    if first_import and not _is_named_after_file(first_import):
        return False
    if target.document_numbers is None:
        return first_import is not None or not actor.project.jobs.filter(key=corpus.key).exists()
    word_ids = index.get_word_ids([token for token in split_name(corpus.name) if len(token) >= MIN_ID_LENGTH])
    if any(
        np.isin(index.get_document_numbers(index.find_word_positions(token)), numbers).all()
        for token in word_ids[word_ids >= 0]
    ):
        return True  # such as a surname that only these documents hold
    return first_import is not None and _is_first_file_deleted(first_import, index, numbers)


def _is_named_after_file(job: Job) -> bool:
    if "is_named_after_file" in job.params:  # its paths have been removed
        return job.params["is_named_after_file"]
    paths = job.params["paths"]
    return bool(paths) and job.params.get("name") == " ".join(get_file_stem(Path(paths[0])).split())


def _is_first_file_deleted(first_import: Job, index: Index, numbers: np.ndarray) -> bool:
    """Return whether the first import's first file may hold only the patient of the documents `numbers`."""
    if first_import.params.get("file_count", len(first_import.params["paths"])) > 1:
        return 0 in numbers  # where the first file ends is not stored
    # Each shard keeps its size when documents are removed.
    shards = index.manifest.shards[: len(first_import.params.get("shards", ()))]
    imported_numbers = np.arange(sum(shard.documents for shard in shards))
    is_deleted = np.isin(imported_numbers, numbers)
    patients = set(index.read_column("patient", imported_numbers)) - {""}
    has_one_patient = len(patients) == 1 and all(index.read_column("id", imported_numbers))
    return bool(is_deleted.any()) and (
        has_one_patient or not any(index.read_column("id", imported_numbers[~is_deleted]))
    )


@transaction.atomic
def anonymise_corpus_name(actor: Actor, corpus: Corpus) -> None:
    """Rename `corpus` to "corpus N" in every row of the project."""
    old_name, used_names = corpus.name, set(actor.project.corpora.values_list("name", flat=True))
    new_name = next(name for number in count(1) if (name := f"corpus {number}") not in used_names)
    rename_corpus(actor, old_name, new_name)
    corpus.name = new_name
    for job in actor.project.jobs.filter(parent=None):
        job.title = replace_corpus_name(job.title, old_name, new_name)
        job.error = replace_corpus_name(job.error, old_name, new_name)
        for values in (job.params, job.result):
            for key in values.keys() & {"name", "corpus_name", "what", "summary"}:
                if values[key] == old_name:
                    values[key] = new_name
                elif values[key]:
                    values[key] = replace_corpus_name(values[key], old_name, new_name)
        job.save(update_fields=["title", "error", "params", "result"])


@transaction.atomic
def redact_imports(actor: Actor, corpus: Corpus, *, include_inventories: bool) -> None:
    """Remove paths, notes and errors from the imports into `corpus`, and from all that did not succeed.

    Which file held which note is not stored, so all file names are removed. `include_inventories` is for text
    that imported contexts quoted.
    """
    condition = Q(params__purpose="corpus", params__name=corpus.name) | ~Q(state=State.DONE)
    if include_inventories:
        condition |= Q(params__purpose="inventory")
    for job in list_import_jobs(actor).exclude(ended_at=None).filter(condition):
        params = {
            "purpose": job.params["purpose"],
            "paths": [],
            "shards": job.params.get("shards", []),
            "file_count": job.params.get("file_count", len(job.params["paths"])),
            "is_named_after_file": _is_named_after_file(job),
        }
        title = f"{job.params['purpose'].capitalize()} import"
        if job.state == State.DONE and "name" in job.params:
            params["name"] = job.params["name"]
            title = f"Corpus “{params['name']}”"
        result = {key: job.result[key] for key in ("summary", "conflicts") if key in job.result}
        Job.objects.filter(pk=job.pk).update(title=title, params=params, result=result, stage="")
        queue.get_job_with_children(job.pk).exclude(error="").update(error=_REDACTED_ERROR)


def redact_opened_documents(actor: Actor) -> None:
    """Remove from Activity the id of every opened document that its corpus no longer holds."""
    entries = actor.project.activities.filter(action="opened")
    entries_by_corpus = defaultdict(list)
    for entry_id, subject in entries.values_list("pk", "subject"):
        if match := _OPENED_DOCUMENT.fullmatch(subject):
            entries_by_corpus[match[2]].append((entry_id, match[1]))
    for corpus_name, opened_entries in entries_by_corpus.items():
        remaining_ids: set[str] = set()
        if corpus := list_project_corpora(actor).filter(name=corpus_name).first():
            index = Index(corpus.directory)
            documents = index.read_documents(
                index.find_documents_by_source_id(list({document_id for _, document_id in opened_entries}))
            )
            remaining_ids = {
                document_id for document in documents for document_id in (document.id, document.retained_id)
            }
        with transaction.atomic():
            for entry_id, document_id in opened_entries:
                if document_id not in remaining_ids:
                    entries.filter(pk=entry_id).update(subject=f"a deleted document of “{corpus_name}”")


def discard_pending_messages() -> None:
    """Remove the messages that no page has shown yet from all sessions, since an error may name a file."""
    for session in Session.objects.all():
        data = session.get_decoded()
        if data.pop(SessionStorage.session_key, None):
            unchanged = Session.objects.filter(pk=session.pk, session_data=session.session_data)
            unchanged.update(session_data=SessionStore().encode(data))

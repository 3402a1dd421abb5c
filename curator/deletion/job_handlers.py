"""A deleted document is replaced by an empty one, so that the document numbers in cards stay valid."""

from collections.abc import Sequence
from functools import cache

from django.apps import apps
from django.db import connection, transaction

from curator.contexts.deleted_documents import compute_portable_digests, record_deleted_documents
from curator.contexts.released_contexts import list_retained_contexts
from curator.deletion.counts import update_run_counts
from curator.deletion.redaction import (
    anonymise_corpus_name,
    discard_pending_messages,
    has_identifying_name,
    redact_imports,
    redact_opened_documents,
)
from curator.deletion.samples import count_remaining_populations, update_samples
from curator.deletion.services import DeletionTarget, describe_targets, find_quoting_context_ids, list_upgrade_backups
from curator.jobs.cleanup import remove_orphaned_files
from curator.jobs.context import JobContext
from curator.jobs.registry import Step
from curator.operations.backup.removal_log import record_deletion
from induction.index import Index, remove_documents, split_words
from inventory.actions.activity import record_activity
from inventory.actions.corpora import record_corpus
from inventory.actions.disambiguators import delete_corpus_models
from inventory.actions.erasure import DELETE_BATCH_SIZE, delete_contexts, mark_corpus_deleted, remove_deleted_words
from inventory.actor import Actor
from inventory.queries.corpora import list_project_corpora
from inventory.queries.senses import list_project_contexts
from sensewright.progress import ProgressCallback, ignore_progress


def delete_text(context: JobContext) -> None:
    corpora_by_id = list_project_corpora(context.actor).in_bulk()
    targets = [
        DeletionTarget(corpora_by_id[corpus_id], numbers)
        for corpus_id, numbers in context.params["parts"]
        if corpus_id in corpora_by_id
    ]
    notes = _erase_targets(context.actor, targets, context.report_progress)
    with context.complete_job() as result:
        # Version 1 wrote "what", and recorded the deletion in Activity before it queued the job.
        _commit_targets(context.actor, targets, is_recorded="what" in context.params)
        result["summary"] = f"Deleted {describe_targets(targets) or 'nothing'}. Senses and verdicts have stayed."
        result["notes"] = notes


def apply_deletion(actor: Actor, targets: Sequence[DeletionTarget]) -> None:
    """Delete what remains of `targets` in this process. Must be called outside a transaction."""
    remaining_targets = []
    for target in targets:
        if not list_project_corpora(actor).filter(pk=target.corpus.pk).exists():
            continue
        if target.document_numbers is None:
            remaining_targets.append(target)
        elif numbers := [number for number, document in target.read_documents() if document.text]:
            remaining_targets.append(DeletionTarget(target.corpus, numbers))
    if remaining_targets:
        _erase_targets(actor, remaining_targets, ignore_progress)
        with transaction.atomic():
            _commit_targets(actor, remaining_targets, is_recorded=False)


def _erase_targets(actor: Actor, targets: Sequence[DeletionTarget], progress: ProgressCallback) -> list[str]:
    """Remove every copy of `targets`, and return notes for the user. Idempotent."""
    notes = []
    for target in targets:
        target.corpus.refresh_from_db()
        if _erase_target(actor, target, progress) and target.document_numbers is not None:
            notes.append(f"The corpus is now named “{target.corpus.name}”, since its name came with the text.")
    redact_opened_documents(actor)
    return notes + remove_residual_copies(progress)


def remove_residual_copies(progress: ProgressCallback) -> list[str]:
    """Remove the site-wide data that may hold deleted text, and return notes for the user."""
    notes = []
    discard_pending_messages()
    remove_orphaned_files(include_recent=True)
    for archive in list_upgrade_backups():
        archive.unlink(missing_ok=True)
        notes.append(f"The automatic backup {archive.name} was deleted too.")
    progress("Clearing the database's free space", 0, 0)
    _clear_free_pages()
    return notes


def _commit_targets(actor: Actor, targets: Sequence[DeletionTarget], *, is_recorded: bool) -> None:
    for target in targets:
        target.corpus.refresh_from_db()
        if target.document_numbers is None:
            mark_corpus_deleted(actor, target.corpus)
    if targets and not is_recorded:
        record_activity(actor, "deleted", describe_targets(targets))


def _erase_target(actor: Actor, target: DeletionTarget, progress: ProgressCallback) -> bool:
    """Remove `target` and all data derived from it. Return whether the corpus was renamed."""
    corpus = target.corpus
    _record_digests(actor, target)
    context_ids = find_quoting_context_ids(list_project_contexts(actor), target)
    retained_ids = find_quoting_context_ids(list_retained_contexts(actor), target)
    is_quoted = bool(context_ids or retained_ids)
    is_renamed = has_identifying_name(actor, target)
    redact_imports(actor, corpus, include_inventories=is_quoted)
    # A retry finds documents by their ids and a whole corpus by its name, so the latter is renamed last.
    if is_renamed and target.document_numbers is not None:
        anonymise_corpus_name(actor, corpus)
    delete_corpus_models(actor, corpus, all_models=is_quoted)
    delete_contexts(actor, context_ids)
    for offset in range(0, len(retained_ids), DELETE_BATCH_SIZE):
        list_retained_contexts(actor).filter(pk__in=retained_ids[offset : offset + DELETE_BATCH_SIZE]).delete()
    populations = count_remaining_populations(target)
    index = remove_documents(target.get_numbers(), corpus.directory, progress)
    if target.document_numbers is not None:
        record_corpus(actor, corpus.name, corpus.key, index.active_document_count, index.token_count)
    elif is_renamed:
        anonymise_corpus_name(actor, corpus)
    remove_deleted_words(actor, corpus, cache(lambda phrase: _contains_phrase(index, phrase)))
    update_run_counts(actor, corpus, index, progress)
    update_samples(actor, target, populations)
    actor.project.jobs.filter(step=Step.SURVEY_TERMS, params__corpus=corpus.pk).delete()
    return is_renamed


def _record_digests(actor: Actor, target: DeletionTarget) -> None:
    record_deleted_documents(actor.project, (document for _, document in target.read_documents()))
    # The removal log is loaded into memory, so it omits the digests of a whole corpus.
    logged_documents = () if target.document_numbers is None else (document for _, document in target.read_documents())
    record_deletion(target.corpus, target.document_numbers, *compute_portable_digests(logged_documents))


def _contains_phrase(index: Index, phrase: str) -> bool:
    word_ids = index.get_word_ids(split_words(phrase))
    return not len(word_ids) or (
        word_ids.min() >= 0 and (len(word_ids) == 1 or len(index.find_phrase_positions(word_ids.tolist())) > 0)
    )


def _clear_free_pages() -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return
        for label in ("inventory", "curator", "sessions"):
            for model in apps.get_app_config(label).get_models():
                table = connection.ops.quote_name(model._meta.db_table)
                cursor.execute(f"VACUUM (FULL, ANALYZE) {table}")  # the planner's statistics hold values too

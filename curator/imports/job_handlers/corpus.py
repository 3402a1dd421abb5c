"""A corpus import has three steps: write text shards, tokenise each in a child job, and commit them.

Shards stay in the job directory until the commit, so that a failed import leaves nothing.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from uuid import UUID

import msgspec
from django.conf import settings

from curator.contexts.deleted_documents import DeletedDocumentFilter
from curator.imports.job_handlers.reading import (
    build_read_notes,
    describe_files,
    discard_drafts,
    get_draft_name,
    handle_read_questions,
    parse_read_params,
)
from curator.imports.patient_updates import PATIENTS_FILLED_NOTE, remove_patient_specific_words
from curator.imports.pubmed_updates import PubmedUpdates
from curator.jobs.context import JobContext
from curator.jobs.registry import Step
from induction.index import (
    DocumentMatcher,
    FieldUpdates,
    Index,
    commit_shards,
    discard_shards,
    tokenize_shard,
    update_index,
    update_text_shards,
    write_text_shards,
)
from induction.storage.locks import acquire_file_lock
from inventory.actions.corpora import record_corpus
from inventory.models import Corpus
from inventory.queries.corpora import list_project_corpora
from sensewright.errors import UserError
from sensewright.formats.catalogue import build_no_records_error
from sensewright.formats.corpus import read_corpus
from sensewright.formats.options import DeletedDocumentsError, ReadReport
from sensewright.formats.text import format_counts as describe_counts
from sensewright.formatting import format_count
from sensewright.records import Document

INDEX_BYTES_PER_TEXT_BYTE = 3.5
COMPRESSION_RATIO = 4
COMPRESSED_SUFFIXES = (".bz2", ".gz", ".parquet", ".tgz", ".xlsx", ".xz", ".zip")
_SKIPPED_LABEL = "Documents that were deleted earlier, left out"
_CONFLICTS_LABEL = "Repeated documents with another date or type, which kept their first one"


@handle_read_questions
def read_corpus_files(context: JobContext) -> None:
    paths, options = parse_read_params(context.params)
    context.params["staging"] = get_draft_name(context)
    discard_drafts(context)
    _get_staging_directory(context).mkdir(parents=True)
    _check_disk_space(paths, _get_staging_directory(context))
    report = ReadReport()

    def iter_documents() -> Iterator[Document]:
        for read_count, document in enumerate(read_corpus(paths, options, report, for_matching=True)):
            if read_count % 500 == 0:
                context.report_progress(f"Read {read_count:,} documents", report.bytes_read, report.bytes_total)
            yield document

    existing_corpus = list_project_corpora(context.actor).filter(name=context.params["name"]).first()
    index = Index(existing_corpus.directory) if existing_corpus else None
    deleted_filter = DeletedDocumentFilter(context.actor.project)

    def is_rejected(document: Document) -> bool:
        return options.deleted_documents != "import" and deleted_filter.find_deleted([document])[0]

    with closing(DocumentMatcher(index, context.report_progress, is_rejected)) as matcher:
        updates = PubmedUpdates(index, matcher) if index else None
        documents = updates.filter_additions(iter_documents()) if updates else matcher.filter_new(iter_documents())
        shards = list(write_text_shards(documents, _get_staging_directory(context)))
    if matcher.rejected_count and options.deleted_documents == "ask":
        rejected_text = format_count(matcher.rejected_count, "document")
        raise DeletedDocumentsError(f"The files contain {rejected_text} deleted from this project earlier.")
    if matcher.updates:
        shards = update_text_shards(_get_staging_directory(context), shards, matcher.stored_count, matcher.updates)
    report.duplicates += matcher.repeated_count
    report.renamed += matcher.renamed_count
    documents_read = sum(file.documents for file in report.files)
    if not (existing_corpus or documents_read):
        raise build_no_records_error(paths, "document with text", report)
    if not (existing_corpus or shards):
        raise UserError("Every document in the files was deleted earlier and skipped, so no corpus was made.")
    stored_updates = {number: fields for number, fields in matcher.updates.items() if number < matcher.stored_count}
    if stored_updates:
        _get_updates_file(context).write_bytes(msgspec.json.encode(stored_updates))
    if any(fields.get("patient") for fields in stored_updates.values()):
        context.params["has_filled_patients"] = True  # stays set if the job reads again after its commit
    context.params |= {
        "shards": shards,
        "corpus": str(existing_corpus.key if existing_corpus else context.job.key),
        "staying": existing_corpus.documents - updates.deleted_count if existing_corpus and updates else 0,
        "read": f"{format_count(documents_read, 'document')} from {describe_files(report)}",
        "generation": index.manifest.generation if index else "",
        "completed_count": sum("edition" not in fields for fields in stored_updates.values()),
        "all_notes": [
            *context.params.get("notes", ()),
            *(updates.build_notes() if updates else ()),
            *build_read_notes(report),
            *describe_counts({_CONFLICTS_LABEL: matcher.conflict_count, _SKIPPED_LABEL: matcher.rejected_count}),
        ],
    }
    child_params = [{"staging": context.params["staging"], "shard": shard} for shard in shards]
    context.start_child_jobs(
        Step.TOKENISE_CORPUS, child_params, next_step=Step.COMMIT_CORPUS, stage="Indexing", total=len(shards)
    )


def tokenize_corpus_shard(context: JobContext) -> None:
    tokenize_shard(_get_staging_directory(context), context.params["shard"])
    with context.complete_job(completed_units=1):
        pass


def commit_corpus(context: JobContext) -> None:
    with acquire_file_lock(settings.HOME / f"imports-{context.job.project_id}.lock", context.report_progress):
        if _is_read_stale(context):
            context.continue_with_step(Step.READ_CORPUS, stage="Reading again")
        else:
            _commit_index(context)


def _is_read_stale(context: JobContext) -> bool:
    """Return whether another import changed the corpus after the read step, which may add duplicates."""
    corpus = list_project_corpora(context.actor).filter(name=context.params["name"]).first()
    if corpus is None:
        return False
    manifest = Index(corpus.directory).manifest
    is_committed = any(shard.name in context.params["shards"] for shard in manifest.shards)
    return manifest.generation != context.params["generation"] and not is_committed


def _commit_index(context: JobContext) -> None:
    corpus_key, shards = UUID(context.params["corpus"]), context.params["shards"]
    staging_directory, index_directory = _get_staging_directory(context), Corpus(key=corpus_key).directory
    if corpus_key != context.job.key:
        _add_to_corpus(context, corpus_key, index_directory, shards)
    elif staging_directory.exists():
        commit_shards(staging_directory, shards, context.report_progress).close()
    with context.complete_job() as result:
        index = Index(index_directory if index_directory.exists() else staging_directory)
        corpus = _record_counts(context, corpus_key, index)
        index.close()
        if not index_directory.exists():
            index_directory.parent.mkdir(exist_ok=True)
            staging_directory.rename(index_directory)
        added_count = corpus.documents - context.params["staying"]
        result["summary"] = (
            f"Read {context.params['read']}. The corpus has gained {added_count:,}"
            f" and now holds {corpus.documents:,}, with {corpus.tokens:,} words."
        )
        if completed_count := context.params.get("completed_count"):
            completed_text = format_count(completed_count, "stored document")
            result["summary"] += f" Completed {completed_text} that lacked an id, patient, date or type."
        patient_notes = [PATIENTS_FILLED_NOTE] if context.params.get("has_filled_patients") else []
        result["notes"] = [*context.params["all_notes"], *patient_notes]


def _add_to_corpus(context: JobContext, corpus_key: UUID, index_directory: Path, shards: Sequence[str]) -> None:
    try:
        for file in _get_staging_directory(context).glob("shards/*"):
            file.replace(index_directory / "shards" / file.name)
        if updates := _load_updates(context):
            index = update_index(updates, shards, index_directory, context.report_progress)
        else:
            index = commit_shards(index_directory, shards, context.report_progress)
    finally:
        discard_shards(index_directory, shards)  # skips committed shards
    # The index is committed, so its counts must be stored even if the job is cancelled now.
    corpus = _record_counts(context, corpus_key, index)
    if context.params.get("has_filled_patients"):
        remove_patient_specific_words(context.actor, corpus, index)


def _record_counts(context: JobContext, key: UUID, index: Index) -> Corpus:
    return record_corpus(context.actor, context.params["name"], key, index.active_document_count, index.token_count)


def _get_staging_directory(context: JobContext) -> Path:
    return context.job.directory / context.params["staging"]


def _get_updates_file(context: JobContext) -> Path:
    return _get_staging_directory(context) / "substitutes.json"


def _load_updates(context: JobContext) -> FieldUpdates:
    path = _get_updates_file(context)
    return msgspec.json.decode(path.read_bytes(), type=FieldUpdates) if path.exists() else {}


def _check_disk_space(paths: Sequence[Path], directory: Path) -> None:
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    text_bytes = sum(
        file.stat().st_size * (COMPRESSION_RATIO if file.suffix in COMPRESSED_SUFFIXES else 1) for file in files
    )
    required_bytes, free_bytes = text_bytes * INDEX_BYTES_PER_TEXT_BYTE, shutil.disk_usage(directory).free
    if required_bytes > free_bytes:
        raise UserError(
            f"This corpus needs about {required_bytes / 1e9:,.1f} GB in the data directory, "
            f"whose disk has {free_bytes / 1e9:,.1f} GB free."
        )

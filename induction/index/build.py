"""Builds and modifies an index in a single process."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from induction.index.additions import FieldUpdates
from induction.index.catalogue import commit_generation, lock_index
from induction.index.cleanup import discard_shards, discard_unused_files
from induction.index.index import Index
from induction.index.manifest import read_manifest
from induction.index.shard_writing import apply_update, tokenize_shard, write_text_shard, write_text_shards
from induction.parallel.memory import release_memory
from induction.parallel.threads import map_in_threads
from sensewright.progress import ProgressCallback, ignore_progress
from sensewright.records import Document

_PROGRESS_INTERVAL_DOCUMENTS = 1000
_REMOVED_DOCUMENT = Document("", "")


def build_index(
    documents: Iterable[Document], index_directory: Path, progress: ProgressCallback = ignore_progress, source: str = ""
) -> Index:
    """Index `documents` atomically. An existing index is replaced only when the new one is complete."""
    with _write_transaction(index_directory, progress) as shard_names:
        _index_documents(documents, index_directory, shard_names, progress)
        commit_generation(index_directory, shard_names, progress, source=source)
        discard_unused_files(index_directory)
    return Index(index_directory)


def remove_documents(
    numbers: Iterable[int], index_directory: Path, progress: ProgressCallback = ignore_progress
) -> Index:
    """Erase the documents `numbers` from the text, the vocabulary and the cached arrays.

    Each is replaced by an empty document, so document numbers do not change. Uncommitted shards may hold
    the same notes and are deleted too, so an import in progress must restart.
    """
    removed_numbers = np.unique(np.fromiter(numbers, np.int64))
    with _write_transaction(index_directory, progress) as new_shard_names:
        shard_names = _rewrite_shards(
            Index(index_directory), removed_numbers, lambda *_: _REMOVED_DOCUMENT, new_shard_names, progress
        )
        if new_shard_names:
            commit_generation(index_directory, shard_names, progress)
        discard_unused_files(index_directory)
    return Index(index_directory)


def update_index(
    updates: FieldUpdates,
    added_shards: Sequence[str],
    index_directory: Path,
    progress: ProgressCallback = ignore_progress,
) -> Index:
    """Apply field `updates` to stored documents and append the tokenised `added_shards`, in one commit."""
    with _write_transaction(index_directory, progress) as new_shard_names:
        index = Index(index_directory)
        old_shards = {shard.name for shard in index.shards}
        if old_shards.isdisjoint(added_shards):  # otherwise this is a retry after the commit
            numbers = np.fromiter(updates, np.int64)
            shard_names = _rewrite_shards(
                index,
                numbers,
                lambda number, document: apply_update(document, updates[number]),
                new_shard_names,
                progress,
            )
            commit_generation(index_directory, [*shard_names, *added_shards], progress)
            discard_shards(index_directory, old_shards)
    return Index(index_directory)


def _rewrite_shards(
    index: Index,
    numbers: np.ndarray,
    transform: Callable[[int, Document], Document],
    new_shard_names: list[str],
    progress: ProgressCallback,
) -> list[str]:
    """Apply `transform` to the documents `numbers`, and return the names of all shards after that.

    The names of rewritten shards are also appended to `new_shard_names`.
    """
    shard_names = []
    for shard_number, (shard, entry) in enumerate(zip(index.shards, index.manifest.shards, strict=True)):
        progress("Rewriting the index", shard_number, len(index.shards))
        shard_numbers = np.arange(entry.documents) + shard.first_document
        if affected_numbers := shard_numbers[np.isin(shard_numbers, numbers)].tolist():
            documents = index.read_documents(shard_numbers)
            for number in affected_numbers:
                row = number - shard.first_document
                documents[row] = transform(number, documents[row])
            new_shard_names.append(write_text_shard(documents, index.directory))
            tokenize_shard(index.directory, new_shard_names[-1])
        shard_names.append(new_shard_names[-1] if affected_numbers else shard.name)
    index.close()
    return shard_names


@contextmanager
def _write_transaction(index_directory: Path, progress: ProgressCallback) -> Iterator[list[str]]:
    """Lock the index and yield a list for the names of new shards; uncommitted ones are deleted on exit."""
    shard_names: list[str] = []
    read_manifest(index_directory)  # rejects a newer format version before anything is written
    with lock_index(index_directory, progress):
        try:
            yield shard_names
        finally:
            discard_shards(index_directory, shard_names)
            release_memory()


def _index_documents(
    documents: Iterable[Document], index_directory: Path, shard_names: list[str], progress: ProgressCallback
) -> None:
    """Write shards in this thread and tokenise them in others, appending each name to `shard_names`."""

    def iter_with_progress() -> Iterator[Document]:
        for document_count, document in enumerate(documents):
            if document_count % _PROGRESS_INTERVAL_DOCUMENTS == 0:
                progress("Reading documents", document_count, 0)
            yield document

    def write_shards() -> Iterator[str]:
        for name in write_text_shards(iter_with_progress(), index_directory):
            shard_names.append(name)
            yield name

    for _ in map_in_threads(partial(tokenize_shard, index_directory), write_shards()):
        pass

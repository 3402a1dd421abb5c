"""The index calls that a corpus import job makes for an existing corpus, without the job queue."""

from contextlib import closing
from functools import partial

from induction.index import (
    DocumentMatcher,
    Index,
    commit_shards,
    discard_shards,
    tokenize_shard,
    update_index,
    update_text_shards,
    write_text_shards,
)
from induction.parallel.threads import map_in_threads
from induction.storage.temporary_files import create_temporary_directory
from sensewright.progress import ignore_progress


def import_documents(documents, index_directory, progress=ignore_progress):
    """Add `documents` to the index in `index_directory`, and return the updated index."""
    with create_temporary_directory(index_directory) as staging_directory:
        with closing(DocumentMatcher(Index(index_directory), progress)) as matcher:
            shard_names = list(write_text_shards(matcher.filter_new(documents), staging_directory))
        if matcher.updates:
            shard_names = update_text_shards(staging_directory, shard_names, matcher.stored_count, matcher.updates)
        list(map_in_threads(partial(tokenize_shard, staging_directory), shard_names))
        (index_directory / "shards").mkdir(exist_ok=True)
        for path in staging_directory.glob("shards/*"):
            path.replace(index_directory / "shards" / path.name)
    stored_updates = {number: fields for number, fields in matcher.updates.items() if number < matcher.stored_count}
    try:
        if stored_updates:
            return update_index(stored_updates, shard_names, index_directory, progress)
        return commit_shards(index_directory, shard_names, progress)
    finally:
        discard_shards(index_directory, shard_names)

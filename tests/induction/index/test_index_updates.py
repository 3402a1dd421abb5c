import json

import numpy as np
import pytest

from induction.index import (
    Index,
    build_index,
    commit_shards,
    find_occurrences,
    remove_documents,
    tokenize_shard,
    write_text_shards,
)
from induction.index.manifest import MANIFEST_FILE_NAME
from induction.settings import RunSettings
from induction.workspace import Workspace
from sensewright.errors import UserError
from sensewright.records import Document
from sensewright.terms import Term
from tests.support.index_import import import_documents
from tests.support.synthetic_corpus import build_topic_documents

DOCUMENTS = build_topic_documents(count_per_topic=10)
PATIENT_NOTE = Document("note-77", "Mrs Zabrowski had PCA. Zabrowski went home.", patient="mrn-4410")


def dump_index(index):
    return (
        index.read_documents(range(index.document_count)),
        index.words.take(range(len(index.words))),
        index.get_word_ids(index.words.take(range(len(index.words)))).tolist(),
        index.get_words_at(np.arange(index.token_count)).tolist(),
        index.document_frequency.tolist(),
        index.patient_frequency.tolist(),
        find_occurrences(index, Term.from_name("PCA")).first.tolist(),
    )


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_incremental_import_equals_a_full_build(tmp_path):
    old_index = build_index(DOCUMENTS[:7], tmp_path / "parts")
    extended = import_documents(DOCUMENTS[7:], tmp_path / "parts")
    assert dump_index(extended) == dump_index(build_index(DOCUMENTS, tmp_path / "whole"))
    assert len(find_occurrences(old_index, Term.from_name("PCA"))) == 7


def test_import_skips_duplicates_and_renames_conflicting_ids(tmp_path):
    build_index([Document("1", "first")], tmp_path)
    for _ in range(2):
        index = import_documents([Document("1", "first"), Document("1", "other"), Document("2", "new")], tmp_path)
        assert index.read_documents(range(index.document_count)) == [
            Document("1", "first"),
            Document("1~2", "other"),
            Document("2", "new"),
        ]


def test_tokenise_and_commit_are_idempotent_and_order_independent(tmp_path):
    directory = tmp_path / "pieces"
    shard_names = list(write_text_shards(DOCUMENTS, directory))
    for name in shard_names[::-1] + shard_names:
        tokenize_shard(directory, name)
    commit_shards(directory, shard_names)
    assert len(shard_names) > 3
    assert dump_index(commit_shards(directory, shard_names)) == dump_index(build_index(DOCUMENTS, tmp_path / "whole"))


@pytest.mark.parametrize("write_index", [build_index, import_documents])
def test_failed_or_cancelled_import_leaves_files_unchanged(tmp_path, write_index):
    def read_truncated_file():
        yield from DOCUMENTS[5:]
        raise UserError("The file is truncated.")

    def cancel_at_the_end(stage, done, total):
        if total and done == total:
            raise UserError("Cancelled.")

    build_index(DOCUMENTS[:5], tmp_path)
    original_files = read_files(tmp_path)
    with pytest.raises(UserError, match="truncated"):
        write_index(read_truncated_file(), tmp_path)
    with pytest.raises(UserError, match="Cancelled"):
        write_index(DOCUMENTS[5:], tmp_path, cancel_at_the_end)
    assert read_files(tmp_path) == original_files


def test_remove_documents_erases_data_and_preserves_numbers(tmp_path):
    index = build_index([*DOCUMENTS[:4], PATIENT_NOTE, *DOCUMENTS[4:]], tmp_path)
    assert Workspace(index, RunSettings()).vectors.get_row("zabrowski") >= 0
    list(write_text_shards([PATIENT_NOTE], tmp_path))  # as a killed import leaves it

    updated_index = remove_documents(index.find_documents_by_field("patient", ["mrn-4410"]), tmp_path)

    assert updated_index.read_documents(range(21)) == [*DOCUMENTS[:4], Document("", ""), *DOCUMENTS[4:]]
    assert find_occurrences(updated_index, Term.from_name("PCA")).document.tolist() == [
        number for number in range(21) if number != 4
    ]
    with pytest.raises(UserError, match="corpus changed"):
        _ = Workspace(index, RunSettings()).vectors
    stored_bytes = b"".join(read_files(tmp_path).values()).lower()
    assert not any(secret in stored_bytes for secret in (b"zabrowsk", b"mrn-4410", b"note-77"))


def test_newer_index_version_is_rejected_without_changes(tmp_path):
    build_index(DOCUMENTS, tmp_path)
    (tmp_path / MANIFEST_FILE_NAME).write_text(json.dumps({"version": 2}))
    original_files = read_files(tmp_path)
    for open_index in (Index, lambda directory: build_index(DOCUMENTS, directory)):
        with pytest.raises(UserError, match="newer Sensewright"):
            open_index(tmp_path)
    assert read_files(tmp_path) == original_files

"""Writes shards: consecutive documents that are tokenised and read as a unit.

A shard has three files. `.text` holds the documents. `.tokens` holds their tokens under shard-local ids, so
that any worker can write it. `.link`, written at the commit, maps those ids to corpus-wide ones.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from induction.index.patients import compute_patient_keys, limit_patients_per_word
from induction.index.shard_files import get_shard_path
from induction.index.tokens import fold_case_array, tokenize_texts
from induction.storage.array_file import read_arrays, write_arrays
from sensewright.records import Document

MAX_SHARD_BYTES = 16_000_000
# Bounds the Python objects of a shard whose documents are very short.
MAX_SHARD_DOCUMENTS = 100_000
DOCUMENT_COLUMNS = tuple(field.name for field in fields(Document) if field.name != "has_generated_id")


def write_text_shards(documents: Iterable[Document], index_directory: Path) -> Iterator[str]:
    """Split `documents` into text shards, and yield the name of each once it is written."""
    batch: list[Document] = []
    batch_bytes = 0
    for document in documents:
        batch.append(document)
        batch_bytes += len(document.text if document.text.isascii() else document.text.encode())
        if batch_bytes >= MAX_SHARD_BYTES or len(batch) >= MAX_SHARD_DOCUMENTS:
            yield write_text_shard(batch, index_directory)
            batch, batch_bytes = [], 0
    if batch:
        yield write_text_shard(batch, index_directory)


def write_text_shard(documents: Sequence[Document], index_directory: Path) -> str:
    shard_name = uuid.uuid4().hex[:16]
    path = get_shard_path(index_directory, shard_name, "text")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    columns = {key: [getattr(document, key) for document in documents] for key in DOCUMENT_COLUMNS}
    write_arrays(path, {key: pa.array(values, pa.string()) for key, values in columns.items()})
    return shard_name


def update_text_shards(
    index_directory: Path, shard_names: Sequence[str], first_number: int, updates: Mapping[int, Mapping[str, str]]
) -> list[str]:
    """Apply field `updates` to shards that are not tokenised yet, and return the shards' new names.

    Documents are numbered from `first_number`. Updates of other numbers are ignored.
    """
    new_names = []
    for shard_name in shard_names:
        path = get_shard_path(index_directory, shard_name, "text")
        columns = read_arrays(path, long_lived=True)
        numbers = range(first_number, first_number + len(columns["id"]))
        first_number = numbers.stop
        if updates.keys().isdisjoint(numbers):
            new_names.append(shard_name)
            continue
        documents = map(Document, *(columns[key].to_pylist() for key in DOCUMENT_COLUMNS))
        updated = [
            apply_update(document, updates.get(number)) for number, document in zip(numbers, documents, strict=True)
        ]
        new_names.append(write_text_shard(updated, index_directory))
        path.unlink()
    return new_names


def apply_update(document: Document, update: Mapping[str, Any] | None) -> Document:
    return replace(document, **update) if update else document


def tokenize_shard(index_directory: Path, shard_name: str) -> None:
    """Write the token file of the text shard `shard_name`. Idempotent, and safe to run in any worker."""
    path = get_shard_path(index_directory, shard_name, "tokens")
    if path.exists():
        return
    columns = read_arrays(get_shard_path(index_directory, shard_name, "text"))
    tokens = tokenize_texts(columns["text"])
    words = fold_case_array(tokens.forms).dictionary_encode()
    word_count = len(words.dictionary)
    form_word = words.indices.to_numpy()
    form_count = np.bincount(tokens.form_ids, minlength=len(tokens.forms))

    postings = _sort_positions_by_word(form_word, tokens.form_ids)
    posting_bounds = np.append(0, np.bincount(form_word, form_count, word_count).cumsum()).astype(np.int32)
    posting_documents = np.repeat(
        np.arange(len(tokens.document_bounds) - 1, dtype=np.int32), np.diff(tokens.document_bounds)
    )[postings]
    is_first_in_document = np.diff(posting_documents, prepend=np.int32(-1)) != 0
    is_first_in_document[posting_bounds[:-1]] = True
    document_frequency = np.add.reduceat(is_first_in_document, posting_bounds[:-1], dtype=np.int32)

    patients = compute_patient_keys(columns["patient"].to_pylist())
    identified_words, identified_patients = np.zeros(0, np.int32), np.zeros(0, np.int64)
    if patients.any():
        pair_patients = patients[posting_documents[is_first_in_document]]
        identified_words = np.repeat(np.arange(word_count), document_frequency)[pair_patients > 0]
        identified_patients = pair_patients[pair_patients > 0]
    patient_words, patient_list = limit_patients_per_word(identified_words, identified_patients)
    write_arrays(
        path,
        {
            "form": _narrow_dtype(tokens.form_ids),
            "starts": _narrow_dtype(tokens.starts),
            "marks": tokens.punctuation,
            "bounds": tokens.document_bounds,
            "postings": postings,
            "posting_bounds": posting_bounds,
            "forms": tokens.forms,
            "form_word": form_word,
            "form_count": form_count.astype(np.int32),
            "document_frequency": document_frequency,
            "unnamed_frequency": document_frequency - np.bincount(identified_words, minlength=word_count),
            "patients": patients,
            "patient_words": patient_words,
            "patient_list": patient_list,
        },
    )


def _sort_positions_by_word(form_word: np.ndarray, form_ids: np.ndarray) -> np.ndarray:
    """Radix-sort token positions by word: numpy's stable sort is linear only on keys of up to 16 bits."""
    order = np.argsort(form_word.astype(np.uint16).take(form_ids), kind="stable").astype(np.int32)
    if form_word.max(initial=0) >> 16:
        high_bits = (form_word >> 16).astype(np.uint16).take(form_ids)
        order = order[np.argsort(high_bits[order], kind="stable")]
    return order


def _narrow_dtype(values: np.ndarray) -> np.ndarray:
    return values.astype(np.uint16) if values.max(initial=0) < 2**16 else values

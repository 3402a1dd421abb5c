"""Commits shards to an index, merging their vocabularies and counts into its catalogue."""

import uuid
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from induction.index.cleanup import delete_earlier_generations
from induction.index.index import Index
from induction.index.lexicon import compute_sort_keys
from induction.index.manifest import Manifest, ShardEntry, read_manifest, write_manifest
from induction.index.patients import MAX_PATIENTS_COUNTED, limit_patients_per_word
from induction.index.shard_files import get_shard_path
from induction.index.tokens import fold_case_array
from induction.storage.array_file import Arrays, read_arrays, write_arrays
from induction.storage.atomic_write import fsync_file
from induction.storage.locks import acquire_file_lock
from sensewright.progress import ProgressCallback, ignore_progress

_SHARD_BATCH_SIZE = 48
_STAGE = "Joining the index"


def commit_shards(
    index_directory: Path, shard_names: Sequence[str], progress: ProgressCallback = ignore_progress
) -> Index:
    """Append the tokenised `shard_names` in order. Shards already in the index are skipped."""
    with lock_index(index_directory, progress):
        manifest = read_manifest(index_directory)
        existing_shards = {shard.name for shard in manifest.shards} if manifest else set()
        new_shard_names = [name for name in shard_names if name not in existing_shards]
        if new_shard_names or not manifest:
            commit_generation(index_directory, new_shard_names, progress, base_manifest=manifest)
        return Index(index_directory)


def lock_index(index_directory: Path, progress: ProgressCallback) -> AbstractContextManager[None]:
    """Return the exclusive write lock of the index. Readers need no lock."""
    index_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    return acquire_file_lock(index_directory / "sensewright-index.lock", progress)


def commit_generation(
    index_directory: Path,
    shard_names: Sequence[str],
    progress: ProgressCallback,
    base_manifest: Manifest | None = None,
    source: str = "",
) -> None:
    """Commit the shards of `base_manifest` followed by `shard_names`. The caller must hold `lock_index`."""
    generation = uuid.uuid4().hex[:16]
    manifest = Manifest(generation, base_manifest.numbering if base_manifest else generation, ())
    catalogue = (
        read_arrays(base_manifest.get_catalogue_path(index_directory)) if base_manifest else _create_empty_catalogue()
    )
    entries = list(base_manifest.shards) if base_manifest else []
    for batch_start in range(0, len(shard_names), _SHARD_BATCH_SIZE):
        progress(_STAGE, batch_start, len(shard_names))
        batch = shard_names[batch_start : batch_start + _SHARD_BATCH_SIZE]
        shards = [read_arrays(get_shard_path(index_directory, name, "tokens")) for name in batch]
        links = _add_shards(catalogue, shards)
        for name, shard, link in zip(batch, shards, links, strict=True):
            write_arrays(get_shard_path(index_directory, name, manifest.link_suffix), link)
            entries.append(ShardEntry(name, len(shard["patients"]), len(shard["form"])))
    progress(_STAGE, len(shard_names), len(shard_names))
    write_arrays(manifest.get_catalogue_path(index_directory), _finalize_catalogue(catalogue))
    manifest = Manifest(generation, manifest.numbering, tuple(entries), source)
    if not source and (old_manifest := read_manifest(index_directory)):
        _fsync_new_files(index_directory, old_manifest, manifest)
    write_manifest(index_directory, manifest)
    delete_earlier_generations(index_directory, manifest)


def _fsync_new_files(index_directory: Path, old_manifest: Manifest, manifest: Manifest) -> None:
    """Flush new files before old ones are deleted, because the index may be the only copy of a corpus."""
    fsync_file(manifest.get_catalogue_path(index_directory))
    existing_shards = set(old_manifest.shards)
    for shard in manifest.shards:
        if shard not in existing_shards:
            fsync_file(get_shard_path(index_directory, shard.name, "text"))
            fsync_file(get_shard_path(index_directory, shard.name, "tokens"))
        if shard not in existing_shards or manifest.numbering != old_manifest.numbering:
            fsync_file(get_shard_path(index_directory, shard.name, manifest.link_suffix))


def _create_empty_catalogue() -> dict[str, Any]:
    int64_names = ("form_count", "document_frequency", "unnamed_frequency", "patients", "patient_list")
    return {
        **{name: pa.array([], pa.large_string()) for name in ("forms", "words")},
        **{name: np.zeros(0, np.int64) for name in int64_names},
        **{name: np.zeros(0, np.int32) for name in ("form_word", "patient_words", "word_order")},
        "word_keys": np.zeros(0, np.uint64),
        "document_bounds": np.zeros(1, np.int64),
    }


def _add_shards(catalogue: dict[str, Any], shards: Sequence[Arrays]) -> list[Arrays]:
    """Extend `catalogue` and return each shard's link arrays. Existing word and form ids do not change."""
    old_form_count = len(catalogue["forms"])
    catalogue["forms"], form_ids = _extend_vocabulary(catalogue["forms"], [shard["forms"] for shard in shards])
    catalogue["words"], (new_words,) = _extend_vocabulary(
        catalogue["words"], [fold_case_array(catalogue["forms"][old_form_count:])]
    )
    catalogue["form_word"] = np.append(catalogue["form_word"], new_words)
    for count_name, lexicon_name in (
        ("form_count", "forms"),
        ("document_frequency", "words"),
        ("unnamed_frequency", "words"),
    ):
        catalogue[count_name] = np.pad(
            catalogue[count_name], (0, len(catalogue[lexicon_name]) - len(catalogue[count_name]))
        )

    links: list[Arrays] = []
    patient_words, bounds = [catalogue["patient_words"]], [catalogue["document_bounds"]]
    for shard, forms in zip(shards, form_ids, strict=True):
        form_word = catalogue["form_word"][forms]
        words = np.empty(len(shard["document_frequency"]), np.int32)
        words[shard["form_word"]] = form_word
        order = np.argsort(words).astype(np.int32)
        spans = shard["posting_bounds"][order[:, None] + [0, 1]]
        links.append({"form": forms, "form_word": form_word, "sorted_words": words[order], "posting_spans": spans})
        catalogue["form_count"][forms] += shard["form_count"]
        for count_name in ("document_frequency", "unnamed_frequency"):
            catalogue[count_name][words] += shard[count_name]
        patient_words.append(words[shard["patient_words"]])
        bounds.append(bounds[-1][-1] + shard["bounds"][1:])
    for name in ("patients", "patient_list"):
        catalogue[name] = np.concatenate([catalogue[name], *(shard[name] for shard in shards)])
    catalogue["document_bounds"] = np.concatenate(bounds)
    catalogue["patient_words"], catalogue["patient_list"] = limit_patients_per_word(
        np.concatenate(patient_words), catalogue["patient_list"]
    )
    return links


def _extend_vocabulary(vocabulary: pa.Array, string_arrays: Sequence[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """Return `vocabulary` with the new strings of `string_arrays` appended, and each array encoded as ids."""
    encoded = pa.concat_arrays(string_arrays).dictionary_encode()
    # There can be millions of known strings, and a lookup is much cheaper than encoding them again.
    slots = pc.index_in(vocabulary, encoded.dictionary).fill_null(-1).to_numpy()
    ids = np.full(len(encoded.dictionary), -1, np.int32)
    ids[slots[slots >= 0]] = np.flatnonzero(slots >= 0)
    new_slots = np.flatnonzero(ids < 0)
    ids[new_slots] = len(vocabulary) + np.arange(len(new_slots))
    split_points = np.cumsum([len(strings) for strings in string_arrays])[:-1]
    return pa.concat_arrays([vocabulary, encoded.dictionary.take(new_slots)]), np.split(
        ids[encoded.indices.to_numpy()], split_points
    )


def _finalize_catalogue(catalogue: dict[str, Any]) -> Arrays:
    word_count = len(catalogue["words"])
    old_word_count = len(catalogue["word_keys"])
    keys = compute_sort_keys(catalogue["words"][old_word_count:])
    order = np.argsort(keys)
    insertion_points = catalogue["word_keys"].searchsorted(keys[order])
    patient_counts = catalogue["unnamed_frequency"] + np.bincount(catalogue["patient_words"], minlength=word_count)
    anonymous_keys = -1 - np.arange(len(catalogue["patients"]))
    return catalogue | {
        "word_keys": np.insert(catalogue["word_keys"], insertion_points, keys[order]),
        "word_order": np.insert(catalogue["word_order"], insertion_points, order + old_word_count),
        "word_count": np.bincount(catalogue["form_word"], catalogue["form_count"], word_count).astype(np.int64),
        "patient_frequency": np.minimum(patient_counts, MAX_PATIENTS_COUNTED).astype(np.uint8),
        "patients": np.where(catalogue["patients"] > 0, catalogue["patients"], anonymous_keys),
    }

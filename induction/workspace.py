"""State shared by the terms of a run: the index, the settings, the word vectors and cached arrays."""

import hashlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from induction.index import Index
from induction.index.manifest import CorpusChangedError, read_manifest
from induction.privacy.shareable_words import RULE_VERSION, find_shareable_words
from induction.settings import RunSettings
from induction.stop_words import STOP_WORDS
from induction.storage.array_file import Arrays, read_arrays, write_arrays
from induction.storage.locks import acquire_file_lock
from induction.vectors import WordVectors, build_vectors, compute_vectors_key
from sensewright.progress import ProgressCallback, ignore_progress
from sensewright.terms import Term


class Workspace:
    """Per-word arrays have one extra element at the end, so that the word id -1 (no word) can index them."""

    def __init__(self, index: Index, settings: RunSettings, progress: ProgressCallback = ignore_progress) -> None:
        self.index = index
        self.settings = settings
        self.progress = progress
        self.vectors_key = compute_vectors_key(settings)
        self._loaded_arrays: dict[str, dict[str, Any]] = {}

    def get_or_build_arrays(self, name: str, build_arrays: Callable[[], Arrays], *key: object) -> dict[str, Any]:
        """Return the arrays cached on disk as `name`. On a miss, one process calls `build_arrays`.

        `key` must list everything that the arrays depend on, other than the corpus.
        """
        path = self.get_cache_path(name, *key)
        if path.stem not in self._loaded_arrays:
            if not path.exists():
                self._build_cache_file(path, build_arrays)
            self._loaded_arrays[path.stem] = read_arrays(path, long_lived=True)
        return self._loaded_arrays[path.stem]

    def get_cache_path(self, name: str, *key: object) -> Path:
        stem = f"{name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
        return self.index.manifest.get_cache_directory(self.index.directory) / f"{stem}.arrays"

    def _build_cache_file(self, path: Path, build_arrays: Callable[[], Arrays]) -> None:
        self._require_unchanged_corpus()
        path.parent.mkdir(exist_ok=True)
        with acquire_file_lock(path.with_suffix(".lock"), self.progress), self.index.disable_shard_cache():
            if not path.exists():
                arrays = build_arrays()
                self._require_unchanged_corpus()
                write_arrays(path, arrays)

    def _require_unchanged_corpus(self) -> None:
        """Prevent data derived from removed documents from being written to disk again."""
        if read_manifest(self.index.directory) != self.index.manifest:
            raise CorpusChangedError

    def create_rng(self, term: Term) -> np.random.Generator:
        """Return a generator that depends only on the seed and `term`, and not on the worker process."""
        return np.random.default_rng([self.settings.seed, *term.name.encode()])

    @cached_property
    def vectors(self) -> WordVectors:
        return WordVectors(self._vector_arrays["words"].to_pylist(), self.vector_matrix)

    @property
    def vector_matrix(self) -> np.ndarray:
        """`vectors.matrix`, without the cost of decoding the words."""
        return self._vector_arrays["matrix"]

    @property
    def vector_rows(self) -> np.ndarray:
        """Each word's row in the vectors, or -1."""
        return self._vector_arrays["vector_rows"]

    @property
    def row_word_ids(self) -> np.ndarray:
        """The word id of each row of the vectors, or -1 if the word is not in the corpus."""
        return self._vector_arrays["row_words"]

    @property
    def is_content_word(self) -> np.ndarray:
        """Whether each word has a letter, is longer than one character, and is no stop word."""
        return self._word_flags["is_content"]

    @property
    def is_profile_word(self) -> np.ndarray:
        """Whether each word is allowed in a profile: a shareable content word."""
        return self._word_flags["may_show"]

    @property
    def is_shareable(self) -> np.ndarray:
        """Whether each word may appear outside its passage. See `induction.privacy.shareable_words`."""
        return self._word_flags["is_shareable"]

    @cached_property
    def _vector_arrays(self) -> Arrays:
        def build_arrays() -> Arrays:
            vectors = build_vectors(self.index, self.settings, self.progress)
            words = pa.array(vectors.words, pa.large_string())
            rows = pc.index_in(self.index.words.array, words).fill_null(-1).to_numpy()
            row_words = np.full(len(words), -1, np.int32)
            row_words[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
            rows = np.append(rows, np.int32(-1))
            return {"words": words, "matrix": vectors.matrix, "vector_rows": rows, "row_words": row_words}

        return self.get_or_build_arrays("vectors", build_arrays, self.vectors_key)

    @cached_property
    def _word_flags(self) -> Arrays:
        def build_arrays() -> Arrays:
            words = self.index.words.array
            is_content = pc.utf8_length(words).to_numpy() > 1
            is_content &= ~pc.utf8_is_numeric(words).to_numpy(zero_copy_only=False)
            is_content = np.append(is_content, False)
            is_content[self.index.get_word_ids(sorted(STOP_WORDS))] = False
            is_shareable = np.append(find_shareable_words(self.index), False)
            return {"is_content": is_content, "is_shareable": is_shareable, "may_show": is_content & is_shareable}

        return self.get_or_build_arrays("word-flags", build_arrays, sorted(STOP_WORDS), RULE_VERSION)

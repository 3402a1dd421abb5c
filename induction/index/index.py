"""Read access to an index.

A position is a token's number in the whole corpus. A form is a token as written, and a word is a
case-folded form; both are identified by ids. Methods are vectorised and visit each shard once per call.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from induction.index.lexicon import Lexicon, concatenate_ranges, find_string_ids
from induction.index.manifest import read_manifest
from induction.index.phrase_search import PhraseSearch
from induction.index.shard import Shard
from induction.index.shard_files import ShardFiles
from induction.index.shard_writing import DOCUMENT_COLUMNS
from induction.index.tokens import fold_case
from induction.parallel.memory import release_memory
from induction.storage.array_file import read_arrays
from sensewright.errors import UserError
from sensewright.records import DUPLICATE_ID_SUFFIX, Document
from sensewright.snippets import split_window

IntSequence = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Snippet:
    document_id: str
    left: str
    hit: str
    right: str


class Index:
    """A snapshot of the corpus at the time of opening."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory = Path(directory)
        manifest = read_manifest(directory)
        if manifest is None:
            raise UserError(f"{directory} contains no index.")
        self.manifest = manifest
        self._catalogue = catalogue = read_arrays(manifest.get_catalogue_path(directory), long_lived=True)
        self.forms = Lexicon(catalogue["forms"])
        self.words = Lexicon(catalogue["words"])
        self.form_word_ids: np.ndarray = catalogue["form_word"]
        self.form_counts: np.ndarray = catalogue["form_count"]
        self.word_counts: np.ndarray = catalogue["word_count"]
        self.document_frequency: np.ndarray = catalogue["document_frequency"]
        # Capped at MAX_PATIENTS_COUNTED. In both arrays, a document without a patient id is its own patient.
        self.patient_frequency: np.ndarray = catalogue["patient_frequency"]
        self.patient_keys: np.ndarray = catalogue["patients"]
        self.document_bounds: np.ndarray = catalogue["document_bounds"]
        self.document_count = len(self.patient_keys)
        self.token_count = int(self.document_bounds[-1])

        self._files = ShardFiles(directory, manifest)
        self._first_documents = [0, *accumulate(entry.documents for entry in manifest.shards)]
        self._first_positions = [0, *accumulate(entry.tokens for entry in manifest.shards)]
        self.shards = [
            Shard(entry.name, self._first_documents[number], self._first_positions[number], self._files)
            for number, entry in enumerate(manifest.shards)
        ]

    def close(self) -> None:
        """Unmap the shard files. They are reopened on demand."""
        self._files.close()

    @contextmanager
    def use_read_callback(self, on_read: Callable[[], None]) -> Iterator[None]:
        """Call `on_read` whenever a shard is read. It can raise to cancel the read."""
        previous, self._files.on_read = self._files.on_read, on_read
        try:
            yield
        finally:
            self._files.on_read = previous

    @contextmanager
    def disable_shard_cache(self) -> Iterator[None]:
        """Stop keeping shards mapped, to save memory during a single pass over the corpus."""
        self.close()
        previous, self._files.is_cache_enabled = self._files.is_cache_enabled, False
        try:
            yield
        finally:
            self._files.is_cache_enabled = previous
            release_memory()

    def get_word_id(self, text: str) -> int:
        return int(self.get_word_ids([text])[0])

    def get_word_ids(self, texts: Sequence[str]) -> np.ndarray:
        """Return the word id of each of `texts`, ignoring case; -1 if it is not in the corpus."""
        keys, order = self._catalogue["word_keys"], self._catalogue["word_order"]
        return find_string_ids(self.words.array, keys, order, [fold_case(text) for text in texts])

    def get_word_forms(self, word: int) -> np.ndarray:
        return np.flatnonzero(self.form_word_ids == word)

    def find_word_positions(self, word: int) -> np.ndarray:
        return self.find_phrase_positions([word])

    def find_phrase_positions(self, words: IntSequence) -> np.ndarray:
        """Return the start positions of the sequence `words`, ignoring punctuation between them."""
        return self.find_phrases([words])[1]

    def find_phrases(self, phrases: Sequence[IntSequence], shard_stride: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Return the phrase index and start position of each match of `phrases`, sorted in that order.

        With `shard_stride` n, only every nth shard is searched.
        """
        search = PhraseSearch(phrases, self.word_counts)
        matches = [np.zeros((2, 0), np.int64)]
        for shard in self.shards[::shard_stride]:
            phrase_indices, local_positions = search.search_shard(shard)
            matches.append(np.stack([phrase_indices, local_positions + shard.first_position]))
        phrase_indices, positions = np.concatenate(matches, axis=1)
        order = np.argsort(phrase_indices, kind="stable")
        return phrase_indices[order], positions[order]

    def get_document_numbers(self, positions: IntSequence) -> np.ndarray:
        return np.searchsorted(self.document_bounds, positions, "right") - 1

    def get_words_at(self, positions: IntSequence) -> np.ndarray:
        return self._gather_token_values(Shard.get_words, positions, np.int32(-1))

    def get_forms_at(self, positions: IntSequence) -> np.ndarray:
        return self._gather_token_values(Shard.get_forms, positions, np.int32(-1))

    def get_offsets_at(self, positions: IntSequence) -> np.ndarray:
        """Return each token's offset in its document, in code points."""
        return self._gather_token_values(Shard.get_offsets, positions, np.int32(-1))

    def get_punctuation_at(self, positions: IntSequence) -> np.ndarray:
        """Return the `Punctuation` flags that follow each token."""
        return self._gather_token_values(Shard.get_punctuation, positions, np.uint8(0))

    def get_document_words(self, documents: IntSequence) -> tuple[np.ndarray, np.ndarray]:
        """Return `(words, bounds)`, where `words[bounds[i] : bounds[i + 1]]` are those of `documents[i]`."""
        documents = np.asarray(documents, np.int64)
        starts, stops = self.document_bounds[documents], self.document_bounds[documents + 1]
        bounds = np.append(0, np.cumsum(stops - starts))
        words = np.empty(bounds[-1], np.int32)
        for shard, selection in self._group_by_shard(documents, self._first_documents):
            shard_words = shard.get_words(
                concatenate_ranges(starts[selection] - shard.first_position, stops[selection] - shard.first_position)
            )
            if isinstance(selection, slice):
                words[bounds[selection.start] : bounds[selection.stop]] = shard_words
            else:
                words[concatenate_ranges(bounds[selection], bounds[selection + 1])] = shard_words
        return words, bounds

    def read_column(self, name: str, documents: IntSequence) -> list[str]:
        """Return the `Document` field `name` of each of `documents`."""
        documents = np.asarray(documents, np.int64)
        if len(documents) and not 0 <= documents.min() <= documents.max() < self.document_count:
            raise IndexError(f"Document numbers must be from 0 to {self.document_count - 1}.")
        values = np.empty(len(documents), object)
        for shard, selection in self._group_by_shard(documents, self._first_documents):
            unique_rows, inverse = np.unique(documents[selection] - shard.first_document, return_inverse=True)
            values[selection] = np.array(shard.read_values(name, unique_rows), object)[inverse]
        return values.tolist()

    def read_texts(self, documents: IntSequence) -> list[str]:
        return self.read_column("text", documents)

    def read_documents(self, numbers: IntSequence) -> list[Document]:
        return list(map(Document, *(self.read_column(name, numbers) for name in DOCUMENT_COLUMNS)))

    def read_document(self, number: int) -> Document:
        return self.read_documents([number])[0]

    @property
    def active_document_count(self) -> int:
        """The number of documents that have not been removed."""
        return self.document_count - len(self.find_documents_by_field("id", [""]))

    def find_documents_by_field(self, name: str, values: Sequence[str]) -> np.ndarray:
        """Return the numbers of the documents whose field `name` has one of `values`."""
        numbers = [_find_rows(shard.read_column(name), values) + shard.first_document for shard in self.shards]
        return np.concatenate([np.zeros(0, np.int64), *numbers])

    def find_documents_by_source_id(self, ids: Sequence[str]) -> np.ndarray:
        """Return the document numbers imported under one of `ids`, including ID~2 and retained ids."""
        numbers = [self.find_documents_by_field("id", ids)]
        retained_ids = list(filter(None, ids))
        for shard in self.shards:
            retained = shard.read_column("retained_id")
            rows = (
                _find_rows(_strip_repeat_suffixes(shard.read_column("id")), ids),
                _find_rows(retained, retained_ids),
                _find_rows(_strip_repeat_suffixes(retained), retained_ids),
            )
            numbers.append(np.concatenate(rows) + shard.first_document)
        return np.unique(np.concatenate(numbers))

    def read_snippets(
        self, document: IntSequence, start: IntSequence, end: IntSequence, width: int = 120
    ) -> list[Snippet]:
        """Return each span with up to `width` characters of context on each side."""
        return [
            Snippet(name, *split_window(text, span_start, span_end, width, width))
            for name, text, span_start, span_end in zip(
                self.read_column("id", document), self.read_texts(document), map(int, start), map(int, end), strict=True
            )
        ]

    def _gather_token_values(
        self, read_values: Callable[[Shard, np.ndarray], np.ndarray], positions: IntSequence, fill_value: np.generic
    ) -> np.ndarray:
        positions = np.asarray(positions, np.int64)
        flat_positions = positions.ravel()
        values = np.full(len(flat_positions), fill_value)
        valid_indices = np.flatnonzero((flat_positions >= 0) & (flat_positions < self.token_count))
        flat_positions = flat_positions[valid_indices]
        for shard, selection in self._group_by_shard(flat_positions, self._first_positions):
            values[valid_indices[selection]] = read_values(shard, flat_positions[selection] - shard.first_position)
        return values.reshape(positions.shape)

    def _group_by_shard(
        self, numbers: np.ndarray, shard_starts: list[int]
    ) -> Iterator[tuple[Shard, np.ndarray | slice]]:
        """Yield each shard that contains some of `numbers` (documents or positions), with their indices."""
        shard_indices = np.searchsorted(shard_starts, numbers, "right") - 1
        order = None if (shard_indices[1:] >= shard_indices[:-1]).all() else np.argsort(shard_indices, kind="stable")
        group_bounds = np.searchsorted(shard_indices, np.arange(len(shard_starts)), sorter=order).tolist()
        for shard, start, stop in zip(self.shards, group_bounds, group_bounds[1:], strict=False):
            if start < stop:
                yield shard, slice(start, stop) if order is None else order[start:stop]


def _strip_repeat_suffixes(ids: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(ids, DUPLICATE_ID_SUFFIX, "")


def _find_rows(column: pa.Array, values: Sequence[str]) -> np.ndarray:
    return np.flatnonzero(pc.is_in(column, pa.array(values, column.type)).to_numpy(zero_copy_only=False))

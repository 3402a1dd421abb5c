from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from induction.index.shard_files import ShardFiles


@dataclass(frozen=True)
class Shard:
    """A committed shard. Positions and document numbers are relative to its start."""

    name: str
    first_document: int
    first_position: int
    files: ShardFiles

    def get_forms(self, positions: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self._get_link_array("form").take(self._get_token_array("form")[positions])

    def get_words(self, positions: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self._get_link_array("form_word").take(self._get_token_array("form")[positions])

    def get_offsets(self, positions: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return character offsets in the narrowest integer type; widen them before arithmetic."""
        return self.files.map_array(self.name, "tokens", "starts", use_cache=False)[positions]

    def get_punctuation(self, positions: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self._get_token_array("marks")[positions]

    def get_document_bounds(self) -> np.ndarray:
        return self._get_token_array("bounds")

    def find_word_positions(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the index into `words` and the position of each occurrence, sorted in that order."""
        sorted_words = self._get_link_array("sorted_words")
        slots = sorted_words.searchsorted(words.astype(np.int32))
        present_indices = (
            np.flatnonzero(sorted_words.take(slots, mode="clip") == words) if len(sorted_words) else slots[:0]
        )
        if not len(present_indices):
            return present_indices, present_indices
        spans = self._get_link_array("posting_spans").reshape(-1, 2)[slots[present_indices]]
        postings = b"".join(self.files.read_spans(self.name, "tokens", "postings", spans.tolist()))
        return np.repeat(present_indices, spans[:, 1] - spans[:, 0]), np.frombuffer(postings, np.int32).astype(np.int64)

    def read_texts(self) -> pa.Array:
        return self.read_column("text")

    def read_column(self, name: str) -> pa.Array:
        """Return the `Document` field `name` of all documents; empty if the shard predates the field."""
        if not self.files.has_array(self.name, "text", name):
            return pa.repeat("", len(self.read_column("id")))
        offsets = self.files.map_array(self.name, "text", f"{name} offsets")
        data = self.files.map_array(self.name, "text", name, use_cache=not name.endswith("text"))
        return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))

    def read_values(self, name: str, documents: np.ndarray) -> list[str]:
        """Return the `Document` field `name` of each of `documents`."""
        if name != "text":
            return self.read_column(name).take(documents).to_pylist()
        offsets = self.files.map_array(self.name, "text", "text offsets")
        spans = zip(offsets[documents].tolist(), offsets[documents + 1].tolist(), strict=True)
        return [text.decode() for text in self.files.read_spans(self.name, "text", "text", spans)]

    def _get_token_array(self, name: str) -> np.ndarray:
        return self.files.map_array(self.name, "tokens", name)

    def _get_link_array(self, name: str) -> np.ndarray:
        return self.files.map_array(self.name, "link", name)

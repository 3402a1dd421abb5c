"""Ranking a corpus's documents by similarity to a passage or a sense, as Toddenroth proposes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from induction.homonyms.document_vectors import average_rows
from induction.index import Index, split_words
from induction.settings import RunSettings
from induction.storage.array_file import Arrays
from induction.vectors import normalize_rows
from induction.workspace import Workspace
from sensewright.progress import ProgressCallback, ignore_progress

_CACHE_NAME, _CACHE_VERSION = "document-vectors", 1
_DOCUMENT_BATCH_SIZE = 4096
_TOKEN_BATCH_SIZE = 500_000


class DocumentSpace:
    """Embeds a text as the idf-weighted mean of its content words' vectors, centred on the corpus.

    Document vectors are cached with the index as int8, and memory-mapped.
    """

    def __init__(self, index: Index, progress: ProgressCallback = ignore_progress) -> None:
        self.index, self._progress = index, progress
        self._workspace = Workspace(index, RunSettings(), progress)
        self._cache_key = (self._workspace.vectors_key, _CACHE_VERSION)

    @property
    def is_prepared(self) -> bool:
        return self._workspace.get_cache_path(_CACHE_NAME, *self._cache_key).exists()

    def load_arrays(self) -> Arrays:
        return self._workspace.get_or_build_arrays(_CACHE_NAME, self._build_arrays, *self._cache_key)

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Return the normalized mean of the unit vectors of `texts`, or zeros if no word has a vector."""
        tokenised_texts = [split_words(text) for text in texts]
        word_ids = self.index.get_word_ids([word for text in tokenised_texts for word in text])
        bounds = np.cumsum([0, *map(len, tokenised_texts)])
        vectors = normalize_rows(average_rows(self.load_arrays()["words"], self._vector_rows[word_ids], bounds))
        return normalize_rows(vectors.sum(axis=0))

    def rank_documents(
        self,
        query: np.ndarray,
        limit: int,
        candidates: np.ndarray | None = None,
        competing_queries: Sequence[np.ndarray] = (),
    ) -> list[tuple[int, float]]:
        """Return the top `limit` (document, score) pairs, skipping those with no vector (e.g. erased).

        The score is the cosine to `query`, minus the highest cosine to any of `competing_queries`. For unit
        means, that is the paper's projection on the difference of two means.
        """
        arrays, queries = self.load_arrays(), np.stack([query, *competing_queries], axis=1)
        documents = (
            np.flatnonzero(arrays["scale"]) if candidates is None else candidates[arrays["scale"][candidates] > 0]
        )
        scores = np.empty(len(documents), np.float32)
        for start in range(0, len(documents), _DOCUMENT_BATCH_SIZE):
            batch = documents[start : start + _DOCUMENT_BATCH_SIZE]
            cosines = arrays["documents"][batch].astype(np.float32) @ queries * arrays["scale"][batch, None]
            scores[start : start + len(batch)] = cosines[:, 0] - (
                cosines[:, 1:].max(axis=1) if competing_queries else 0
            )
        min_score = np.partition(scores, -limit)[-limit] if len(scores) > limit else -np.inf
        top_indices = np.flatnonzero(scores >= min_score)
        top_indices = top_indices[np.argsort(-scores[top_indices], kind="stable")[:limit]]
        return list(zip(documents[top_indices].tolist(), scores[top_indices].tolist(), strict=True))

    @cached_property
    def _vector_rows(self) -> np.ndarray:
        return np.where(self._workspace.is_content_word, self._workspace.vector_rows, -1)

    def _build_arrays(self) -> Arrays:
        index, matrix = self.index, self._compute_weighted_vectors()
        documents = np.zeros((index.document_count, matrix.shape[1]), np.int8)
        scale = np.zeros(index.document_count, np.float32)
        for batch in self._iter_document_batches():
            self._progress("Averaging each document's words", batch[0], index.document_count)
            words, bounds = index.get_document_words(batch)
            means = average_rows(matrix, self._vector_rows[words], bounds)
            quantized = np.rint(127 * means / np.abs(means).max(axis=1, keepdims=True).clip(min=1e-20))
            norms = np.linalg.norm(quantized, axis=1)
            documents[batch], scale[batch] = quantized, (norms > 0) / norms.clip(min=1)
        return {"words": matrix, "documents": documents, "scale": scale}

    def _compute_weighted_vectors(self) -> np.ndarray:
        matrix, words = self._workspace.vector_matrix, self._workspace.row_word_ids
        idf = np.log1p(self.index.document_count / self.index.document_frequency[words]).astype(np.float32)
        weights = idf * self.index.word_counts[words] * self._workspace.is_content_word[words]
        centre = (weights / max(weights.sum(), 1)).astype(np.float32) @ matrix
        return (matrix - centre) * idf[:, None]

    def _iter_document_batches(self) -> Iterator[np.ndarray]:
        """Yield ranges of document numbers, limited in both document count and token count."""
        document_count, bounds = self.index.document_count, self.index.document_bounds
        token_boundaries = np.searchsorted(bounds, np.arange(0, bounds[-1], _TOKEN_BATCH_SIZE))
        boundaries = np.unique(
            np.r_[token_boundaries, np.arange(0, document_count, _DOCUMENT_BATCH_SIZE), document_count]
        )
        return (np.arange(start, stop) for start, stop in pairwise(boundaries.tolist()))

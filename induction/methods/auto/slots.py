"""Slot vectors: embeddings of the words that could replace a term, given its two adjacent words.

"Swollen" and "amputated" share no topic, but the same words follow them. Word vectors ignore word order,
so they do not capture this.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from induction.features.word_space import whiten_vectors
from induction.index import Index, Punctuation
from induction.index.lexicon import concatenate_ranges
from induction.vectors import normalize_rows
from induction.vectors.counts import compute_positive_pmi
from induction.vectors.truncated_svd import compute_left_singular_vectors
from induction.workspace import Workspace
from sensewright.progress import ignore_progress

_VERSION = 1
_DIMENSIONS = 64
_MAX_WORDS = 30_000
_MAX_TOKENS, _CHUNK_COUNT = 5_000_000, 100  # sampled in evenly spaced chunks


@dataclass(frozen=True)
class SlotVectors:
    """A vector's norm is the word's surprisal. The last row is zero."""

    vector_rows: np.ndarray  # (words + 1,): each word's row, or -1
    successor_vectors: np.ndarray  # (rows + 1, dimensions): embeds the words that follow the word
    predecessor_vectors: np.ndarray  # embeds the words that precede it

    def embed_slots(self, left_ids: np.ndarray, right_ids: np.ndarray) -> np.ndarray:
        left_rows, right_rows = self.vector_rows[left_ids], self.vector_rows[right_ids]
        return np.hstack([self.successor_vectors[left_rows], self.predecessor_vectors[right_rows]])


def get_slot_vectors(workspace: Workspace) -> SlotVectors:
    arrays = workspace.get_or_build_arrays("auto-slots", lambda: _build_arrays(workspace.index), _VERSION)
    return SlotVectors(arrays["rows"], arrays["after"], arrays["before"])


def _build_arrays(index: Index) -> dict[str, np.ndarray]:
    word_ids = np.argsort(-index.word_counts, kind="stable")[:_MAX_WORDS]
    rows = np.full(len(index.word_counts) + 1, -1, np.int32)
    rows[word_ids] = np.arange(len(word_ids))
    bigram_counts, counts = _count_bigrams(index, rows, len(word_ids)), index.word_counts[word_ids]
    surprisal = np.log((index.token_count + 1) / counts.clip(1))

    def embed_counts(bigram_counts: sparse.csr_matrix) -> np.ndarray:
        if not bigram_counts.nnz:
            return np.zeros((len(word_ids) + 1, _DIMENSIONS), np.float32)
        pmi = compute_positive_pmi([bigram_counts])
        unit_vectors = normalize_rows(compute_left_singular_vectors(pmi, _DIMENSIONS, 0, ignore_progress))
        is_nonzero = unit_vectors.any(axis=1)
        whitened = normalize_rows(whiten_vectors(unit_vectors, is_nonzero * counts**0.75))
        scaled = whitened * (is_nonzero * surprisal)[:, None]
        return np.pad(scaled, ((0, 1), (0, 0))).astype(np.float32)

    return {"rows": rows, "after": embed_counts(bigram_counts.copy()), "before": embed_counts(bigram_counts.T.tocsr())}


def _count_bigrams(index: Index, rows: np.ndarray, size: int) -> sparse.csr_matrix:
    """Count how often the column's word follows the row's word without punctuation between them."""
    chunk_bounds = np.linspace(0, index.token_count, _CHUNK_COUNT + 1).astype(np.int64)
    positions = concatenate_ranges(
        chunk_bounds[:-1], np.minimum(chunk_bounds[1:], chunk_bounds[:-1] + _MAX_TOKENS // _CHUNK_COUNT)
    )
    token_rows, marks = rows[index.get_words_at(positions)], index.get_punctuation_at(positions)[:-1]
    is_bigram = ((marks == 0) | (marks == Punctuation.JOINED)) & (np.diff(positions) == 1)
    is_bigram &= (token_rows[:-1] >= 0) & (token_rows[1:] >= 0)
    ones = np.ones(is_bigram.sum(), np.float32)
    return sparse.csr_matrix((ones, (token_rows[:-1][is_bigram], token_rows[1:][is_bigram])), (size, size))

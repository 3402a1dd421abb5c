"""Count-based vectors: positive PMI of co-occurring words, reduced by a randomized SVD.

Follows Levy, Goldberg and Dagan (2015): frequent words are subsampled, context counts are smoothed, and the
singular values are split evenly between words and contexts.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from induction.index import Index, Shard
from induction.index.lexicon import concatenate_ranges
from induction.parallel.threads import map_in_threads
from induction.settings import RunSettings
from induction.vectors.truncated_svd import compute_left_singular_vectors
from induction.vectors.word_vectors import WordVectors, normalize_rows
from sensewright.progress import ProgressCallback

DIMENSIONS = 100
WINDOW = 5
SMOOTHING = 0.75
# A word's row and a context's column share one 32-bit number, which sorts fast.
_CONTEXT_BITS = 15
MAX_CONTEXTS = 2**_CONTEXT_BITS
MAX_WORDS = 2 ** (32 - _CONTEXT_BITS) - 1
MIN_WORD_COUNT = 5
# Up to this many tokens, MIN_WORD_COUNT does not apply.
SMALL_CORPUS_TOKENS = 200_000
# Words above this relative frequency are subsampled, as in word2vec.
SUBSAMPLING_THRESHOLD = 1e-4
# Limit on counted tokens, after subsampling. A larger corpus contributes a sample of its documents.
MAX_TOKENS = 10_000_000
_TOKENS_PER_BLOCK = 400_000
_NO_PAIR = np.uint32(2**32 - 1)


def build_vectors(index: Index, settings: RunSettings, progress: ProgressCallback) -> WordVectors:
    min_count = MIN_WORD_COUNT if index.token_count > SMALL_CORPUS_TOKENS else 1
    frequent_words = np.flatnonzero(index.word_counts >= min_count)
    words = frequent_words[np.argsort(-index.word_counts[frequent_words], kind="stable")][:MAX_WORDS]
    if not len(words):
        return WordVectors([], np.zeros((0, DIMENSIONS), np.float32))
    rows = _subsample_corpus(index, words, settings.seed, progress)
    blocks = compute_positive_pmi(count_pairs(rows, len(words), progress))
    matrix = compute_left_singular_vectors(blocks, DIMENSIONS, settings.seed, progress)
    has_vector = matrix.any(axis=1)
    return WordVectors(index.words.take(words[has_vector]), normalize_rows(matrix[has_vector]))


def _subsample_corpus(index: Index, words: np.ndarray, seed: int, progress: ProgressCallback) -> np.ndarray:
    """Return the vector row of each sampled token, with `WINDOW` times -1 between documents."""
    counts = index.word_counts[words]
    threshold = SUBSAMPLING_THRESHOLD * max(index.token_count, SMALL_CORPUS_TOKENS)
    keep_probabilities = np.zeros(len(index.words), np.float32)
    keep_probabilities[words] = np.minimum(np.sqrt(threshold / counts), 1)
    document_share = MAX_TOKENS / (keep_probabilities[words] @ counts)
    word_rows = np.full(len(index.words), -1, np.int32)
    word_rows[words] = np.arange(len(words))

    def subsample_shard(shard: Shard) -> np.ndarray:
        rng = np.random.default_rng([seed, shard.first_document])
        bounds = shard.get_document_bounds()
        sampled_documents = np.flatnonzero(rng.random(len(bounds) - 1) < document_share)
        tokens = shard.get_words(concatenate_ranges(bounds[sampled_documents], bounds[sampled_documents + 1]))
        sampled_tokens = np.flatnonzero(rng.random(len(tokens), np.float32) < keep_probabilities.take(tokens))
        ends = np.searchsorted(sampled_tokens, np.cumsum(np.diff(bounds)[sampled_documents]))
        return np.insert(word_rows.take(tokens.take(sampled_tokens)), np.repeat(ends, WINDOW), -1)

    shard_samples = [np.full(WINDOW, -1, np.int32)]
    for shard_number, sample in enumerate(map_in_threads(subsample_shard, index.shards)):
        progress("Sampling text for vectors", shard_number, len(index.shards))
        shard_samples.append(sample)
    return np.concatenate(shard_samples)


def count_pairs(rows: np.ndarray, word_count: int, progress: ProgressCallback) -> list[sparse.csr_matrix]:
    """Return the word-by-context co-occurrence counts of `rows` as blocks of matrix rows."""
    context_count = min(word_count, MAX_CONTEXTS)
    contexts = np.where((rows >= 0) & (rows < context_count), rows, -1).astype(np.int32).view(np.uint32)
    windows = np.lib.stride_tricks.sliding_window_view(contexts, 2 * WINDOW + 1)
    block_bounds = _compute_block_bounds(np.bincount(rows + 1, minlength=word_count + 1)[1:])
    centres = rows[WINDOW:-WINDOW].view(np.uint32)

    def count_block(span: tuple[int, int]) -> sparse.csr_matrix:
        first_row, stop_row = span
        positions = np.flatnonzero(centres - np.uint32(first_row) < stop_row - first_row)
        keys = windows[positions]
        keys |= (centres[positions, None] - np.uint32(first_row)) << np.uint32(_CONTEXT_BITS)
        keys[:, WINDOW] = _NO_PAIR
        keys = keys.ravel()
        keys.sort()
        keys = keys[: keys.searchsorted(_NO_PAIR)]
        is_new_key = np.ones(len(keys) + 1, bool)
        np.not_equal(keys[1:], keys[:-1], out=is_new_key[1:-1])
        edges = np.flatnonzero(is_new_key)
        keys = keys[edges[:-1]]
        bounds = keys.searchsorted(np.arange(stop_row - first_row + 1, dtype=np.uint32) << _CONTEXT_BITS)
        columns = (keys & (MAX_CONTEXTS - 1)).view(np.int32)
        counts = np.diff(edges).astype(np.float32)
        return sparse.csr_matrix((counts, columns, bounds.astype(np.int32)), (stop_row - first_row, context_count))

    blocks = []
    for block in map_in_threads(count_block, pairwise(block_bounds)):
        blocks.append(block)
        progress("Counting word pairs", len(blocks), len(block_bounds) - 1)
    return blocks


def _compute_block_bounds(counts: np.ndarray) -> list[int]:
    """Split the rows into blocks with about equal token `counts`."""
    totals = np.cumsum(counts)
    inner_bounds = np.searchsorted(totals, np.arange(_TOKENS_PER_BLOCK, totals[-1], _TOKENS_PER_BLOCK))
    return np.unique([0, *inner_bounds, len(counts)]).tolist()


def compute_positive_pmi(blocks: list[sparse.csr_matrix]) -> list[sparse.csr_matrix]:
    """Compute max(0, log(p(context | word) / p(context))) in place, with p(context) smoothed."""
    context_counts = sum(np.asarray(block.sum(axis=0), np.float64).ravel() for block in blocks) ** SMOOTHING
    inverse_probabilities = (np.sum(context_counts) / np.maximum(context_counts, 1)).astype(np.float32)

    def weight_block(block: sparse.csr_matrix) -> sparse.csr_matrix:
        block.data /= np.repeat(np.asarray(block.sum(axis=1)).ravel(), np.diff(block.indptr))
        block.data *= inverse_probabilities.take(block.indices)
        np.log(np.maximum(block.data, 1, out=block.data), out=block.data)
        block.eliminate_zeros()
        return block

    return list(map_in_threads(weight_block, blocks))

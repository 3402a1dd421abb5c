"""Probability that a candidate is a known sense, from the sense's labelled contexts.

A matching candidate is about as similar to the sense's contexts as those are to each other. Related senses
both meet that condition, so a ridge regression on all senses' contexts also ranks them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from scipy import sparse

from induction.features.context_vectorizer import (
    ContextVectorizer,
    ContextWindows,
    compute_cosines,
    tokenize_labelled_contexts,
)
from sensewright.records import SenseEntry

MATCHING_WINDOW = 150
_WIDE_DECAY = 0.25
_NEAR_WINDOW = 12
_MAX_SENSE_CONTEXTS, _MAX_TERM_CONTEXTS = 100, 2000
_EMBEDDING_WEIGHT, _ADJACENT_WEIGHT, _RIDGE_ALPHA = (0.2, 0.15, 0.5)  # the word kernel has weight 1
_NEIGHBOUR_COUNT = 3
# Prior mean similarities within a sense, and their pseudo-count. They dominate for very small senses.
_PRIOR_WORD_COSINE, _PRIOR_EMBEDDING_COSINE, _PRIOR_PAIR_COUNT = 0.05, 0.3, 2
_WORD_FLOOR, _EMBEDDING_FLOOR = 0.002, 0.02  # keep the logarithms finite

# Logistic regression coefficients (see docs/names.md).
WEIGHTS = {
    "intercept": 1.17,
    "words": 0.93,
    "nearest": 1.79,
    "vectors": -0.24,
    "words_within": -1.66,
    "nearest_within": -0.74,
    "vectors_within": -0.55,
    "adjacent": 6.38,
    "ridge_margin": -6.56,
    "log_candidate_size": -0.61,
}


def compute_context_scores(
    vectorizer: ContextVectorizer, contexts: ContextWindows, candidate_count: int, senses: Sequence[SenseEntry]
) -> np.ndarray:
    """Return match probabilities of shape (candidates, senses). Each of `senses` must have a context."""
    features = compute_match_features(vectorizer, contexts, candidate_count, senses)
    logits = sum(WEIGHTS[name] * values for name, values in features.items())
    return 1 / (1 + np.exp(-logits))


def compute_match_features(
    vectorizer: ContextVectorizer, contexts: ContextWindows, candidate_count: int, senses: Sequence[SenseEntry]
) -> dict[str, np.ndarray]:
    """Return the features named in `WEIGHTS`. Each broadcasts to (candidates, senses)."""
    max_contexts = min(_MAX_SENSE_CONTEXTS, ceil(_MAX_TERM_CONTEXTS / len(senses)))
    samples = [sense.contexts[:: ceil(len(sense.contexts) / max_contexts)] for sense in senses]
    labelled = tokenize_labelled_contexts(vectorizer.workspace.index, samples, MATCHING_WINDOW)
    queries, references = _vectorize_contexts(vectorizer, contexts), _vectorize_contexts(vectorizer, labelled)
    candidate_mean, sense_mean = (
        _build_averaging_matrix(contexts.group_indices, candidate_count),
        _build_averaging_matrix(labelled.group_indices, len(senses)),
    )
    cross_cosines = compute_cosines(queries.words, references.words)
    reference_cosines = compute_cosines(references.words, references.words)

    neighbour_cosines = np.zeros((len(contexts.group_indices), len(senses)))
    words_within, nearest_within, vectors_within = np.zeros((3, len(senses)))
    for sense in range(len(senses)):
        members = slice(*labelled.group_indices.searchsorted([sense, sense + 1]))
        embeddings = references.embeddings[members]
        neighbour_cosines[:, sense] = _average_top_k(cross_cosines[:, members])
        pair_cosines = _drop_diagonal(reference_cosines[members, members])
        words_within[sense] = _compute_smoothed_mean(pair_cosines, _PRIOR_WORD_COSINE)
        nearest_within[sense] = _average_top_k(pair_cosines).mean() if pair_cosines.size else _PRIOR_WORD_COSINE
        vectors_within[sense] = _compute_smoothed_mean(
            _drop_diagonal(embeddings @ embeddings.T), _PRIOR_EMBEDDING_COSINE
        )
    query_kernel = queries.compute_kernel(references, cross_cosines)
    train_kernel = references.compute_kernel(references, reference_cosines)
    ridge_scores = candidate_mean @ _predict_ridge_scores(query_kernel, train_kernel, labelled.group_indices)
    return {
        "intercept": np.ones((candidate_count, len(senses))),
        "words": _compute_log(
            compute_cosines(sense_mean @ references.words, candidate_mean @ queries.words).T, _WORD_FLOOR
        ),
        "nearest": _compute_log(candidate_mean @ neighbour_cosines, _WORD_FLOOR),
        "vectors": _compute_log(
            (candidate_mean @ queries.embeddings) @ (sense_mean @ references.embeddings).T, _EMBEDDING_FLOOR
        ),
        "words_within": _compute_log(words_within, _WORD_FLOOR),
        "nearest_within": _compute_log(nearest_within, _WORD_FLOOR),
        "vectors_within": _compute_log(vectors_within, _EMBEDDING_FLOOR),
        "adjacent": compute_cosines(
            vectorizer.vectorize_adjacent_tokens(contexts, candidate_count),
            vectorizer.vectorize_adjacent_tokens(labelled, len(senses)),
        ),
        "ridge_margin": np.sqrt(ridge_scores.max(axis=1, keepdims=True) - ridge_scores),
        "log_candidate_size": np.log(np.bincount(contexts.group_indices, minlength=candidate_count).clip(1))[:, None],
    }


@dataclass(frozen=True)
class _ContextFeatures:
    """Feature matrices with one row per context."""

    words: sparse.csr_matrix  # tf-idf of the wide window
    embeddings: np.ndarray  # mean word vector of the near window
    adjacent: sparse.csr_matrix

    def compute_kernel(self, other: "_ContextFeatures", word_cosines: np.ndarray) -> np.ndarray:
        return (
            word_cosines
            + _EMBEDDING_WEIGHT * self.embeddings @ other.embeddings.T
            + _ADJACENT_WEIGHT * compute_cosines(self.adjacent, other.adjacent)
        )


def _vectorize_contexts(vectorizer: ContextVectorizer, contexts: ContextWindows) -> _ContextFeatures:
    count = len(contexts.group_indices)
    ungrouped = replace(contexts, group_indices=np.arange(count))
    return _ContextFeatures(
        vectorizer.vectorize_windows(ungrouped, count, MATCHING_WINDOW, _WIDE_DECAY),
        vectorizer.compute_embeddings(vectorizer.vectorize_windows(ungrouped, count, _NEAR_WINDOW)),
        vectorizer.vectorize_adjacent_tokens(ungrouped, count),
    )


def _predict_ridge_scores(query_kernel: np.ndarray, train_kernel: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return kernel ridge scores of shape (queries, senses), with class-balanced regularization."""
    sizes = np.bincount(labels)
    regularized_kernel = train_kernel + np.diag(_RIDGE_ALPHA * sizes[labels] / sizes.mean())
    return query_kernel @ np.linalg.solve(regularized_kernel, np.eye(len(sizes))[labels])


def _build_averaging_matrix(group_indices: np.ndarray, group_count: int) -> sparse.csr_matrix:
    weights = 1 / np.bincount(group_indices)[group_indices]
    return sparse.csr_matrix(
        (weights, (group_indices, np.arange(len(group_indices)))), (group_count, len(group_indices))
    )


def _drop_diagonal(similarities: np.ndarray) -> np.ndarray:

    size = len(similarities)
    return similarities[~np.eye(size, dtype=bool)].reshape(size, size - 1)


def _average_top_k(similarities: np.ndarray) -> np.ndarray:
    return np.sort(similarities, axis=1)[:, -_NEIGHBOUR_COUNT:].mean(axis=1)


def _compute_smoothed_mean(similarities: np.ndarray, prior: float) -> float:
    return (similarities.sum() + _PRIOR_PAIR_COUNT * prior) / (similarities.size + _PRIOR_PAIR_COUNT)


def _compute_log(similarities: np.ndarray, floor: float) -> np.ndarray:
    return np.log(similarities.clip(0) + floor)

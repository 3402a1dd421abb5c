"""Probability of each long form for each candidate.

A long form scores high if its mentions in the corpus have contexts similar to the candidate's. A long form
without mentions (unseen) is scored by the words of its name.
"""

from collections.abc import Sequence

import numpy as np

from induction.expansion import Expansions
from induction.expansion.letter_alignment import WORD_PATTERN, compute_alignment_cost, extract_letters
from induction.features.context_vectorizer import (
    ContextVectorizer,
    ContextWindows,
    compute_cosines,
    read_context_windows,
)
from induction.index import Index, split_words
from sensewright.terms import Term

NAMING_WINDOW, _MENTION_WINDOW, _NEAR_WINDOW = 60, 20, 4  # words on each side
_MAX_ALIGNMENT_COST = 3
_FULL_WEIGHT_DOCUMENTS = 5

# Multinomial regression coefficients; the reference class is "no long form" (see docs/names.md).
WEIGHTS = {
    "intercept": -4.31,
    "prior": 0.65,
    "log_mentions": -0.85,
    "log_documents": 0.0,
    "defined": -0.4,
    "log_defined": 0.65,
    "alignment_cost": -0.72,
    "known": 1.55,
    "unseen": 0.34,
    "unseen_log_variants": -0.48,
    "window": 4.53,
    "near": 5.92,
    "adjacent": 5.6,
    "name_words": 3.08,
    "name_vector": 1.43,
    "window_mentions": 0.65,
    "near_mentions": -0.6,
    "adjacent_mentions": 0.61,
    "log_size": -0.83,
    "size_interaction": 0.12,
    "defined_share": -3.48,
    "conflicting_share": -2.76,
    "unseen_prior": 0.68,
    "unseen_name_words": 3.07,
    "unseen_name_vector": 6.67,
    "unseen_log_size": 1.12,
}


def compute_long_form_probabilities(
    vectorizer: ContextVectorizer,
    contexts: ContextWindows,
    document_counts: np.ndarray,
    definition_counts: np.ndarray,
    expansions: Expansions,
) -> np.ndarray:
    """Return shape (candidates, long forms). Each row sums to 1 minus the probability of no long form.

    `document_counts` is per candidate; `definition_counts` counts its documents that define each long form.
    """
    features = compute_naming_features(vectorizer, contexts, document_counts, definition_counts, expansions)
    odds = np.exp(sum(WEIGHTS[name] * values for name, values in features.items()))
    from_contexts = odds / (1 + odds.sum(axis=1, keepdims=True))
    # Discount unseen long forms for small candidates: among many names, one matches by chance.
    from_contexts *= np.where(features["unseen"], np.minimum(document_counts / _FULL_WEIGHT_DOCUMENTS, 1)[:, None], 1)
    # Definitions override contexts, completely once half of a candidate's documents have one.
    from_definitions = (
        definition_counts / np.maximum(definition_counts.sum(axis=1), document_counts / 2).clip(0.5)[:, None]
    )
    return from_definitions + (1 - from_definitions.sum(axis=1, keepdims=True)) * from_contexts


def compute_naming_features(
    vectorizer: ContextVectorizer,
    contexts: ContextWindows,
    document_counts: np.ndarray,
    definition_counts: np.ndarray,
    expansions: Expansions,
) -> dict[str, np.ndarray]:
    """Return the features named in `WEIGHTS`. Each broadcasts to (candidates, long forms)."""
    priors, cosines = (
        _compute_prior_features(vectorizer.term, expansions),
        _compute_similarities(vectorizer, contexts, len(document_counts), expansions),
    )
    is_unseen, log_size = priors["unseen"], np.log(document_counts.clip(1, 50))[:, None]
    sizes = document_counts[:, None].clip(1)
    return {
        "intercept": np.ones(definition_counts.shape),
        **priors,
        **cosines,
        **{f"{name}_mentions": cosines[name] * priors["log_mentions"] for name in ("window", "near", "adjacent")},
        # Large samples overlap more by chance, but a frequent sense also tends to have a frequent name.
        "log_size": log_size,
        "size_interaction": log_size * priors["log_documents"],
        # A candidate's own definitions are also mentions, which inflate the cosines. This offsets that.
        "defined_share": np.sqrt(definition_counts / sizes),
        "conflicting_share": np.sqrt((definition_counts.sum(axis=1, keepdims=True) - definition_counts) / sizes),
        "unseen_prior": is_unseen * priors["prior"],
        "unseen_name_words": is_unseen * cosines["name_words"],
        "unseen_name_vector": is_unseen * cosines["name_vector"],
        "unseen_log_size": is_unseen * log_size,
    }


def _compute_prior_features(term: Term, expansions: Expansions) -> dict[str, np.ndarray]:
    """Return the context-independent features of each long form."""
    forms, letters = expansions.long_forms, extract_letters(term.name)
    mention_counts = np.bincount(expansions.mentions.long_form_indices, minlength=len(forms))
    sense_indices = np.array([-1 if form.known_sense_index is None else form.known_sense_index for form in forms])
    definition_counts = np.array([form.definition_count for form in forms])
    alignment_costs = [
        compute_alignment_cost(letters, WORD_PATTERN.findall(form.name.lower())) if form.definition_count else 0
        for form in forms
    ]
    return {
        "prior": np.minimum([form.prior_logit for form in forms], 1),
        "log_mentions": np.log1p(mention_counts),
        "log_documents": np.log1p([form.document_count for form in forms]),
        "defined": definition_counts > 0,
        "log_defined": np.log(definition_counts.clip(1)),
        "alignment_cost": np.minimum(alignment_costs, _MAX_ALIGNMENT_COST),
        "known": sense_indices >= 0,
        "unseen": mention_counts == 0,
        # Each variant of a known sense is another opportunity for a spurious match.
        "unseen_log_variants": (mention_counts == 0)
        * (sense_indices >= 0)
        * np.log(np.bincount(sense_indices + 1)[sense_indices + 1]),
    }


def _compute_similarities(
    vectorizer: ContextVectorizer, contexts: ContextWindows, candidate_count: int, expansions: Expansions
) -> dict[str, np.ndarray]:
    """Return cosines of each candidate's contexts with each long form's contexts and with its name."""
    index, mentions, form_count = vectorizer.workspace.index, expansions.mentions, len(expansions.long_forms)
    spans = mentions.first_positions, mentions.last_positions + 1
    mention_contexts = read_context_windows(index, mentions.long_form_indices, *spans, _MENTION_WINDOW)
    samples = ((contexts, candidate_count), (mention_contexts, form_count))
    embeddings, mention_embeddings = (
        vectorizer.compute_embeddings(vectorizer.vectorize_windows(*sample, _NEAR_WINDOW)) for sample in samples
    )
    name_indices, word_ids = _encode_names(index, [form.name for form in expansions.long_forms])
    name_matrix = vectorizer.vectorize_words(name_indices, word_ids, np.ones(len(word_ids)), form_count)
    return {
        "window": np.sqrt(
            compute_cosines(*(vectorizer.vectorize_windows(*sample, _MENTION_WINDOW) for sample in samples))
        ),
        "near": embeddings @ mention_embeddings.T,
        "adjacent": np.sqrt(compute_cosines(*(vectorizer.vectorize_adjacent_tokens(*sample) for sample in samples))),
        "name_words": np.sqrt(
            compute_cosines(
                vectorizer.vectorize_windows(contexts, candidate_count, NAMING_WINDOW, decay=0.25), name_matrix
            )
        ),
        "name_vector": embeddings @ vectorizer.compute_embeddings(name_matrix).T,
    }


def _encode_names(index: Index, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Return the name index and the word id of every word in `names`."""
    words = [split_words(name) for name in names]
    name_indices = np.repeat(np.arange(len(names)), [len(name) for name in words])
    return name_indices, index.get_word_ids([word for name in words for word in name])

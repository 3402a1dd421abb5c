"""Word attribution. The model is linear, so the margin between two senses is a sum over the text's words."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from induction.disambiguation.features import (
    FLAG_COLUMN_COUNT,
    LOCAL_VECTOR_WEIGHT,
    SHARED_VECTOR_WEIGHTS,
    FeatureExtractor,
    Features,
)
from induction.disambiguation.labels import Predictions, Reason
from induction.disambiguation.ridge import RidgeClassifier
from induction.disambiguation.term_model import TermModel
from induction.index.tokens import fold_case, split_words

MAX_TOP_WORDS = 6
_MIN_RELATIVE_CONTRIBUTION = 0.15


def find_top_words(
    term_models: Sequence[TermModel], predictions: Predictions, extractor: FeatureExtractor
) -> dict[int, tuple[str, ...]]:
    """Map each occurrence whose sense was predicted from its context to its top contributing words."""
    features, vocabulary, top_words = extractor.build_features(), extractor.vocabulary, {}
    is_from_context = np.isin(predictions.reasons, (Reason.CONTEXT, Reason.ONLY_SENSE))
    for occurrence in np.flatnonzero(is_from_context).tolist():
        model = term_models[predictions.matches.term_indices[occurrence]]
        if model.classifier:
            row = features.select_occurrences(np.array([occurrence]))
            contributions = compute_word_contributions(model.classifier, row, extractor, occurrence)
            contributions[-1] = 0
            term_words = [word for spelling in model.term.spellings for word in split_words(spelling)]
            contributions[vocabulary.get_word_ids(list(map(fold_case, term_words)))] = 0
            contributions[:-1] *= vocabulary.weights > 0
            word_ids = np.flatnonzero(contributions > contributions.max() * _MIN_RELATIVE_CONTRIBUTION)
            word_ids = word_ids[np.argsort(-contributions[word_ids], kind="stable")[:MAX_TOP_WORDS]]
            top_words[occurrence] = tuple(vocabulary.words[word_id] for word_id in word_ids)
    return top_words


def compute_word_contributions(
    classifier: RidgeClassifier, features: Features, extractor: FeatureExtractor, occurrence: int
) -> np.ndarray:
    """Return each word's contribution to the best sense's margin; the last item is for punctuation and case.

    If `classifier` has one sense, the margin is the similarity to that sense's centroid.
    """
    vocabulary, sense_count = extractor.vocabulary, len(classifier.senses)
    margin_coefficients = np.zeros(2 * sense_count, np.float32)
    if sense_count > 1:
        scores = classifier.compute_outputs(features)[0, :sense_count]
        margin_coefficients[np.argsort(-scores, kind="stable")[:2]] = 1, -1
    else:
        margin_coefficients[1] = 1
    row = features.local_bags + features.shared_bags
    _, entry_indices, weight_rows = np.intersect1d(
        row.indices, classifier.columns, assume_unique=True, return_indices=True
    )
    contributions = np.zeros(len(vocabulary) + 1)
    word_ids = np.minimum(row.indices[entry_indices] % (len(vocabulary) + FLAG_COLUMN_COUNT), len(vocabulary))
    # A stem's contribution is attributed to a word of the text with that stem.
    text_word_ids = np.sort(_get_shared_bag(extractor, "text", occurrence).indices)
    stem_to_word = np.arange(len(vocabulary) + 1)
    stem_to_word[vocabulary.stems[text_word_ids]] = text_word_ids
    stem_to_word[text_word_ids] = text_word_ids
    margin_weights = classifier.sparse_weights[weight_rows] @ margin_coefficients
    np.add.at(contributions, stem_to_word[word_ids], row.data[entry_indices] * margin_weights)
    weighted_bags = [
        (_get_shared_bag(extractor, name, occurrence), view_weight)
        for name, view_weight in SHARED_VECTOR_WEIGHTS.items()
    ]
    weighted_bags.append((extractor.window_bags[occurrence], LOCAL_VECTOR_WEIGHT))
    directions = np.split(classifier.vector_weights @ margin_coefficients, len(weighted_bags))
    for (bag, view_weight), direction in zip(weighted_bags, directions, strict=True):
        word_vectors = bag.data[:, None] * vocabulary.vectors[bag.indices]
        if norm := np.linalg.norm(word_vectors.sum(axis=0)):
            contributions[bag.indices] += word_vectors @ direction * view_weight**0.5 / norm
    return contributions


def _get_shared_bag(extractor: FeatureExtractor, name: str, occurrence: int) -> sparse.csr_matrix:
    bags, rows = extractor.shared_views[name]
    return bags[np.arange(bags.shape[0])[rows][extractor.group_indices[occurrence]]]

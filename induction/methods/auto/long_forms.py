"""Long forms as features: the mentions of a long form are example contexts of its sense."""

from dataclasses import dataclass

import numpy as np

from induction.expansion import Expansions
from induction.index import Occurrences, split_words
from induction.methods.auto.feature_views import (
    FeatureViewBuilder,
    FeatureViews,
    Matrix,
    hash_features,
    to_dense,
    transpose_view,
)
from induction.methods.auto.weights import Network

MAX_SCORED_LONG_FORMS, _MAX_RETAINED_LONG_FORMS = 150, 50  # before and after scoring the passages
_ITERATIONS = 3
_DEFINITION_LOGIT = 8  # added for the long form that the passage's document defines
_MAX_SUPPORT = 3  # caps a long form's prior, so that a frequent sense does not absorb a rare one
_SPARSE_VIEW_COUNT = 3  # the first centroids are sparse


@dataclass(frozen=True)
class LongFormPrototypes:
    """The context centroids and prior features of each long form."""

    # (view name, matrix of shape (columns, long forms))
    centroids: tuple[tuple[str, Matrix], ...]
    priors: np.ndarray  # (long forms, features), context-independent; column 0 is log1p(mentions)

    def compute_features(self, views: FeatureViews) -> list[np.ndarray]:
        """Return features that each broadcast to (passages, long forms)."""
        cosines = [to_dense(views[name] @ centroid) for name, centroid in self.centroids]
        roots = [np.sqrt(cosine) for cosine in cosines[:_SPARSE_VIEW_COUNT]]
        return [*cosines, *roots, *(cosine * self.priors[:, 0] for cosine in cosines[1:5]), *self.priors.T]

    def compute_logits(self, views: FeatureViews, network: Network) -> np.ndarray:
        """Return logits of shape (passages, long forms), relative to the null class."""
        *weights, bias = network.layers[0][:, 0]
        features = self.compute_features(views)
        return sum(weight * values for weight, values in zip(weights, features, strict=True)) + bias

    def select_long_forms(self, selected: np.ndarray) -> "LongFormPrototypes":
        centroids = tuple((name, centroid[:, selected]) for name, centroid in self.centroids)
        return LongFormPrototypes(centroids, self.priors[selected])


@dataclass(frozen=True)
class LongFormModel:
    """A mixture model over the long forms and a null class (no long form)."""

    long_form_indices: np.ndarray  # into the term's long forms
    prototypes: LongFormPrototypes
    network: Network
    logit_offsets: np.ndarray  # from the number of passages that each long form explains

    def compute_logits(self, views: FeatureViews, defined_long_forms: np.ndarray) -> np.ndarray:
        logits = self.prototypes.compute_logits(views, self.network) + self.logit_offsets
        return logits + _get_definition_logits(defined_long_forms, self.long_form_indices)


def compute_softmax_with_null(logits: np.ndarray) -> np.ndarray:
    """Return the row-wise softmax of `logits`, with an implicit null class of logit 0."""
    odds = np.exp(logits.clip(-30, 30))
    return odds / (1 + odds.sum(axis=1, keepdims=True))


def build_long_form_prototypes(
    view_builder: FeatureViewBuilder, occurrences: Occurrences, expansions: Expansions
) -> LongFormPrototypes:
    forms, mentions = expansions.long_forms[:MAX_SCORED_LONG_FORMS], expansions.mentions
    is_scored = mentions.long_form_indices < MAX_SCORED_LONG_FORMS
    form_indices = mentions.long_form_indices[is_scored]
    first, last = mentions.first_positions[is_scored], mentions.last_positions[is_scored]
    # Character offsets are placeholders: only token positions are read.
    spans = Occurrences(occurrences.term, mentions.document_indices[is_scored], first, last, first, last + 1)
    mention_views = view_builder.build_local_views(spans, form_indices, len(forms))
    words = [split_words(form.name) for form in forms]
    rows = np.repeat(np.arange(len(forms)), [len(name) for name in words])
    word_ids = view_builder.index.get_word_ids([word for name in words for word in name])
    name_tfidf = view_builder.compute_tfidf(word_ids, rows, len(forms))
    embedding_names = ("near embedding", "wide embedding", "left embedding", "right embedding")
    local_view_names = ("adjacent words", *embedding_names, "slot")
    centroids = (
        ("initial words", hash_features(name_tfidf)),
        ("passage words", mention_views["window words"]),
        *((name, mention_views[name]) for name in local_view_names),
        ("initial embedding", view_builder.compute_embeddings(name_tfidf)),
    )
    log_mentions = np.log1p(np.bincount(form_indices, minlength=len(forms)))
    priors = [(form.prior_logit, np.log1p(form.document_count), form.definition_count > 0) for form in forms]
    return LongFormPrototypes(
        tuple((name, transpose_view(rows)) for name, rows in centroids),
        np.column_stack([log_mentions, np.reshape(priors, (-1, 3))]).astype(np.float32),
    )


def fit_long_form_model(
    views: FeatureViews, defined_long_forms: np.ndarray, prototypes: LongFormPrototypes, network: Network
) -> tuple[LongFormModel, np.ndarray]:
    """Fit logit offsets that favour long forms with several passages. Return the model and its logits."""
    definition_logits = _get_definition_logits(defined_long_forms, np.arange(len(prototypes.priors)))
    logits = prototypes.compute_logits(views, network) + definition_logits
    offsets = np.zeros(len(prototypes.priors), np.float32)
    for _ in range(_ITERATIONS):
        support = (compute_softmax_with_null(logits + offsets) ** 2).sum(axis=0)
        offsets = 0.8 * np.log(np.minimum(support, _MAX_SUPPORT) + 0.2)
    selected = np.argsort(-support, kind="stable")[:_MAX_RETAINED_LONG_FORMS]
    model = LongFormModel(selected, prototypes.select_long_forms(selected), network, offsets[selected])
    return model, (logits + offsets)[:, selected]


def build_long_form_view(logits: np.ndarray) -> np.ndarray:
    """Return rows whose norm grows, up to 1, with the confidence of the passage's long form."""
    probabilities = compute_softmax_with_null(logits)
    return probabilities / np.sqrt(np.linalg.norm(probabilities, axis=1, keepdims=True) + 1e-9)


def _get_definition_logits(defined_long_forms: np.ndarray, form_indices: np.ndarray) -> np.ndarray:
    return np.float32(_DEFINITION_LOGIT) * (defined_long_forms[:, None] == form_indices)

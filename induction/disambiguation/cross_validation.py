"""Ten-fold cross-validation with the same training and prediction code as a saved model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from induction.disambiguation.labels import UNKNOWN_SENSE_REASONS
from induction.disambiguation.training import TermTrainingSet
from sensewright.records import LabelledContext, TermEntry

FOLD_COUNT = 10


@dataclass(frozen=True)
class TermScore:
    """Predictions for a term's imported and checked contexts. Each array has shape (contexts,)."""

    entry: TermEntry
    contexts: list[LabelledContext]
    true_labels: np.ndarray
    predicted_labels: np.ndarray  # the best known sense, even if the context is flagged as unknown
    probabilities: np.ndarray
    is_unknown: np.ndarray
    has_multiple_senses: bool  # at least two senses have contexts; with one, accuracy is trivially 1

    @property
    def accuracy(self) -> float:
        return float((self.true_labels == self.predicted_labels).mean())


def cross_validate(training_set: TermTrainingSet) -> TermScore | None:
    """Score the imported and checked contexts of `training_set`. Return None if it has none."""
    is_scored = ~training_set.is_assigned
    if not is_scored.any():
        return None
    predicted, probabilities, reasons = predict_out_of_fold(training_set, np.ones(len(is_scored), bool))
    columns = (training_set.labels, predicted, probabilities, np.isin(reasons, UNKNOWN_SENSE_REASONS))
    true_labels, predicted, probabilities, is_unknown = (column[is_scored] for column in columns)
    contexts = list(compress(training_set.contexts, is_scored))
    has_multiple_senses = len(np.unique(training_set.labels)) > 1
    return TermScore(
        training_set.entry, contexts, true_labels, predicted, probabilities, is_unknown, has_multiple_senses
    )


def predict_out_of_fold(
    training_set: TermTrainingSet, training_mask: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each context's sense, probability and reason, from a model fitted on the other folds.

    Only contexts in `training_mask` are trained on. Contexts of one patient, or with the same text if they have no
    patient, form a group. Groups are ordered by a hash of their text and assigned to the folds in rotation.
    """
    folds = training_set.group_ids % FOLD_COUNT
    predicted_labels, probabilities, reasons = (
        np.zeros(len(folds), dtype) for dtype in (np.int64, np.float32, np.int8)
    )
    for fold in np.unique(folds):
        rows = np.flatnonzero(folds == fold)
        model = training_set.fit_model(training_mask & (folds != fold))
        long_forms = {
            index: training_set.long_forms[row]
            for index, row in enumerate(rows.tolist())
            if row in training_set.long_forms
        }
        features = training_set.features.select_occurrences(rows)
        best_senses, probabilities[rows], reasons[rows] = model.predict(features, long_forms)
        predicted_labels[rows] = np.where(best_senses < 0, np.argmax(model.context_counts), best_senses)
    return predicted_labels, probabilities, reasons


def compute_macro_accuracy(scores: Sequence[TermScore]) -> float:
    return float(np.mean([score.accuracy for score in scores]))

"""Bootstrap sampling and out-of-bag scoring."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from induction.homonyms.classifier import MeanDifferenceClassifier
from induction.homonyms.roc import compute_auc, compute_pairwise_scores

_MAX_ATTEMPTS_PER_SAMPLE = 50


@dataclass(frozen=True, eq=False)
class OutOfBagScores:
    scores: np.ndarray  # (out-of-bag rows, trained senses)
    true_columns: np.ndarray  # (out-of-bag rows,) each row's true sense, as a column of `scores`

    @property
    def auc(self) -> float:
        """With more than two senses, the mean over their pairs (Hand and Till 2001)."""
        return float(np.mean([compute_auc(*pair) for pair in compute_pairwise_scores(self.scores, self.true_columns)]))


def draw_samples(
    labels: np.ndarray, documents: np.ndarray, sample_count: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield how often each row is drawn. Rows of one document are drawn together, to prevent leakage.

    A sample is redrawn unless at least two senses have rows both in the bag and out of it.
    """
    unique_documents, document_indices = np.unique(documents, return_inverse=True)
    for _ in range(sample_count * _MAX_ATTEMPTS_PER_SAMPLE):
        drawn_documents = rng.integers(len(unique_documents), size=len(unique_documents))
        draw_counts = np.bincount(drawn_documents, minlength=len(unique_documents))[document_indices]
        if len(np.intersect1d(labels[draw_counts > 0], labels[draw_counts == 0])) >= 2:
            yield draw_counts
            if not (sample_count := sample_count - 1):
                return


def score_out_of_bag(vectors: np.ndarray, labels: np.ndarray, draw_counts: np.ndarray) -> OutOfBagScores:
    classifier = MeanDifferenceClassifier.fit(vectors, labels, draw_counts)
    is_out_of_bag = (draw_counts == 0) & np.isin(labels, classifier.senses)
    return OutOfBagScores(
        classifier.compute_scores(vectors[is_out_of_bag]), np.searchsorted(classifier.senses, labels[is_out_of_bag])
    )

"""A document's mean word vector, projected on the difference of the class means."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class MeanDifferenceClassifier:
    """The paper scores sense a against sense b as (x - (m_a + m_b) / 2) . (m_a - m_b).

    That equals s_a - s_b, with s_k = x . m_k - |m_k|^2 / 2. So among any number of senses, the one with the
    highest s_k wins every pairwise comparison.
    """

    senses: np.ndarray  # (senses,) the labels seen in training, sorted
    means: np.ndarray  # (senses, dimensions)

    @classmethod
    def fit(
        cls, vectors: np.ndarray, labels: np.ndarray, draw_counts: np.ndarray | None = None
    ) -> "MeanDifferenceClassifier":
        """Compute the sense means. `draw_counts` (rows,) weights each row, as in a bootstrap sample."""
        labels = np.asarray(labels)
        draw_counts = np.ones(len(labels)) if draw_counts is None else draw_counts
        senses = np.unique(labels[draw_counts > 0])
        weights = (labels == senses[:, None]) * draw_counts
        return cls(senses, weights / weights.sum(axis=1, keepdims=True) @ vectors)

    def compute_scores(self, vectors: np.ndarray) -> np.ndarray:
        """s_k, with shape (rows, senses)."""
        return vectors @ self.means.T - (self.means**2).sum(axis=1) / 2

    def predict(self, vectors: np.ndarray) -> np.ndarray:
        return self.senses[self.compute_scores(vectors).argmax(axis=1)]

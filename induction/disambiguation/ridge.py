"""A term's classifier: ridge regression on its senses, plus sense centroids to detect unknown senses."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack

from induction.disambiguation.features import Features

ALL_OCCURRENCES = slice(None)
L2_PENALTY = 0.35
# The fraction of a sense's training contexts that fall below its similarity threshold.
FALSE_ALARM_RATE = 0.03
# Templated contexts are nearly identical, so without this cap any variation would be flagged.
_MAX_THRESHOLD_TO_MEDIAN = 0.7
# Weights of the (shared, local) kernels. The topic determines the sense in abstracts, but often the nearest
# words do in notes. The second pair is used if it cuts the leave-one-out error below _MAX_ERROR_RATIO.
KERNEL_WEIGHTS = ((1.0, 1.0), (0.3, 2.5))
_MAX_ERROR_RATIO = 0.92
_SOFTMAX_SCALE = 7.0  # inverse temperature


@dataclass(frozen=True, eq=False)
class RidgeClassifier:
    """The weight matrices have one column per sense for its score, then one for its centroid similarity."""

    senses: np.ndarray  # (learned senses,) indices into the term's senses
    columns: np.ndarray  # (used,) sparse feature columns seen in training, ascending
    sparse_weights: np.ndarray  # (used, 2 * learned senses)
    vector_weights: np.ndarray  # (shared and local vector features, 2 * learned senses)
    intercepts: np.ndarray  # (learned senses,)
    min_similarity: np.ndarray  # (learned senses,)

    def compute_outputs(self, features: Features, occurrences: slice = ALL_OCCURRENCES) -> np.ndarray:
        """Return scores and similarities for the slice `occurrences`: (occurrences, 2 * learned senses)."""
        group_indices = features.group_indices[occurrences]
        groups = slice(group_indices[0], group_indices[-1] + 1)
        shared_width = features.shared_vectors.shape[1]
        # Maps each sparse column to its row of weights. Row 0 is zeros, for columns unseen in training.
        weight_rows = np.zeros(features.local_bags.shape[1], np.min_scalar_type(len(self.columns)))
        weight_rows[self.columns] = np.arange(1, len(self.columns) + 1, dtype=weight_rows.dtype)
        weights = np.concatenate([np.zeros_like(self.vector_weights[:1]), self.sparse_weights])

        shared_outputs = _multiply_sparse_rows(features.shared_bags, groups, weight_rows, weights)
        shared_outputs += features.shared_vectors[groups] @ self.vector_weights[:shared_width]
        outputs = _multiply_sparse_rows(features.local_bags, occurrences, weight_rows, weights)
        outputs += features.local_vectors[occurrences] @ self.vector_weights[shared_width:]
        outputs += shared_outputs.take(group_indices - group_indices[0], axis=0)
        outputs[:, : len(self.senses)] += self.intercepts
        return outputs

    def predict(
        self, features: Features, occurrences: slice = ALL_OCCURRENCES
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the best sense, its probability, and whether its similarity reaches `min_similarity`."""
        outputs = self.compute_outputs(features, occurrences).T.copy()  # numpy is slow along an axis of two or three
        scores, similarity = outputs[: len(self.senses)], outputs[len(self.senses) :]
        odds = np.exp(_SOFTMAX_SCALE * (scores - scores.max(axis=0)))
        best_columns = scores.argmax(axis=0)
        is_familiar = similarity[best_columns, np.arange(len(best_columns))] >= self.min_similarity[best_columns]
        return self.senses[best_columns], 1 / odds.sum(axis=0), is_familiar


def _multiply_sparse_rows(
    bags: sparse.csr_matrix, row_slice: slice, weight_rows: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Compute `bags[row_slice] @ weights[weight_rows]` without materializing either operand."""
    start, stop, _ = row_slice.indices(bags.shape[0])
    bounds = bags.indptr[start : stop + 1]
    entry_slice = slice(bounds[0], bounds[-1])
    columns = weight_rows.take(bags.indices[entry_slice]).astype(np.int32)
    csr_arrays = (bags.data[entry_slice], columns, bounds - bounds[0])
    return sparse.csr_array(csr_arrays, (stop - start, len(weights))) @ weights


class _KernelBlock:
    """The shared or the local features of a term's contexts, with their Gram matrix."""

    def __init__(self, bags: sparse.csr_matrix, vectors: np.ndarray) -> None:
        self.columns, compact_columns = np.unique(bags.indices, return_inverse=True)
        self.bags = sparse.csr_matrix((bags.data, compact_columns, bags.indptr), (len(vectors), len(self.columns)))
        self.vectors = vectors
        self.kernel = (self.bags @ self.bags.T).toarray() + vectors @ vectors.T


class RidgeTrainer:
    """Precomputes the kernels of a term's contexts, for reuse across fits such as cross-validation folds."""

    def __init__(self, features: Features) -> None:
        shared = _KernelBlock(
            features.shared_bags[features.group_indices], features.shared_vectors[features.group_indices]
        )
        self._blocks = (shared, _KernelBlock(features.local_bags, features.local_vectors))

    def fit(
        self, rows: np.ndarray, labels: np.ndarray, sample_weights: np.ndarray, group_ids: np.ndarray
    ) -> RidgeClassifier:
        """Solve (K + 1 + L2_PENALTY / weight) a = Y on `rows`, and return the classifier with weights X'a.

        Pairs with equal `group_ids`, such as one patient's contexts, are excluded from similarity thresholds.
        """
        senses, class_indices = np.unique(labels, return_inverse=True)
        targets = np.eye(len(senses))[class_indices]
        class_sizes = targets.sum(axis=0)
        # Upweight rare senses, or frequent ones would dominate the fit.
        penalties = L2_PENALTY / (sample_weights * np.sqrt(class_sizes.mean() / class_sizes[class_indices]))
        shared, local = (block.kernel[rows][:, rows].astype(np.float64) for block in self._blocks)
        fits = [
            _solve_dual(shared_weight * shared + local_weight * local + 1, penalties, targets)
            for shared_weight, local_weight in KERNEL_WEIGHTS
        ]
        best_fit = int(len(senses) > 1 and fits[1][1] < _MAX_ERROR_RATIO * fits[0][1])
        duals = fits[best_fit][0]

        sparse_weights, vector_weights = [], []
        for block, kernel_weight in zip(self._blocks, KERNEL_WEIGHTS[best_fit], strict=True):
            coefficients = np.zeros((len(block.kernel), 2 * len(senses)), np.float32)
            coefficients[rows] = np.hstack([kernel_weight * duals, targets / class_sizes])
            sparse_weights.append(block.bags.T @ coefficients)
            vector_weights.append(block.vectors.T @ coefficients)
        weights = np.vstack(sparse_weights)
        is_used = weights.any(axis=1)

        is_peer = (class_indices[:, None] == class_indices) & (group_ids[:, None] != group_ids)
        similarity = ((shared + local) * is_peer).sum(axis=1) / np.maximum(is_peer.sum(axis=1), 1)
        thresholds = [_compute_threshold(similarity[class_indices == sense]) for sense in range(len(senses))]
        return RidgeClassifier(
            senses,
            np.concatenate([block.columns for block in self._blocks])[is_used],
            weights[is_used],
            np.vstack(vector_weights),
            duals.sum(axis=0).astype(np.float32),
            np.array(thresholds, np.float32),
        )


def _solve_dual(kernel: np.ndarray, penalties: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the dual coefficients and the leave-one-out squared error, both from one matrix inverse."""
    inverse_cholesky, _ = lapack.dtrtri(linalg.cholesky(kernel + np.diag(penalties), lower=True), lower=True)
    duals = inverse_cholesky.T @ (inverse_cholesky @ targets)
    return duals, float(np.square(duals / np.square(inverse_cholesky).sum(axis=0)[:, None]).sum())


def _compute_threshold(similarity: np.ndarray) -> float:
    """Return a low quantile, reduced for small n: a new value is under the minimum with p = 1 / (n + 1)."""
    rank = FALSE_ALARM_RATE * (len(similarity) + 1)
    threshold = np.quantile(similarity, FALSE_ALARM_RATE, method="weibull") * min(rank, 1) ** 0.2
    return float(min(threshold, _MAX_THRESHOLD_TO_MEDIAN * np.median(similarity)))

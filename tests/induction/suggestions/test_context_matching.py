import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from sklearn.utils.class_weight import compute_sample_weight

from induction.features.context_vectorizer import compute_cosines
from induction.suggestions.context_matching import (
    _ADJACENT_WEIGHT,
    _EMBEDDING_WEIGHT,
    _RIDGE_ALPHA,
    _ContextFeatures,
    _predict_ridge_scores,
)


def test_ridge_scores_match_class_balanced_ridge_regression():
    rng = np.random.default_rng(0)

    def generate_contexts(count):
        words, vectors, adjacent = (normalize(rng.random((count, width))) for width in (30, 5, 8))
        parts = [words, _EMBEDDING_WEIGHT**0.5 * vectors, _ADJACENT_WEIGHT**0.5 * adjacent]
        rows = _ContextFeatures(sparse.csr_matrix(words), vectors, sparse.csr_matrix(adjacent))
        return rows, np.hstack(parts)

    labels = np.repeat([0, 1, 2], [12, 5, 3])
    (labelled, training_matrix), (queries, query_matrix) = generate_contexts(20), generate_contexts(4)
    oracle = Ridge(_RIDGE_ALPHA, fit_intercept=False)
    oracle.fit(training_matrix, np.eye(3)[labels], compute_sample_weight("balanced", labels))
    kernels = [
        rows.compute_kernel(labelled, compute_cosines(rows.words, labelled.words)) for rows in (queries, labelled)
    ]
    assert np.allclose(_predict_ridge_scores(*kernels, labels), oracle.predict(query_matrix))

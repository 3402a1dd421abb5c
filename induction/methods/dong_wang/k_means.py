"""Reproducible k-means for the three clustering methods."""

import warnings

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from induction.results import InsufficientDataError

_INIT_COUNT = 3
_threadpool_controller = ThreadpoolController()


def fit_k_means(
    points: np.ndarray | csr_matrix, k: int, rng: np.random.Generator, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return the centroids (k, d) of `points` (n, d), or fewer if under `k` points are distinct."""
    if not points.shape[0]:
        raise InsufficientDataError
    model = KMeans(min(k, points.shape[0]), n_init=_INIT_COUNT, random_state=rng.integers(2**31))
    # Use one thread: a parallel sum depends on thread timing, so it is not reproducible.
    with _threadpool_controller.limit(limits=1, user_api="openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(points, sample_weight=weights)
    return model.cluster_centers_[np.unique(model.labels_)]

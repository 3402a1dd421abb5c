"""The first two principal components, for the left half of the paper's Figure 1."""

import numpy as np


def project_on_principal_components(vectors: np.ndarray) -> np.ndarray:
    """Return coordinates with shape (rows, 2). `vectors` are centred but not scaled, as by R's prcomp."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])  # makes the signs deterministic
    return np.pad(centred @ axes, [(0, 0), (0, 2 - axes.shape[1])])

"""Two-dimensional t-SNE embedding of a term's occurrences, using the default method's similarity."""

import numpy as np
from sklearn.manifold import TSNE

from induction.index import Occurrences
from induction.methods.auto.term_inducer import TermInducer
from induction.methods.auto.weights import load_weights
from induction.workspace import Workspace

MAX_POINTS = 800
_MIN_POINTS_PER_CANDIDATE = 8  # keeps rare senses visible
_MIN_TSNE_POINTS = 5


def compute_occurrence_map(
    workspace: Workspace, occurrences: Occurrences, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return occurrence indices, one per passage and stratified by `labels`, and coordinates (n, 2)."""
    inducer = TermInducer(workspace, occurrences, load_weights())
    shuffled = workspace.create_rng(occurrences.term).permutation(len(occurrences))
    shuffled = shuffled[np.sort(np.unique(inducer.passage_indices[shuffled], return_index=True)[1])]
    order = np.argsort(labels[shuffled], kind="stable")
    rank = np.empty(len(shuffled), int)
    rank[order] = np.arange(len(shuffled)) - labels[shuffled][order].searchsorted(labels[shuffled][order])
    selected = np.sort(shuffled[np.argsort(rank.clip(max=_MIN_POINTS_PER_CANDIDATE), kind="stable")[:MAX_POINTS]])
    if len(selected) < _MIN_TSNE_POINTS:
        return selected, np.column_stack([np.arange(len(selected)), np.zeros(len(selected))])
    distances = (1 - inducer.build_sample(selected).similarities[:, -1]).clip(0)
    np.fill_diagonal(distances, 0)
    perplexity = min(30, (len(selected) - 1) / 3)
    tsne = TSNE(metric="precomputed", init="random", perplexity=perplexity, random_state=0)
    return selected, tsne.fit_transform(distances)

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import cosine_similarity

from induction.features.word_space import whiten_vectors
from induction.index import find_occurrences
from induction.methods.auto.assignment import OccurrenceAssigner
from induction.methods.auto.clusters import Clusters
from induction.methods.auto.feature_views import to_dense
from induction.methods.auto.sample import COMBINED_LAYER, RIDGE_ALPHA, RIDGE_LAYER, VIEW_WEIGHTS
from induction.methods.auto.slots import get_slot_vectors
from induction.methods.auto.term_inducer import TermInducer
from induction.methods.auto.weights import load_weights
from sensewright.records import Document
from sensewright.terms import Term
from tests.induction.methods.corpora import build_workspace, generate_documents


@pytest.fixture(scope="module")
def inducer(tmp_path_factory):
    workspace = build_workspace(generate_documents({"pain": 15, "stat": 15}), tmp_path_factory.mktemp("formulas"))
    return TermInducer(workspace, find_occurrences(workspace.index, Term.from_name("XY")), load_weights())


def concatenate_views(sample):
    """Concatenate the weighted views, so that dot products equal the combined similarity."""
    return np.hstack([weight**0.5 * to_dense(sample.views[name]) for name, weight in VIEW_WEIGHTS.items()])


def test_whiten_vectors_gives_identity_covariance():
    rng = np.random.default_rng(0)
    vectors, weights = rng.normal(3, [1, 2, 3], (500, 3)), rng.integers(1, 9, 500)
    assert np.allclose(np.cov(whiten_vectors(vectors, weights).T, fweights=weights), np.eye(3), atol=0.01)


def test_merged_similarity_sums_equal_pairwise_sums(inducer):
    sample = inducer.build_sample(np.arange(30))
    clusters = Clusters.from_labels(sample, np.arange(30) % 6).merge_into(np.array([0, 1, 0, 2, 1, 1]))
    rows = concatenate_views(sample)
    cosines = rows @ rows.T * (1 - np.eye(30))
    expected = [[cosines[clusters.labels == a][:, clusters.labels == b].sum() for b in range(3)] for a in range(3)]
    assert np.allclose(clusters.similarity_sums[:, COMBINED_LAYER], expected, atol=1e-3)


def test_ridge_layer_equals_leave_one_out_ridge_regression(inducer):
    rows = concatenate_views(inducer.build_sample(np.arange(30)))
    rows = rows[:, rows.any(axis=0)]
    labels = np.arange(29) // 15
    clusters = Clusters.from_labels(inducer.build_sample(np.arange(29)), labels)
    ridge = Ridge(RIDGE_ALPHA + sum(VIEW_WEIGHTS.values()) - rows[0] @ rows[0], fit_intercept=False)
    expected_in_sample = ridge.fit(rows[1:29], np.eye(2)[labels[1:]]).predict(rows[:1])
    assert np.allclose(clusters.passage_sums[0, RIDGE_LAYER], expected_in_sample, atol=1e-3)

    assigner = OccurrenceAssigner(inducer.view_builder, clusters, np.arange(2), inducer.weights)
    new_passages = inducer.build_sample(np.array([29])).passages
    expected_out_of_sample = ridge.fit(rows[:29], np.eye(2)[labels]).predict(rows[29:])
    assert np.allclose(
        assigner.compare_passages(new_passages, np.array([-1]))[1][0, RIDGE_LAYER], expected_out_of_sample, atol=0.01
    )


def test_slot_vectors_separate_successors_from_predecessors(tmp_path):
    phrases = [
        f"{before} {word} {after}."
        for before, word, successors in (
            ("red", "swollen", "arm leg hand"),
            ("surgically", "amputated", "arm leg hand"),
            ("red", "ambient", "air light noise"),
        )
        for after in successors.split()
    ]
    corpus = [Document(str(number), text) for number, text in enumerate(phrases * 5)]
    workspace = build_workspace(corpus, tmp_path)
    words, padding = workspace.index.get_word_ids(["swollen", "amputated", "ambient"]), np.full(3, -1)
    after = cosine_similarity(get_slot_vectors(workspace).embed_slots(words, padding))
    before = cosine_similarity(get_slot_vectors(workspace).embed_slots(padding, words))
    assert after[0, 1] > 0.99 > 0.5 > after[0, 2]
    assert before[0, 2] > 0.99 > 0.5 > before[0, 1]
    assert not get_slot_vectors(workspace).embed_slots(padding, padding).any()

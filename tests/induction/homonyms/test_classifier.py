import numpy as np
import pytest
from sklearn import metrics
from sklearn.neighbors import NearestCentroid

from induction.homonyms.bootstrap import draw_samples, score_out_of_bag
from induction.homonyms.classifier import MeanDifferenceClassifier
from induction.homonyms.document_vectors import VectorTable, compute_document_vectors
from induction.homonyms.roc import compute_auc, compute_roc_curve


def generate_clusters(seed, sense_count, row_count=90):
    rng = np.random.default_rng(seed)
    labels = rng.integers(sense_count, size=row_count)
    return rng.normal(size=(sense_count, 6))[labels] * 0.6 + rng.normal(size=(row_count, 6)) + 3, labels


@pytest.mark.parametrize("seed", range(3))
def test_score_difference_matches_paper_formula(seed):
    vectors, labels = generate_clusters(seed, 2)
    a, b = vectors[labels == 0].mean(axis=0), vectors[labels == 1].mean(axis=0)
    scores = MeanDifferenceClassifier.fit(vectors, labels).compute_scores(vectors)
    assert scores[:, 0] - scores[:, 1] == pytest.approx((vectors - (a + b) / 2) @ (a - b))


@pytest.mark.parametrize("senses", [2, 3, 7])
def test_predict_matches_nearest_centroid(senses):
    vectors, labels = generate_clusters(senses, senses)
    names = np.array(list("gfedcba"))[labels]
    expected = NearestCentroid().fit(vectors[:60], names[:60]).predict(vectors[60:])
    assert list(MeanDifferenceClassifier.fit(vectors[:60], names[:60]).predict(vectors[60:])) == list(expected)


@pytest.mark.parametrize("seed", range(5))
def test_roc_curve_and_auc_match_sklearn_with_ties(seed):
    rng = np.random.default_rng(seed)
    is_positive = rng.random(80) < 0.3
    scores = np.round(rng.normal(size=80) + is_positive, seed % 3)
    assert compute_auc(scores, is_positive) == pytest.approx(metrics.roc_auc_score(is_positive, scores))
    expected = metrics.roc_curve(is_positive, scores, drop_intermediate=False)[:2]
    assert np.array(compute_roc_curve(scores, is_positive)) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("senses", [2, 4])
def test_score_out_of_bag_uses_only_undrawn_rows(senses):
    vectors, labels = generate_clusters(1, senses)
    for draw_counts in draw_samples(labels, np.arange(90), 5, np.random.default_rng(0)):
        bag = np.repeat(np.arange(90), draw_counts)
        means = NearestCentroid().fit(vectors[bag], labels[bag]).centroids_
        areas = []
        for a in range(senses):
            for b in range(a):
                rows = [row for row in range(90) if row not in bag and labels[row] in (a, b)]
                areas.append(metrics.roc_auc_score(labels[rows] == a, vectors[rows] @ (means[a] - means[b])))
        assert len(bag) == 90
        assert score_out_of_bag(vectors, labels, draw_counts).auc == pytest.approx(np.mean(areas))


def test_draw_samples_keeps_document_rows_together():
    samples = list(draw_samples(np.arange(24) // 12, np.arange(24) // 3, 40, np.random.default_rng(0)))
    assert len(samples) == 40
    assert all((np.ptp(draw_counts.reshape(8, 3), axis=1) == 0).all() for draw_counts in samples)


def test_document_vectors_average_tokens_with_optional_filtering():
    table = VectorTable({"the": 0, ",": 1, "mole": 2, "Mole": 3, "skin": 4}, np.eye(5, dtype=np.float32))
    texts = ["The mole, the Mole unknown SKIN", "", "the"]
    assert compute_document_vectors(texts, table, filtered=False)[0] == pytest.approx(np.array([2, 1, 1, 1, 1]) / 6)
    assert compute_document_vectors(texts, table) == pytest.approx(np.array([[0, 0, 1, 1, 1], [0] * 5, [0] * 5]) / 3)
    assert not compute_document_vectors([""], table).any()

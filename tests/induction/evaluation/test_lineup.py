import numpy as np
import pytest
from numpy.linalg import norm

from induction.evaluation import lineup


def test_overlap_scores_match_reference_implementation():
    rng = np.random.default_rng(0)
    profiles = [rng.normal(size=(n, 8)) for n in (5, 5, 3, 5)]
    centroids, vocabulary = rng.normal(size=(3, 8)), rng.normal(size=(150, 8))
    target = vocabulary[7]
    expected = [
        [
            (norm(s @ c) - np.mean([norm(s @ other) for other in centroids]))
            + (norm(s @ target) - np.mean([norm(s @ v) for v in vocabulary]))
            for s in profiles
        ]
        for c in centroids
    ]
    senses = lineup.stack_sense_matrices(profiles, 8)
    scores = lineup.compute_overlap_scores(centroids, senses, target, lineup.compute_mean_closeness(senses, vocabulary))
    np.testing.assert_allclose(scores, expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_pick_senses_matches_reference_implementation(seed):
    scores = np.random.default_rng(seed).integers(-9, 9, size=(1 + seed % 6, 8)).astype(float)
    candidates = {}
    for row in scores:
        for sense in sorted(range(8), key=lambda s: -row[s])[:2]:
            candidates[sense] = max(row[sense], candidates.get(sense, -99))
    assert lineup.pick_senses(scores).tolist() == sorted(candidates, key=lambda s: (-candidates[s], s))


def test_precision_recall_and_areas_match_worked_example():
    is_true_sense = np.array([True, False, True, False])
    precision, recall = lineup.compute_precision_recall(np.array([0, 3, 2]), is_true_sense, 4)
    assert precision == pytest.approx([1, 1 / 2, 2 / 3, 2 / 3])
    assert recall == pytest.approx([1 / 2, 1 / 2, 1, 1])
    assert lineup.compute_area(precision, recall) == pytest.approx(7 / 24)
    assert lineup.compute_anchored_area(precision, recall) == pytest.approx(19 / 24)


def test_area_is_half_for_perfect_picks_and_zero_for_no_picks():
    is_true_sense = np.array([True, True, False])
    assert lineup.compute_area(*lineup.compute_precision_recall(np.array([1, 0, 2]), is_true_sense, 4)) == 0.5
    assert (
        lineup.compute_anchored_area(*lineup.compute_precision_recall(np.array([], dtype=int), is_true_sense, 4)) == 0
    )

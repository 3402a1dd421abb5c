import random
from itertools import permutations

import pytest
from sklearn.metrics import cohen_kappa_score

from inventory.agreement import compute_cohens_kappa, compute_krippendorffs_alpha


def build_units(*observers):
    return [[rating for rating in unit if rating != "."] for unit in zip(*observers, strict=True)]


def test_kappa_matches_table_1_of_cohen_1968():
    table = [[88, 14, 18], [10, 40, 10], [2, 6, 12]]
    pairs = [(a, b) for a, row in enumerate(table) for b, count in enumerate(row) for _ in range(count)]
    assert round(compute_cohens_kappa(pairs), 3) == 0.492


@pytest.mark.parametrize(
    ("observers", "alpha"),
    [
        (["0100000010", "1110010000"], 0.095),
        (["aabbdcccedda", "babbbccceddd"], 0.692),
        (["123321412...", "1233224125.3", ".3332342251.", "12332441251."], 0.743),
    ],
)
def test_alpha_matches_examples_of_krippendorff_2011(observers, alpha):
    assert round(compute_krippendorffs_alpha(build_units(*observers)), 3) == alpha


@pytest.mark.parametrize("seed", range(10))
def test_kappa_and_alpha_match_independent_oracles(seed):
    rng = random.Random(seed)
    units = [rng.choices("abcd", [5, 3, 1, 1], k=rng.randint(2, 4)) for _ in range(30)]
    pairs = [tuple(unit[:2]) for unit in units]
    assert compute_cohens_kappa(pairs) == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))

    def compute_disagreement(ratings):
        return sum(a != b for a, b in permutations(ratings, 2)) / (len(ratings) - 1)

    pooled = [rating for unit in units for rating in unit]
    assert compute_krippendorffs_alpha(units) == pytest.approx(
        1 - sum(map(compute_disagreement, units)) / compute_disagreement(pooled)
    )


@pytest.mark.parametrize("ratings", [[], [("a", "a"), ("a", "a")]])
def test_kappa_and_alpha_are_none_without_two_distinct_ratings(ratings):
    assert (compute_cohens_kappa(ratings), compute_krippendorffs_alpha(ratings)) == (None, None)

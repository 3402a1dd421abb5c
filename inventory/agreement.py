"""Chance-corrected agreement for nominal ratings. Each measure is None where it is undefined."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def compute_cohens_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """Return kappa for `pairs`, two raters' ratings of the same items (Cohen 1960)."""
    first_counts, second_counts = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    maximum = len(pairs) ** 2
    observed = len(pairs) * sum(a == b for a, b in pairs)
    expected = sum(count * second_counts[rating] for rating, count in first_counts.items())
    return None if expected == maximum else (observed - expected) / (maximum - expected)


def compute_krippendorffs_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Return alpha for `units`, each the ratings of one item by any number of raters (Krippendorff 2011)."""
    totals: Counter[Hashable] = Counter()
    observed_disagreement = 0.0
    for ratings in units:
        if len(ratings) > 1:
            totals.update(ratings)
            observed_disagreement += _count_disagreeing_pairs(Counter(ratings)) / (len(ratings) - 1)
    expected_pairs = _count_disagreeing_pairs(totals)
    return 1 - (totals.total() - 1) * observed_disagreement / expected_pairs if expected_pairs else None


def _count_disagreeing_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())

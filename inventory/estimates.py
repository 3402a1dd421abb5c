"""Population counts estimated from a labelled random sample."""

from bisect import bisect_left
from dataclasses import dataclass
from math import exp, fsum, lgamma

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """The estimated count in `population`, given `hits` positives among `labelled` sampled occurrences."""

    hits: int
    labelled: int
    population: int
    lower_bound: int
    upper_bound: int

    @property
    def share(self) -> float:
        return self.hits / self.labelled

    @property
    def count(self) -> int:
        return round(self.share * self.population)

    @property
    def min_share(self) -> float:
        return self.lower_bound / self.population

    @property
    def max_share(self) -> float:
        return self.upper_bound / self.population


def estimate_count(hits: int, labelled: int, population: int) -> Estimate:
    """Return the exact hypergeometric interval: every count that neither tail test rejects.

    It approaches the Clopper-Pearson interval as `population` grows, and is a point for a full sample.
    """
    misses = labelled - hits
    lower_bound = _find_lower_bound(hits, labelled, population)
    upper_bound = population - _find_lower_bound(misses, labelled, population)
    return Estimate(hits, labelled, population, lower_bound, upper_bound)


def _find_lower_bound(hits: int, labelled: int, population: int) -> int:
    """Return the smallest population count for which the upper tail test does not reject `hits`."""
    counts = range(hits, population - (labelled - hits) + 1)

    def is_plausible(count: int) -> bool:
        log_sample_count = _compute_log_binomial(population, labelled)
        tail_probability = fsum(
            exp(
                _compute_log_binomial(count, hit_count)
                + _compute_log_binomial(population - count, labelled - hit_count)
                - log_sample_count
            )
            for hit_count in range(hits, min(labelled, count) + 1)
        )
        return tail_probability > (1 - CONFIDENCE) / 2

    return counts[bisect_left(counts, True, key=is_plausible)]


def _compute_log_binomial(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

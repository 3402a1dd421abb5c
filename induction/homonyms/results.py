"""Experiment results. The field names are stored in `Job.result`. They contain no text or document id."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import quantiles
from typing import NamedTuple

VERSION = 1
# Groups of four terms share their principal components, as in the paper's Figure 1.
TERMS_PER_PLOT = 4


class Quartiles(NamedTuple):
    lower: float
    median: float
    upper: float


def compute_quartiles(values: Iterable[float]) -> Quartiles:
    return Quartiles(*quantiles(values, method="inclusive"))


@dataclass(frozen=True)
class Trial:
    """One term with one set of vectors, with or without stop words and punctuation."""

    vectors: str
    filtered: bool
    aucs: list[float]  # one for each bootstrap sample
    roc: list[tuple[float, float]]  # of the sample with the median AUC

    @property
    def quartiles(self) -> Quartiles:
        return compute_quartiles(self.aucs)


@dataclass(frozen=True)
class SenseProjection:
    """One sense's contexts on the first two principal components."""

    points: list[tuple[float, float]]  # a random sample
    mean: tuple[float, float]  # of all contexts


@dataclass(frozen=True)
class TermTrialResults:
    term: str
    senses: list[tuple[str, int]]  # (name, context count), most frequent first
    trials: list[Trial]
    clouds: dict[str, list[SenseProjection]]  # by vector label, one per sense; stop words removed


@dataclass(frozen=True)
class AucSummary:
    """AUCs pooled over terms and samples. A gain is a difference of medians, in percentage points."""

    vectors: str
    filtered: bool
    auc: Quartiles
    gain_from_vectors: float | None  # over the baseline with the same filtering
    gain_from_filtering: float | None


@dataclass(frozen=True)
class HomonymExperimentResult:
    terms: list[TermTrialResults]
    baseline: str
    left_out: list[str]  # terms without two senses that have enough contexts
    version: int = VERSION

    def compute_summaries(self) -> list[AucSummary]:
        pooled_aucs: dict[tuple[str, bool], list[float]] = {}
        for trial in (trial for term in self.terms for trial in term.trials):
            pooled_aucs.setdefault((trial.vectors, trial.filtered), []).extend(trial.aucs)
        quartiles = {key: compute_quartiles(aucs) for key, aucs in pooled_aucs.items()}

        def compute_gain(key: tuple[str, bool], reference_key: tuple[str, bool]) -> float | None:
            return None if key == reference_key else 100 * (quartiles[key].median - quartiles[reference_key].median)

        return [
            AucSummary(*key, auc, compute_gain(key, (self.baseline, key[1])), compute_gain(key, (key[0], False)))
            for key, auc in quartiles.items()
        ]

"""Evaluation results. The field names are stored in `Job.result` and are part of the API."""

from dataclasses import dataclass

VERSION = 1
# With fewer terms, a one-sided signed-rank test cannot reach p < 0.05: its least p is 2 ** -terms.
MIN_TERMS_FOR_COMPARISON = 5


@dataclass(frozen=True)
class Score:
    """The metrics of one method or control for one parameter value, averaged over terms."""

    method: str
    parameter: str  # the varied parameter
    value: int
    precision: tuple[float, ...]  # for p = 1 to 2k
    recall: tuple[float, ...]
    area: float
    spread: float  # the area's standard deviation over draws
    anchored_area: float
    ari: float  # these three are measured on the labelled contexts
    b_cubed: float
    senses_found: float
    not_above: tuple[str, ...]  # the controls that a method fails to beat


@dataclass(frozen=True)
class DataSets:
    """Table 1 of Dong and Wang, for the evaluated terms."""

    terms: int
    senses: int
    labelled_contexts: int
    located_contexts: int  # labelled contexts that are also in the corpus
    documents: int
    words: int
    occurrences: int
    left_out: tuple[str, ...]  # selected terms with too few occurrences in the corpus


@dataclass(frozen=True)
class Evaluation:
    data: DataSets
    scores: tuple[Score, ...]
    version: int = VERSION

    @property
    def has_too_few_terms(self) -> bool:
        return self.data.terms < MIN_TERMS_FOR_COMPARISON

    @property
    def has_failures(self) -> bool:
        """Whether some method fails to beat a control."""
        return any(score.not_above for score in self.scores)

"""The output types of the disambiguator."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from induction.disambiguation.term_finder import TermMatches
from sensewright.records import SenseEntry

_UNKNOWN_SENSE_TEXT = "none of the known senses"
MIN_SENSE_CONTEXTS = 3


class Reason(IntEnum):
    CONTEXT = 0
    DEFINED = 1
    ONLY_SENSE = 2
    UNFAMILIAR = 3
    DEFINED_OTHERWISE = 4
    TOO_FEW_CONTEXTS = 5

    @property
    def slug(self) -> str:
        return self.name.lower().replace("_", "-")


# TOO_FEW_CONTEXTS is in neither group.
REASONS_WITH_SENSE = (Reason.CONTEXT, Reason.DEFINED, Reason.ONLY_SENSE)
UNKNOWN_SENSE_REASONS = (Reason.UNFAMILIAR, Reason.DEFINED_OTHERWISE)
_REASON_EXPLANATIONS = {
    Reason.CONTEXT: "The words around it point to this sense.",
    Reason.DEFINED: "The text defines it so.",
    Reason.ONLY_SENSE: "The inventory has only this sense for the term.",
    Reason.UNFAMILIAR: "The text is unlike the contexts of even the likeliest sense.",
    Reason.DEFINED_OTHERWISE: "The text defines it with a name that no known sense has.",
    Reason.TOO_FEW_CONTEXTS: (
        f"No sense of the term has the {MIN_SENSE_CONTEXTS} contexts that it takes to learn one, "
        "and the text does not define it."
    ),
}


@dataclass(frozen=True)
class Predictions:
    """Each array has shape (occurrences,)."""

    matches: TermMatches
    best_sense_indices: np.ndarray  # an index into the term's senses, or -1
    probabilities: np.ndarray
    reasons: np.ndarray
    long_forms: dict[int, str]  # by occurrence index, if the text defines the term


@dataclass(frozen=True)
class Label:
    """An occurrence, `text[start:end]`, and its sense."""

    term: str
    start: int
    end: int
    sense: SenseEntry | None  # None if no known sense fits, or no sense has enough contexts
    p: float  # probability of `likeliest` among the learned senses
    reason: str  # context, defined, only-sense, unfamiliar, defined-otherwise or too-few-contexts
    likeliest: SenseEntry | None  # the highest-scoring known sense, even if none fits
    long_form: str = ""  # the term's definition in the text, if any
    words: tuple[str, ...] = ()  # top contributing words, strongest first; only with `explain=True`

    @property
    def is_unknown(self) -> bool:
        return self._reason in UNKNOWN_SENSE_REASONS

    @property
    def answer(self) -> str:
        if self.sense:
            return self.sense.label or self.sense.id
        return _UNKNOWN_SENSE_TEXT if self.is_unknown else "too few contexts to tell"

    @property
    def why(self) -> str:
        return _REASON_EXPLANATIONS[self._reason]

    @property
    def _reason(self) -> Reason:
        return Reason[self.reason.upper().replace("-", "_")]

"""The results of a run for one term."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sensewright.terms import Term

NameSource = Literal["defined", "spelled-out", "inventory"]


@dataclass(frozen=True)
class Match:
    """The similarity of a candidate to one of the term's known senses."""

    sense: int  # index into the known senses passed to the run
    score: float  # from 0 to 1


@dataclass(frozen=True)
class Candidate:
    size: int  # occurrences
    profile: tuple[str, ...] = ()  # the precise profile
    common: tuple[str, ...] = ()  # the common profile
    name: str | None = None
    name_source: NameSource | None = None
    name_support: int = 0  # documents that give this name
    leftover: bool = False
    twin_of: int | None = None  # index of the earlier candidate that this one nearly duplicates
    matches: tuple[Match, ...] = ()  # by descending score
    likely_new: bool | None = None  # None where there is no evidence either way


@dataclass(frozen=True)
class Assignments:
    """Every occurrence of a term, in corpus order. Each array has shape (occurrences,)."""

    document: np.ndarray  # the document's number in the index
    start: np.ndarray
    end: np.ndarray
    candidate: np.ndarray  # index into `TermResult.candidates`
    p: np.ndarray


@dataclass(frozen=True)
class TermResult:
    """`candidates` are in review order. With status "too-rare" there is only the leftover candidate."""

    term: Term
    status: Literal["found", "too-rare", "absent"]
    candidates: tuple[Candidate, ...]
    assignments: Assignments


class InsufficientDataError(Exception):
    """The corpus has too few distinct contexts of the term for the method."""

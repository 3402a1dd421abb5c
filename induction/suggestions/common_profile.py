"""Algorithm 2 of Dong and Wang: frequent words that are similar to a candidate's precise profile."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from induction.features.profile_words import get_profile_row_mask, get_profile_rows, get_row_words, select_top_rows
from induction.index import Occurrences
from induction.results import TermResult
from induction.workspace import Workspace
from sensewright.records import SenseEntry

RANK_BANDS = (0, 1000, 2000, 4000, 8000)
_WORDS_PER_BAND = 5


def describe_candidates(
    workspace: Workspace, occurrences: Occurrences, result: TermResult, known_senses: Sequence[SenseEntry]
) -> TermResult:
    allowed_mask = get_profile_row_mask(workspace, result.term, RANK_BANDS[-1])
    profiles = get_profile_rows(workspace, [candidate.profile for candidate in result.candidates])
    candidates = []
    for candidate, profile in zip(result.candidates, profiles, strict=True):
        rows = select_common_rows(profile, workspace.vector_matrix, allowed_mask)
        candidates.append(replace(candidate, common=get_row_words(workspace, np.array(rows, dtype=int))))
    return replace(result, candidates=tuple(candidates))


def select_common_rows(profile: np.ndarray, vectors: np.ndarray, allowed_mask: np.ndarray) -> list[int]:
    """Return the allowed rows nearest to `profile` in each band. `vectors` are unit rows, by frequency."""
    if not len(profile):
        return []
    # A word's mean cosine with the profile equals its dot product with the profile's centroid.
    scores = vectors[: RANK_BANDS[-1]] @ vectors[profile].mean(axis=0)
    rows: list[int] = []
    for start, stop in pairwise(RANK_BANDS):
        rows += select_top_rows(scores, start + np.flatnonzero(allowed_mask[start:stop]), _WORDS_PER_BAND).tolist()
    return rows

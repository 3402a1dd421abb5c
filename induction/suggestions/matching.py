"""Suggests the known sense that a candidate overlaps, or flags it as likely new. A reviewer decides."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from induction.expansion.name_similarity import compute_name_similarity
from induction.naming import suggest_sense_names
from induction.results import Candidate, Match
from sensewright.records import SenseEntry, TermEntry

_MAX_MATCHES = 9
_MIN_LISTED_SCORE = 0.02
_NAME_OVERLAP_THRESHOLD = 0.5
_CONTEXT_OVERLAP_THRESHOLD = 0.65  # higher, because a false overlap hides a new sense
_MIN_NAME_PROBABILITY = 0.6
_MIN_NAME_SIMILARITY = 0.5


def match_candidates(
    candidates: Sequence[Candidate],
    known_senses: Sequence[SenseEntry],
    context_scores: np.ndarray,
    name_scores: np.ndarray,
    name_probabilities: Sequence[float],
) -> list[Candidate]:
    """Return `candidates` with `matches` and `likely_new` set.

    Both score arrays have shape (candidates, senses). `context_scores` is 0 for a sense without contexts.
    """
    has_contexts = np.array([bool(sense.contexts) for sense in known_senses], dtype=bool)
    scores = 1 - (1 - context_scores) * (1 - name_scores)
    matched_candidates = []
    for index, candidate in enumerate(candidates):
        if candidate.leftover:
            matched_candidates.append(candidate)
            continue
        sense_scores = scores[index]
        ranked_senses = [
            sense
            for sense in np.argsort(-sense_scores, kind="stable").tolist()
            if has_contexts[sense] or sense_scores[sense] >= _MIN_LISTED_SCORE
        ]
        likely_new: bool | None = None
        if (sense_scores >= np.where(has_contexts, _CONTEXT_OVERLAP_THRESHOLD, _NAME_OVERLAP_THRESHOLD)).any():
            likely_new = False
        # Only a different name can rule out a sense that has no contexts.
        elif has_contexts.all() or (candidate.name and name_probabilities[index] >= _MIN_NAME_PROBABILITY):
            likely_new = True
        matches = tuple(Match(sense, round(float(sense_scores[sense]), 4)) for sense in ranked_senses[:_MAX_MATCHES])
        matched_candidates.append(replace(candidate, matches=matches, likely_new=likely_new))
    return matched_candidates


def reject_conflicting_matches(candidates: Sequence[Candidate], entry: TermEntry) -> list[Candidate]:
    """Reset `likely_new` to None where a candidate's defined name differs from its best match's names.

    Posterior cortical atrophy has the same contexts as posterior cerebral artery. Only a reviewer can
    distinguish a related sense from a synonym, and a false overlap hides a new sense.
    """
    defined_overlap_mask = [
        candidate.likely_new is False and candidate.name_source == "defined" for candidate in candidates
    ]
    if not any(defined_overlap_mask):
        return list(candidates)
    names = [
        [name for name in (sense.name, suggested_name, *sense.variants) if name]
        for sense, suggested_name in zip(entry.senses, suggest_sense_names(entry), strict=True)
    ]

    def has_conflicting_name(candidate: Candidate) -> bool:
        similarities = (
            compute_name_similarity(candidate.name or "", name) for name in names[candidate.matches[0].sense]
        )
        return max(similarities, default=1) < _MIN_NAME_SIMILARITY

    return [
        replace(candidate, likely_new=None) if is_defined and has_conflicting_name(candidate) else candidate
        for candidate, is_defined in zip(candidates, defined_overlap_mask, strict=True)
    ]

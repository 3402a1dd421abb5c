"""Finding the long form with which a text defines an abbreviation."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from induction.disambiguation.features import FeatureExtractor
from induction.disambiguation.term_finder import TermMatches, TextBatch
from induction.expansion.definitions import find_long_form_at
from induction.index.tokens import Punctuation

_MAX_SHORT_FORM_LENGTH = 12


def find_local_long_forms(
    batch: TextBatch, matches: TermMatches, extractor: FeatureExtractor, known_names: Sequence[tuple[str, ...]] = ()
) -> dict[int, str]:
    """Map each occurrence to the last definition at or before it in its text, else to the first after it.

    `known_names` holds each term's known long forms. An exact match with one skips the letter alignment.
    """
    candidates = _find_definition_candidates(batch, matches, extractor)
    group_starts = np.searchsorted(extractor.group_indices, extractor.group_indices[candidates])
    group_stops = np.searchsorted(extractor.group_indices, extractor.group_indices[candidates], "right")
    long_forms: dict[int, str] = {}
    rows = np.column_stack([candidates, matches.to_rows()[candidates], group_starts, group_stops])
    for occurrence, term, text_index, start, end, group_start, group_stop in rows.tolist():
        text = batch.texts[text_index]
        known_long_form = _match_known_long_form(text, start, end, known_names[term]) if known_names else None
        if long_form := known_long_form or find_long_form_at(text, start, end):
            range_start = occurrence if group_start in long_forms else group_start
            long_forms |= dict.fromkeys(range(range_start, group_stop), long_form)
    return long_forms


def _find_definition_candidates(batch: TextBatch, matches: TermMatches, extractor: FeatureExtractor) -> np.ndarray:
    """Return the occurrences whose punctuation may mark a definition. This excludes "cells (n = 5)"."""
    marks_before, marks_after = extractor.marks_before, extractor.marks_after
    is_first_in_brackets = (marks_before & Punctuation.OPEN > 0) & (
        marks_after & (Punctuation.CLOSE | Punctuation.COMMA | Punctuation.COLON) > 0
    )
    is_last_in_brackets = (marks_before & Punctuation.COMMA > 0) & (marks_after & Punctuation.CLOSE > 0)
    is_candidate = is_first_in_brackets | is_last_in_brackets
    before_bracket = np.flatnonzero(marks_after & Punctuation.OPEN)
    spellings = (
        batch.texts[text_index][start:end] for _, text_index, start, end in matches.to_rows()[before_bracket].tolist()
    )
    is_candidate[before_bracket] |= np.array(
        [not (spelling.islower() or spelling.istitle()) for spelling in spellings], bool
    )
    return np.flatnonzero(is_candidate & (matches.ends - matches.starts <= _MAX_SHORT_FORM_LENGTH))


def _match_known_long_form(text: str, start: int, end: int, known_names: tuple[str, ...]) -> str | None:
    if text[start - 2 : start] == " (" and text[end : end + 1] == ")":
        for name in _sort_by_length(known_names):
            name_start = start - 2 - len(name)
            if (
                name_start >= 0
                and text[name_start : start - 2].lower() == name
                and not text[name_start - 1 : name_start].isalnum()
            ):
                return text[name_start : start - 2]
    return None


@lru_cache(1 << 12)
def _sort_by_length(known_names: tuple[str, ...]) -> list[str]:
    return sorted({name.lower() for name in known_names}, key=len, reverse=True)

"""Detects abbreviations in a corpus, excluding headings and ordinary words in uppercase."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from induction.index import Index, Occurrences, Punctuation, find_occurrences
from sensewright.terms import Term

_MIN_OCCURRENCES = 5
_ABBREVIATION_PATTERN = r"^[a-z]{0,2}[A-Z][a-z]?[0-9]?[A-Z][A-Za-z0-9]{0,5}$"  # CT, mRNA, HbA1c, H2O
# Stages such as IIIB, form placeholders, and surnames.
_EXCLUDED_PATTERN = re.compile(r"(?:II|III|VII|VIII|XI{1,3})[A-Ca-c]?|([A-Z])\1{3,}|XXX?|XYZ|Ma?c[A-Z][a-z]+")
_MAX_UNCHECKED_LENGTH = 4  # a longer uppercase word may be a heading
_ORDINARY_WORD_THRESHOLD = 0.2
_MIN_INLINE_FRACTION = 0.3
_SAMPLE_SIZE = 100


def find_abbreviations(index: Index, is_shareable: np.ndarray) -> Iterator[Occurrences]:
    """Yield each abbreviation's occurrences, most frequent first. `is_shareable` is a mask over word ids."""
    matches_pattern = pc.match_substring_regex(index.forms.array, _ABBREVIATION_PATTERN).to_numpy(zero_copy_only=False)
    forms = np.flatnonzero(
        matches_pattern & (index.form_counts >= _MIN_OCCURRENCES) & is_shareable[index.form_word_ids]
    )
    forms = forms[np.argsort(-index.form_counts[forms], kind="stable")]
    names = index.forms.take(forms)
    singulars = set(names)
    for form, name in zip(forms, names, strict=True):
        if _EXCLUDED_PATTERN.fullmatch(name) or (name.endswith("s") and name[:-1] in singulars):
            continue
        occurrences = find_occurrences(index, Term(name, (name,), match_case=True))
        form_fraction = index.form_counts[form] / index.word_counts[index.form_word_ids[form]]
        is_ordinary_word = 1 - form_fraction >= _ORDINARY_WORD_THRESHOLD
        is_ambiguous = name.isupper() and (is_ordinary_word or len(name) > _MAX_UNCHECKED_LENGTH)
        if len(occurrences) and (
            not is_ambiguous or _compute_inline_fraction(index, occurrences) >= _MIN_INLINE_FRACTION
        ):
            yield occurrences


def _compute_inline_fraction(index: Index, occurrences: Occurrences) -> float:
    """Return the fraction of `occurrences` that are adjacent to a lowercase word in the same sentence."""
    positions = occurrences.first[:: len(occurrences) // _SAMPLE_SIZE + 1]
    neighbours = index.get_forms_at(np.stack([positions - 1, positions + 1]))
    is_lowercase = np.array([form.islower() for form in index.forms.take(neighbours.clip(0).ravel())])
    punctuation = index.get_punctuation_at(np.stack([positions - 1, positions]))
    is_boundary = punctuation & (Punctuation.SENTENCE | Punctuation.LINE | Punctuation.COLON) > 0
    return float((is_lowercase.reshape(2, -1) & ~is_boundary & (neighbours >= 0)).any(axis=0).mean())

"""Probability that a candidate is a known sense, from the sense's names."""

from collections.abc import Sequence

import numpy as np

from induction.expansion import LongForm
from induction.expansion.name_similarity import compute_name_similarity
from sensewright.records import SenseEntry

_MIN_PROBABILITY = 0.1  # long forms below this for every candidate are not compared
_UNATTESTED_WEIGHT = 0.85


def compute_name_scores(
    probabilities: np.ndarray, long_forms: Sequence[LongForm], senses: Sequence[SenseEntry]
) -> np.ndarray:
    """Return scores of shape (candidates, senses) from `probabilities` (candidates, long forms)."""
    similarity = np.zeros((len(long_forms), len(senses)))
    for index in np.flatnonzero(probabilities.max(axis=0, initial=0) >= _MIN_PROBABILITY):
        similarity[index] = [
            max(compute_name_similarity(long_forms[index].name, name) for name in (sense.name, *sense.variants))
            for sense in senses
        ]
    for index, form in enumerate(long_forms):
        if form.known_sense_index is not None:
            similarity[index, form.known_sense_index] = 1
    is_attested = np.array([sense.attested or bool(sense.contexts) for sense in senses], dtype=bool)
    return probabilities @ similarity * np.where(is_attested | ~is_attested.any(), 1, _UNATTESTED_WEIGHT)

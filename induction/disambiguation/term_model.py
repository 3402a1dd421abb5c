"""The model of one term, and the rule that combines its classifier with definitions in the text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from induction.disambiguation.features import Features
from induction.disambiguation.labels import MIN_SENSE_CONTEXTS, Reason
from induction.disambiguation.ridge import ALL_OCCURRENCES, RidgeClassifier
from induction.expansion.name_similarity import NEAR_DUPLICATE_SIMILARITY, compute_name_similarity, normalize_long_form
from sensewright.records import SenseEntry
from sensewright.terms import Term


@dataclass(frozen=True, eq=False)
class TermModel:
    term: Term
    senses: tuple[SenseEntry, ...]  # without contexts
    context_counts: tuple[int, ...]  # training contexts per sense
    classifier: RidgeClassifier | None = field(repr=False)  # None if no sense had enough contexts

    @property
    def unlearned_senses(self) -> list[SenseEntry]:
        """The senses with too few contexts, which are assigned only by a definition in the text."""
        sense_counts = zip(self.senses, self.context_counts, strict=True)
        rare_senses = [sense for sense, count in sense_counts if count < MIN_SENSE_CONTEXTS]
        return rare_senses if len(self.senses) > 1 else []

    def predict(
        self, features: Features, long_forms: Mapping[int, str], occurrences: slice = ALL_OCCURRENCES
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each occurrence's best sense, probability and reason. A definition overrides the context.

        `occurrences` is the term's slice of `features`, and `long_forms` is indexed from the slice's start.
        """
        row_count, has_one_sense = len(features.group_indices[occurrences]), len(self.senses) == 1
        if self.classifier:
            best_senses, probabilities, is_familiar = self.classifier.predict(features, occurrences)
            familiar_reason = Reason.ONLY_SENSE if has_one_sense else Reason.CONTEXT
            reasons = np.where(is_familiar, familiar_reason, Reason.UNFAMILIAR)
        else:
            best_senses = np.full(row_count, 0 if has_one_sense else -1)
            probabilities = np.full(row_count, float(has_one_sense), np.float32)
            reasons = np.full(row_count, Reason.ONLY_SENSE if has_one_sense else Reason.TOO_FEW_CONTEXTS)
        for occurrence, long_form in long_forms.items():
            defined_senses = _match_long_form(self.sense_names, long_form)
            if len(defined_senses) == 1 or (defined_senses and best_senses[occurrence] not in defined_senses):
                best_senses[occurrence] = defined_senses[0]
                probabilities[occurrence] = 1 / len(defined_senses)
            if defined_senses:
                reasons[occurrence] = Reason.DEFINED
            elif all(self.sense_names):  # otherwise the long form could denote an unnamed sense
                reasons[occurrence] = Reason.DEFINED_OTHERWISE
        return best_senses, probabilities, reasons

    @cached_property
    def sense_names(self) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(filter(None, (sense.name, *sense.variants))) for sense in self.senses)


@lru_cache(1 << 14)
def _match_long_form(names_by_sense: tuple[tuple[str, ...], ...], long_form: str) -> tuple[int, ...]:
    """Return the indices of the senses with a name that equals, or else nearly equals, `long_form`."""
    key = normalize_long_form(long_form)
    senses = list(enumerate(names_by_sense))
    if exact_matches := tuple(index for index, names in senses if key in map(normalize_long_form, names)):
        return exact_matches
    return tuple(
        index
        for index, names in senses
        if any(compute_name_similarity(long_form, name) >= NEAR_DUPLICATE_SIMILARITY for name in names)
    )

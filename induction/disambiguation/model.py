"""Inference. Pages, commands, the Python API and the spaCy component all use `Model._predict`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import TypeVar

import numpy as np

from induction.disambiguation.features import FeatureExtractor
from induction.disambiguation.labels import MIN_SENSE_CONTEXTS, REASONS_WITH_SENSE, Label, Predictions, Reason
from induction.disambiguation.local_definitions import find_local_long_forms
from induction.disambiguation.term_finder import TermFinder, TextBatch
from induction.disambiguation.term_model import TermModel
from induction.disambiguation.vocabulary import Vocabulary
from induction.disambiguation.word_attribution import find_top_words
from sensewright.errors import UserError

Item = TypeVar("Item")
# Long forms supplied by the caller, keyed by (text index, start offset of the short form).
Definitions = Mapping[tuple[int, int], str]

_MAX_BATCH_CHARACTERS = 10_000_000
_MAX_BATCH_TEXTS = 20_000
_MAX_LISTED_SENSES = 5


class Model:
    def __init__(self, name: str, vocabulary: Vocabulary, terms: Sequence[TermModel]) -> None:
        self.name, self.vocabulary, self.terms = name, vocabulary, terms
        self._finder = TermFinder([term_model.term for term_model in terms])
        self._long_forms_by_term = [tuple(chain(*term_model.sense_names)) for term_model in terms]

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {len(self.terms):,} terms, {len(self.vocabulary):,} words>"

    @property
    def notes(self) -> list[str]:
        """Warnings for the user about senses that have too few contexts to be learned."""
        unlearned = [
            f"{term_model.term.name}: {sense.label or sense.id}"
            for term_model in self.terms
            for sense in term_model.unlearned_senses
        ]
        omitted_count = len(unlearned) - _MAX_LISTED_SENSES
        suffix = f"; and {omitted_count:,} more" if omitted_count > 0 else ""
        note = (
            f"A sense with fewer than {MIN_SENSE_CONTEXTS} contexts is given only where a text defines it "
            f"({'; '.join(unlearned[:_MAX_LISTED_SENSES])}{suffix})."
        )
        return [note] if unlearned else []

    def label(self, text: str, *, explain: bool = False) -> list[Label]:
        """Label every occurrence in `text`, in order. `explain` adds the top contributing words."""
        return self.label_batch([text], explain=explain)[0]

    def label_all(self, texts: Iterable[str], *, explain: bool = False) -> Iterator[list[Label]]:
        """Yield the labels of each of `texts`. Batched, so much faster than repeated `label` calls."""
        if isinstance(texts, str):
            raise UserError("'texts' must be a list of texts, got a single string. Use label() for one text.")
        for batch in iter_batches(texts, len):
            yield from self.label_batch(batch, explain=explain)

    def count_occurrences(self, text: str) -> int:
        """Count the occurrences of the model's terms in `text`, without running inference."""
        return len(self._finder.find_matches(TextBatch([text])))

    def predict(self, texts: Sequence[str]) -> Predictions:
        """Return the labels of `texts` as arrays, without creating a Python object per occurrence."""
        return self._predict(texts, {})[0]

    def _predict(self, texts: Sequence[str], definitions: Definitions) -> tuple[Predictions, FeatureExtractor | None]:
        batch = TextBatch(texts)
        matches = self._finder.find_matches(batch)
        best_senses, probabilities, reasons = (
            np.zeros(len(matches), dtype) for dtype in (np.int32, np.float32, np.int8)
        )
        if not len(matches):
            return Predictions(matches, best_senses, probabilities, reasons, {}), None
        extractor = FeatureExtractor(batch, matches, self.vocabulary)
        long_forms = find_local_long_forms(batch, matches, extractor, self._long_forms_by_term)
        if definitions:
            keys = enumerate(zip(matches.text_indices.tolist(), matches.starts.tolist(), strict=True))
            # Locally found definitions take precedence, since they allow two definitions in one text.
            long_forms = {index: definitions[key] for index, key in keys if key in definitions} | long_forms
        features = extractor.build_features()
        bounds = [*np.flatnonzero(np.diff(matches.term_indices, prepend=-1)).tolist(), len(matches)]
        for start, stop in pairwise(bounds):
            term_forms = {row - start: long_forms[row] for row in range(start, stop) if row in long_forms}
            rows, model = slice(start, stop), self.terms[matches.term_indices[start]]
            best_senses[rows], probabilities[rows], reasons[rows] = model.predict(features, term_forms, rows)
        return Predictions(matches, best_senses, probabilities, reasons, long_forms), extractor

    def label_batch(
        self, texts: Sequence[str], definitions: Definitions | None = None, *, explain: bool = False
    ) -> list[list[Label]]:
        predictions, extractor = self._predict(texts, definitions or {})
        top_words = find_top_words(self.terms, predictions, extractor) if explain and extractor else {}
        labels: list[list[Label]] = [[] for _ in texts]
        rows = predictions.matches.to_rows().tolist()
        for occurrence in np.lexsort((predictions.matches.starts, predictions.matches.text_indices)).tolist():
            (term_index, text_index, start, end) = rows[occurrence]
            reason = Reason(predictions.reasons[occurrence])
            term_model = self.terms[term_index]
            sense_index = predictions.best_sense_indices[occurrence]
            best_sense = term_model.senses[sense_index] if sense_index >= 0 else None
            sense = best_sense if reason in REASONS_WITH_SENSE else None
            details = (best_sense, predictions.long_forms.get(occurrence, ""), top_words.get(occurrence, ()))
            probability = round(float(predictions.probabilities[occurrence]), 4)
            labels[text_index].append(
                Label(term_model.term.name, start, end, sense, probability, reason.slug, *details)
            )
        return labels


def iter_batches(items: Iterable[Item], get_length: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    character_count = 0
    for item in items:
        batch.append(item)
        character_count += get_length(item)
        if character_count >= _MAX_BATCH_CHARACTERS or len(batch) == _MAX_BATCH_TEXTS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch

"""Labelling a stream of documents, and formatting the labels as TSV."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from induction.disambiguation.labels import REASONS_WITH_SENSE, Predictions, Reason
from induction.disambiguation.model import Model, iter_batches
from induction.parallel.threads import map_in_threads
from sensewright.formats.spreadsheet import escape_formula
from sensewright.formats.tsv import format_tsv_cell
from sensewright.records import Document

TSV_HEADER = b"doc\tstart\tend\tterm\tsense\tconcept\tname\tp\treason\n"
_PROBABILITY_STEPS = 10_000


def predict_corpus(model: Model, documents: Iterable[Document]) -> Iterator[tuple[list[Document], Predictions]]:
    """Yield each batch of `documents` with its predictions, in order. Few batches are in memory at once."""

    def predict_batch(batch: list[Document]) -> tuple[list[Document], Predictions]:
        return batch, model.predict([document.text for document in batch])

    with threadpool_limits(1):
        yield from map_in_threads(predict_batch, iter_batches(documents, lambda document: len(document.text)))


class LabelFormatter:
    def __init__(self, model: Model, guard_formulas: bool = False) -> None:
        """With `guard_formulas`, prefix an apostrophe to a cell that starts like a spreadsheet formula."""
        self._format_cell = (lambda text: format_tsv_cell(escape_formula(text))) if guard_formulas else format_tsv_cell
        # Per term: one entry for "no sense", followed by one per sense.
        self._sense_cells = _to_string_array(
            "\t".join(map(self._format_cell, (entry.term.name, *cells)))
            for entry in model.terms
            for cells in (("", "", ""), *((sense.id, sense.concept, sense.name) for sense in entry.senses))
        )
        self._first_sense_cell = np.cumsum([1, *(len(term_model.senses) + 1 for term_model in model.terms)])
        self._probability_cells = _to_string_array(
            [*(f"{step / _PROBABILITY_STEPS:.4f}" for step in range(_PROBABILITY_STEPS + 1)), ""]
        )
        self._reason_cells = _to_string_array(f"{reason.slug}\n" for reason in Reason)

    def format_rows(self, document_ids: Sequence[str], predictions: Predictions) -> bytes:
        """Return TSV rows sorted by text and start offset. `document_ids` has one id per text."""
        matches, has_sense = predictions.matches, np.isin(predictions.reasons, REASONS_WITH_SENSE)
        sense_offsets = np.where(has_sense, predictions.best_sense_indices, -1)
        cell_indices = self._first_sense_cell[matches.term_indices] + sense_offsets
        probability_steps = np.rint(predictions.probabilities.astype(np.float64) * _PROBABILITY_STEPS)
        probability_steps[~has_sense] = _PROBABILITY_STEPS + 1
        lines = pc.binary_join_element_wise(
            _to_string_array(map(self._format_cell, document_ids)).take(matches.text_indices),
            pc.cast(matches.starts, pa.large_string()),
            pc.cast(matches.ends, pa.large_string()),
            self._sense_cells.take(cell_indices),
            self._probability_cells.take(probability_steps.astype(np.int32)),
            self._reason_cells.take(predictions.reasons),
            pa.scalar("\t", pa.large_string()),
        )
        sorted_lines = lines.take(np.lexsort((matches.starts, matches.text_indices)))
        return "".join(sorted_lines.to_numpy(zero_copy_only=False).tolist()).encode()


def _to_string_array(values: Iterable[str]) -> pa.Array:
    return pa.array(list(values), pa.large_string())

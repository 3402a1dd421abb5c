"""An indexed corpus's labels as on-disk arrays, sorted by term, document and start. No text is stored."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from induction.disambiguation.corpus_labels import TSV_HEADER, LabelFormatter, predict_corpus
from induction.disambiguation.labels import REASONS_WITH_SENSE, UNKNOWN_SENSE_REASONS, Predictions
from induction.disambiguation.model import Model
from induction.disambiguation.term_finder import TermMatches
from induction.index import Index
from induction.storage.array_file import read_arrays, write_arrays
from sensewright.progress import ProgressCallback
from sensewright.records import Document

_ARRAY_DTYPES = {
    "term": np.int32,
    "document": np.int32,
    "start": np.int32,
    "end": np.int32,
    "likeliest": np.int32,
    "p": np.float32,
    "reason": np.int8,
}
_DOCUMENT_BATCH_SIZE = 2000
_ROW_BATCH_SIZE = 100_000


def label_index(model: Model, index: Index, path: Path, progress: ProgressCallback) -> list[dict[str, Any]]:
    """Write the labels of `index` to `path`. Return per-term counts, by descending number of unknowns."""

    def iter_documents() -> Iterator[Document]:
        for batch_start in range(0, index.document_count, _DOCUMENT_BATCH_SIZE):
            document_numbers = np.arange(batch_start, min(batch_start + _DOCUMENT_BATCH_SIZE, index.document_count))
            yield from (Document("", text) for text in index.read_texts(document_numbers))

    chunks, document_offset = {name: [np.zeros(0, dtype)] for name, dtype in _ARRAY_DTYPES.items()}, 0
    with index.disable_shard_cache():
        for batch, predictions in predict_corpus(model, iter_documents()):
            matches = predictions.matches
            columns = (
                matches.term_indices,
                matches.text_indices + document_offset,
                matches.starts,
                matches.ends,
                predictions.best_sense_indices,
                predictions.probabilities,
                predictions.reasons,
            )
            for (name, dtype), column in zip(_ARRAY_DTYPES.items(), columns, strict=True):
                chunks[name].append(column.astype(dtype))
            document_offset += len(batch)
            progress("Labelling documents", document_offset, index.document_count)
    order = np.argsort(np.concatenate(chunks["term"]), kind="stable")
    arrays = {name: np.concatenate(chunks.pop(name))[order] for name in _ARRAY_DTYPES}
    write_arrays(path, arrays)
    labels = StoredLabels(arrays)
    term_counts = [labels.count_senses(model, term) for term in np.unique(arrays["term"]).tolist()]
    return sorted(term_counts, key=lambda row: (-row["unknown"], -row["occurrences"]))


class StoredLabels:
    def __init__(self, arrays: dict[str, Any]) -> None:
        self._arrays = arrays

    @classmethod
    def from_file(cls, path: Path) -> "StoredLabels":
        return cls(read_arrays(path, long_lived=True))

    def get_spans(self, term: int, sense: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return (documents, starts, ends) of `term` labelled with `sense`; None selects unknowns."""
        term_arrays = self._get_term_arrays(term)
        if sense is None:
            is_selected = np.isin(term_arrays["reason"], UNKNOWN_SENSE_REASONS)
        else:
            is_selected = np.isin(term_arrays["reason"], REASONS_WITH_SENSE) & (term_arrays["likeliest"] == sense)
        return (
            term_arrays["document"][is_selected],
            term_arrays["start"][is_selected],
            term_arrays["end"][is_selected],
        )

    def count_senses(self, model: Model, term: int) -> dict[str, Any]:
        term_arrays, senses = self._get_term_arrays(term), model.terms[term].senses
        sense_indices, counts = np.unique(
            term_arrays["likeliest"][np.isin(term_arrays["reason"], REASONS_WITH_SENSE)], return_counts=True
        )
        unknown_count = int(np.isin(term_arrays["reason"], UNKNOWN_SENSE_REASONS).sum())
        return {
            "position": term,
            "term": model.terms[term].term.name,
            "occurrences": len(term_arrays["term"]),
            "unknown": unknown_count,
            "undecided": len(term_arrays["term"]) - unknown_count - int(counts.sum()),
            "senses": [
                {"position": sense, "name": senses[sense].label or senses[sense].id, "count": count}
                for count, sense in sorted(zip(counts.tolist(), sense_indices.tolist(), strict=True), reverse=True)
            ],
        }

    def iter_tsv_chunks(self, model: Model, index: Index, guard_formulas: bool = False) -> Iterator[bytes]:
        """Yield the TSV that the `label` command writes. `guard_formulas` is passed to `LabelFormatter`."""
        yield TSV_HEADER
        formatter = LabelFormatter(model, guard_formulas)
        order = np.lexsort((self._arrays["start"], self._arrays["document"]))
        for batch_start in range(0, len(order), _ROW_BATCH_SIZE):
            columns = (self._arrays[name][order[batch_start : batch_start + _ROW_BATCH_SIZE]] for name in _ARRAY_DTYPES)
            term, document, start, end, best_sense_indices, probabilities, reasons = columns
            documents, text_indices = np.unique(document, return_inverse=True)
            predictions = Predictions(
                TermMatches(term, text_indices, start, end), best_sense_indices, probabilities, reasons, {}
            )
            yield formatter.format_rows(index.read_column("id", documents), predictions)

    def _get_term_arrays(self, term: int) -> dict[str, np.ndarray]:
        start, stop = np.searchsorted(self._arrays["term"], np.array([term, term + 1], np.int32))
        return {name: array[start:stop] for name, array in self._arrays.items()}

"""Restricts a run to the note types and dates in its settings."""

import numpy as np

from induction.index import Index, Occurrences
from induction.settings import RunSettings


def filter_occurrences(index: Index, occurrences: Occurrences, settings: RunSettings) -> Occurrences:
    if not settings.has_document_filter:
        return occurrences
    documents, inverse = np.unique(occurrences.document, return_inverse=True)
    note_types = {kind.casefold() for kind in settings.kinds}
    is_selected = [
        (not note_types or kind.casefold() in note_types) and _is_in_date_range(date, settings.since, settings.until)
        for kind, date in zip(index.read_column("kind", documents), index.read_column("date", documents), strict=True)
    ]
    return occurrences[np.array(is_selected, bool)[inverse]]


def _is_in_date_range(date: str, since: str, until: str) -> bool:
    """Compare inclusively, at the precision that both dates have: 2020 is in the range 2020-06 to 2021."""
    if not date:
        return not (since or until)
    return date >= since[: len(date)] and date[: len(until)] <= until

from dataclasses import dataclass

import numpy as np

from sensewright.terms import Term


@dataclass(frozen=True)
class Occurrences:
    """The occurrences of a term, in corpus order. Each array has shape (occurrences,)."""

    term: Term
    document: np.ndarray
    start: np.ndarray  # code points in the document's text
    end: np.ndarray
    first: np.ndarray  # token positions: the term spans `first` to `stop - 1`
    stop: np.ndarray

    def __len__(self) -> int:
        return len(self.document)

    def __getitem__(self, selection: np.ndarray | slice) -> "Occurrences":
        arrays = (self.document, self.start, self.end, self.first, self.stop)
        return Occurrences(self.term, *(array[selection] for array in arrays))


def pack_occurrence_keys(documents: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return one integer for each (document number, start offset). Keys increase in corpus order."""
    return np.asarray(documents, np.int64) << 32 | np.asarray(starts, np.int64)

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from induction.index import fold_case


@dataclass(frozen=True, eq=False)
class WordVectors:
    words: list[str]  # case-folded, most frequent first
    matrix: np.ndarray  # (words, dimensions) float32, with rows of length 1

    def __len__(self) -> int:
        return len(self.words)

    def get_row(self, word: str) -> int:
        """Return the matrix row of `word`, or -1 if it has no vector."""
        return self._rows.get(fold_case(word), -1)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


def normalize_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row of `matrix` to unit length. Zero rows stay zero."""
    norms = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return (matrix / np.where(norms > 0, norms, 1)).astype(np.float32, copy=False)

"""The mean word vector of a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_matrix

from induction.index import Index, fold_case
from induction.settings import RunSettings
from induction.stop_words import STOP_WORDS
from induction.vectors import TRAINED_SOURCES, get_vector_source
from induction.workspace import Workspace
from sensewright.errors import UserError
from sensewright.progress import ProgressCallback, ignore_progress

_TOKEN_PATTERN = re.compile(r"[^\W_]+|\S")  # a word as the index tokenises it, or one punctuation mark
_TEXT_BATCH_SIZE = 2000


@dataclass(frozen=True, eq=False)
class VectorTable:
    """Word vectors as stored by their source: unnormalized and case-sensitive, including punctuation."""

    rows: dict[str, int]
    matrix: np.ndarray  # (rows, dimensions)

    def get_row(self, token: str) -> int:
        """Return the row of `token`, else of its case-folded form, else -1."""
        return self.rows.get(token, self.rows.get(fold_case(token), -1))


def load_vectors(
    name: str, index: Index | None, seed: int = 0, progress: ProgressCallback = ignore_progress
) -> VectorTable:
    """`name` is counts or skip-gram, which are trained on `index`, a word2vec file, or a spaCy model."""
    if name in TRAINED_SOURCES:
        if index is None:
            raise UserError(f"The vectors '{name}' are trained on a corpus, but none was given.")
        vectors = Workspace(index, RunSettings(vectors=name, seed=seed), progress).vectors
        return VectorTable({word: row for row, word in enumerate(vectors.words)}, vectors.matrix)
    progress("Reading word vectors", 0, 0)
    if get_vector_source(name) == "file":
        from induction.vectors.word2vec_file import read_word2vec

        words, matrix = read_word2vec(Path(name))
        rows = np.arange(len(words))
    else:
        from induction.vectors.spacy_model import read_spacy_vectors

        words, rows, matrix = read_spacy_vectors(name)
    rows = np.where(np.isfinite(matrix.sum(axis=1))[rows], rows, -1)
    return VectorTable(dict(zip(words, rows.tolist(), strict=True)), matrix)


def compute_document_vectors(texts: Sequence[str], table: VectorTable, filtered: bool = True) -> np.ndarray:
    """Return mean word vectors, with shape (texts, dimensions). `filtered` drops stop words and punctuation.

    Tokens without a vector are skipped. A text with no remaining token gets the zero vector.
    """
    means = np.zeros((len(texts), table.matrix.shape[1]), np.float32)
    for batch_start in range(0, len(texts), _TEXT_BATCH_SIZE):
        tokenised_texts = [_TOKEN_PATTERN.findall(text) for text in texts[batch_start : batch_start + _TEXT_BATCH_SIZE]]
        tokens = pa.array([token for text in tokenised_texts for token in text], pa.string()).dictionary_encode()
        unique_token_rows = [
            -1 if filtered and (not token.isalnum() or fold_case(token) in STOP_WORDS) else table.get_row(token)
            for token in tokens.dictionary.to_pylist()
        ]
        rows = np.array(unique_token_rows, np.int64)[tokens.indices.to_numpy()]
        bounds = np.cumsum([0, *map(len, tokenised_texts)])
        means[batch_start : batch_start + len(tokenised_texts)] = average_rows(table.matrix, rows, bounds)
    return means


def average_rows(matrix: np.ndarray, rows: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each i, the mean of `matrix[rows[bounds[i] : bounds[i + 1]]]`. A row of -1 is left out."""
    valid_indices = np.flatnonzero(rows >= 0)
    bounds = np.searchsorted(valid_indices, bounds)
    counts = csr_matrix(
        (np.ones(len(valid_indices), np.float32), rows[valid_indices], bounds), (len(bounds) - 1, len(matrix))
    )
    return counts @ matrix / np.diff(bounds).clip(min=1).astype(np.float32)[:, None]

"""Term-independent word features: whitened vectors, idf, surprisal and word shape."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from induction.vectors import normalize_rows
from induction.workspace import Workspace

_VERSION = 2


@dataclass(frozen=True)
class WordSpace:
    """Arrays indexed by word id or form id have one extra element, for the id -1."""

    vectors: np.ndarray  # (rows + 1, dimensions), whitened; the last row is zero
    vector_rows: np.ndarray  # each word's row, or -1
    idf: np.ndarray  # zero for all but content words
    surprisal: np.ndarray  # -log of the word's relative frequency
    initial_letters: np.ndarray  # the first letter from 0 (a) to 25, or -1
    is_number: np.ndarray  # begins with a digit, as in 20 and 20mg
    is_uppercase: np.ndarray  # indexed by form id


def get_word_space(workspace: Workspace) -> WordSpace:
    arrays = workspace.get_or_build_arrays(
        "auto-words", lambda: _build_arrays(workspace), workspace.vectors_key, _VERSION
    )
    stored_names = ("idf", "surprise", "initial", "is_number", "in_capitals")
    return WordSpace(arrays["vectors"], workspace.vector_rows, *(arrays[name] for name in stored_names))


def whiten_vectors(vectors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Centre `vectors` and scale each principal component to unit variance, weighting rows by `weights`.

    Otherwise a few dominant components, such as clinical versus molecular, outweigh sense differences.
    """
    normalized_weights = (weights / max(weights.sum(), 1)).astype(np.float32)
    centred = vectors - normalized_weights @ vectors
    eigenvalues, eigenvectors = np.linalg.eigh((centred.T * normalized_weights) @ centred)
    return centred @ (eigenvectors / np.sqrt(eigenvalues.clip(0) + 1e-3 * eigenvalues.mean() + 1e-12))


def _build_arrays(workspace: Workspace) -> dict[str, np.ndarray]:
    index = workspace.index
    counts = np.append(index.word_counts, 0)
    vectors = normalize_rows(whiten_vectors(workspace.vector_matrix, counts[workspace.row_word_ids] ** 0.75))
    idf = np.log((index.document_count + 1) / np.append(index.document_frequency, 1).clip(1))
    first_letters = pc.utf8_slice_codeunits(index.words.array, 0, 1)
    alphabet = pa.array(list("abcdefghijklmnopqrstuvwxyz"), first_letters.type)
    return {
        "vectors": np.pad(vectors, ((0, 1), (0, 0))).astype(np.float32),
        "idf": (idf * workspace.is_content_word).astype(np.float32),
        "surprise": np.log((index.token_count + 1) / counts.clip(1)).astype(np.float32),
        "initial": np.append(pc.index_in(first_letters, alphabet).fill_null(-1), np.int64(-1)).astype(np.int8),
        "is_number": np.append(pc.utf8_is_numeric(first_letters), False).astype(bool),
        "in_capitals": np.append(pc.utf8_is_upper(index.forms.array), False).astype(bool),
    }

"""Vectors from a file in word2vec's text or binary format, plain or gzipped."""

import gzip
import zlib
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from induction.index import Index
from induction.settings import RunSettings
from induction.vectors.corpus_words import restrict_to_corpus
from induction.vectors.word_vectors import WordVectors
from sensewright.errors import UserError
from sensewright.progress import ProgressCallback

MAX_WORDS = 20_000_000
MAX_DIMENSIONS = 4096
MAX_NUMBERS = 4_000_000_000
_MAX_LINE_BYTES = 40 * MAX_DIMENSIONS
_PICKLE_MAGIC = b"\x80"


def build_vectors(index: Index, settings: RunSettings, progress: ProgressCallback) -> WordVectors:
    progress("Reading word vectors", 0, 0)
    path = Path(settings.vectors)
    keys, matrix = read_word2vec(path)
    return restrict_to_corpus(index, path.name, keys, np.arange(len(keys)), matrix)


def read_word2vec(path: Path) -> tuple[list[str], np.ndarray]:
    """Return the words in `path` and their unnormalised vectors, with shape (words, d)."""
    try:
        is_binary = _is_binary(path)
        # Pass an absolute path, because gensim would download anything that parses as a URL.
        keyed_vectors = KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=is_binary, unicode_errors="replace"
        )
    except (EOFError, ValueError, zlib.error, gzip.BadGzipFile):
        raise UserError(f"{path.name} is truncated or damaged: it lacks vectors that line 1 declares.") from None
    except OSError as error:
        raise UserError(f"{path.name} cannot be read: {error.strerror}.") from None
    # gensim leaves a trailing None key for each duplicate word in the file.
    keys = [key for key in keyed_vectors.index_to_key if key is not None]
    return keys, keyed_vectors.vectors[: len(keys)]


def _is_binary(path: Path) -> bool:
    """Validate the header of `path`, and detect the binary format from the first vector."""
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        header, first_line = file.readline(100), file.readline(_MAX_LINE_BYTES)
    if header.startswith(_PICKLE_MAGIC):
        raise UserError(
            f"{path.name} is a pickle, which could run code, so save it with gensim's save_word2vec_format."
        )
    fields = header.split()
    if len(fields) != 2 or not all(field.isdigit() and int(field) for field in fields):
        raise UserError(f"{path.name} is not a word2vec file: line 1 must give the number of words and dimensions.")
    word_count, dimensions = map(int, fields)
    if word_count > MAX_WORDS or dimensions > MAX_DIMENSIONS or word_count * dimensions > MAX_NUMBERS:
        raise UserError(
            f"{path.name} is too large: the limits are {MAX_WORDS:,} words, {MAX_DIMENSIONS:,} dimensions "
            f"and {MAX_NUMBERS:,} numbers."
        )
    numbers = first_line.partition(b" ")[2].strip()
    return len(numbers) < 2 * dimensions - 1 or bool(numbers.translate(None, b"0123456789+-.eE naif"))

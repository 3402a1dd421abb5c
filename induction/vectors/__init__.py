"""Word vectors and the registry of their sources."""

from importlib import import_module
from pathlib import Path

from induction.index import Index
from induction.settings import RunSettings
from induction.vectors.word_vectors import WordVectors, normalize_rows
from sensewright.progress import ProgressCallback

__all__ = ["VECTOR_SOURCES", "WordVectors", "build_vectors", "compute_vectors_key", "normalize_rows"]

# Each module has `build_vectors(index, settings, progress) -> WordVectors`.
VECTOR_SOURCES = {
    "counts": "induction.vectors.counts",
    "skip-gram": "induction.vectors.skip_gram",
    "file": "induction.vectors.word2vec_file",
    "spacy": "induction.vectors.spacy_model",
}
TRAINED_SOURCES = ("counts", "skip-gram")


def get_vector_source(vectors: str) -> str:
    if vectors in TRAINED_SOURCES:
        return vectors
    return "file" if Path(vectors).is_file() else "spacy"


def compute_vectors_key(settings: RunSettings) -> str:
    """Return a cache key that changes whenever `settings` would give different vectors for a corpus."""
    source = get_vector_source(settings.vectors)
    if source == "file":
        path = Path(settings.vectors).resolve()
        return f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}"
    return f"{source} {settings.seed if source in TRAINED_SOURCES else settings.vectors}"


def build_vectors(index: Index, settings: RunSettings, progress: ProgressCallback) -> WordVectors:
    return import_module(VECTOR_SOURCES[get_vector_source(settings.vectors)]).build_vectors(index, settings, progress)

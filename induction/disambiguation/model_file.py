"""The model file: an uncompressed npz archive with a JSON header array. It contains no pickle."""

import zipfile
import zlib
from dataclasses import fields
from os import PathLike
from pathlib import Path

import msgspec
import numpy as np

from induction.disambiguation.features import SHARED_VECTOR_WEIGHTS, count_sparse_columns
from induction.disambiguation.model import Model
from induction.disambiguation.ridge import RidgeClassifier
from induction.disambiguation.term_model import TermModel
from induction.disambiguation.vocabulary import Vocabulary
from induction.storage.atomic_write import write_atomically
from sensewright.errors import UserError, check_version
from sensewright.records import SenseEntry
from sensewright.terms import Term

# Increment this when the features change too, since weights are valid only for their features.
VERSION = 1
MODEL_SUFFIX = ".sensewright"
_CLASSIFIER_ARRAY_NAMES = {field.name: field.name for field in fields(RidgeClassifier)} | {
    "min_similarity": "least_likeness"  # attribute name: stored array name
}


class _Version(msgspec.Struct):
    version: int


class _StoredTerm(msgspec.Struct):
    term: Term
    senses: tuple[SenseEntry, ...]
    contexts: tuple[int, ...]
    learned: bool


class _Header(_Version):
    name: str
    words: list[str]
    terms: list[_StoredTerm]


def save_model(model: Model, path: str | PathLike[str]) -> None:
    terms = [_StoredTerm(term.term, term.senses, term.context_counts, bool(term.classifier)) for term in model.terms]
    header = msgspec.json.encode(_Header(VERSION, model.name, model.vocabulary.words, terms))
    arrays = {
        "header": np.frombuffer(header, np.uint8),
        "weights": model.vocabulary.weights,
        "vectors": model.vocabulary.vectors.astype(np.float16),
    }
    for term_index, term in enumerate(model.terms):
        if term.classifier:
            arrays |= {
                f"{term_index}/{name}": getattr(term.classifier, attribute)
                for attribute, name in _CLASSIFIER_ARRAY_NAMES.items()
            }
    try:
        with write_atomically(Path(path)) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, **arrays)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None


def load_model(path: str | PathLike[str]) -> Model:
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _read_model(archive, Path(path))
    except (
        zipfile.BadZipFile,
        zlib.error,
        msgspec.MsgspecError,
        EOFError,
        LookupError,
        MemoryError,
        OSError,
        RuntimeError,
        ValueError,
    ):
        raise UserError(f"{path} is damaged or is no Sensewright model, so export it again.") from None


def _read_model(archive: zipfile.ZipFile, path: Path) -> Model:
    def read_array(name: str, kind: str, *shape: int | None) -> np.ndarray:
        entry = archive.getinfo(f"{name}.npy")
        _require_valid(entry.compress_type == zipfile.ZIP_STORED)  # bounds memory use by the file size
        with archive.open(entry) as member:
            values = np.lib.format.read_array(member, allow_pickle=False)
            _require_valid(not member.read(1))  # zipfile verifies the checksum at the end of the member
        _require_valid(values.dtype.kind == kind and values.ndim == len(shape) and np.isfinite(values).all())
        _require_valid(all(expected in (None, size) for expected, size in zip(shape, values.shape, strict=True)))
        return values.astype(np.float32, copy=False) if kind == "f" else values

    def read_classifier(term_index: int, sense_count: int) -> RidgeClassifier:
        senses, columns = (
            read_array(f"{term_index}/senses", "i", None),
            read_array(f"{term_index}/columns", "i", None),
        )
        _require_valid(0 <= senses.min() <= senses.max() < sense_count)
        _require_valid(((columns >= 0) & (columns < count_sparse_columns(vocabulary))).all())
        return RidgeClassifier(
            senses,
            columns,
            read_array(f"{term_index}/sparse_weights", "f", len(columns), 2 * len(senses)),
            read_array(
                f"{term_index}/vector_weights",
                "f",
                (len(SHARED_VECTOR_WEIGHTS) + 1) * vectors.shape[1],
                2 * len(senses),
            ),
            read_array(f"{term_index}/intercepts", "f", len(senses)),
            read_array(f"{term_index}/least_likeness", "f", len(senses)),
        )

    encoded_header = read_array("header", "u", None).tobytes()
    check_version(path, msgspec.json.decode(encoded_header, type=_Version).version, VERSION)
    header = msgspec.json.decode(encoded_header, type=_Header)
    vectors = read_array("vectors", "f", len(header.words), None)
    vocabulary = Vocabulary(header.words, read_array("weights", "f", len(header.words)), vectors)
    _require_valid(all(len(stored.senses) == len(stored.contexts) for stored in header.terms))
    terms = [
        TermModel(
            stored.term,
            stored.senses,
            stored.contexts,
            read_classifier(term_index, len(stored.senses)) if stored.learned else None,
        )
        for term_index, stored in enumerate(header.terms)
    ]
    return Model(header.name, vocabulary, terms)


def _require_valid(is_valid: bool | np.bool_) -> None:
    if not is_valid:
        raise ValueError

"""Default corpus names. A corpus's name goes into every export, so it must not identify a patient."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, chain, islice
from pathlib import Path

from sensewright.errors import UserError
from sensewright.formats.catalogue import FORMATS, detect_format
from sensewright.formats.containers import open_sources
from sensewright.formats.corpus import read_corpus
from sensewright.formats.options import PatientColumnNeeded, ReadOptions, ReadReport
from sensewright.records import Document

TEXT_FILES_NAME, PATIENT_NOTES_NAME = "text files", "patient notes"
MIN_ID_LENGTH = 3  # a shorter id, such as 1, matches names by chance
_MAX_SAMPLED_BYTES = 5_000_000  # a larger file is assumed to contain several patients
_SAMPLE_SIZE = 2000
_GENERIC_NAME = re.compile(
    r"((abstract|clinical|corpus|data|document|export|extract|file|note|patient|pubmed|report|text)s?"
    r"[\W_]*)+\d{0,2}",
    re.IGNORECASE,
)


def get_file_stem(path: Path) -> str:
    return path.name.lstrip(".").partition(".")[0][:100]


def choose_default_name(path: Path, options: ReadOptions) -> str:
    """Return the stem of `path`, or a fixed name if the stem may be a patient's name or id."""
    if _is_text_note(path, options):
        return TEXT_FILES_NAME
    stem = get_file_stem(path)
    if is_generic_name(stem):
        return stem
    sample = _read_sample(path, options)
    patients = {document.patient for document in sample} - {""}
    may_identify = (
        len(patients) == 1
        or contains_id(stem, patients)
        # With no patient id to compare, a long number may be one.
        or (not patients and re.search(r"\d{6}", stem) and not any(document.pmid for document in sample))
    )
    return PATIENT_NOTES_NAME if may_identify else stem


def is_generic_name(name: str) -> bool:
    """Return whether `name` consists of words such as "notes", which identify nobody."""
    return bool(_GENERIC_NAME.fullmatch(name))


def contains_id(name: str, ids: Iterable[str]) -> bool:
    """Return whether one of `ids` is in `name`, in any case, and not as part of a longer word or number."""
    padded_name = _pad_tokens(name)
    return any(len(identifier) >= MIN_ID_LENGTH and _pad_tokens(identifier) in padded_name for identifier in ids)


def split_name(name: str) -> list[str]:
    """Return the runs of letters and the runs of digits in `name`, case-folded."""
    return re.findall(r"\d+|[^\W\d_]+", name.casefold())


def _pad_tokens(name: str) -> str:
    return f" {' '.join(split_name(name))} "


def _read_sample(path: Path, options: ReadOptions) -> Sequence[Document]:
    """Return the first documents of `path`, or none if it is large. The import job reports read errors."""
    with suppress(UserError, OSError):
        sizes = (file.stat().st_size for file in chain([path], path.rglob("*")))
        if all(total <= _MAX_SAMPLED_BYTES for total in accumulate(sizes)):
            try:
                return list(islice(read_corpus([path], options), _SAMPLE_SIZE))
            except PatientColumnNeeded as error:  # the import will ask, but its name is needed first
                columns = [*options.patient_columns, error.columns[0]]
                options = replace(options, patient_columns=columns, ask_patient_column=False)
                return list(islice(read_corpus([path], options), _SAMPLE_SIZE))
    return []


def _is_text_note(path: Path, options: ReadOptions) -> bool:
    """Return whether `path` may be one note, whose id is the file's name."""
    if not (path.is_file() and (".txt" in path.name.lower() or not path.suffix)):
        return False
    # PubMed saves its results as .txt too. The import job reports an unreadable file.
    with suppress(UserError):
        for source in open_sources([path], options, ReadReport()):
            return detect_format(source) not in (FORMATS["medline"], FORMATS["ris"])
    return True

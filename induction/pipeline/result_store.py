"""Stores a term's assignments in a file, because a database row per occurrence would not scale."""

from dataclasses import fields
from pathlib import Path

import numpy as np

from induction.results import Assignments
from induction.storage.atomic_write import write_atomically
from sensewright.errors import check_version

FORMAT_VERSION = 1
_DTYPES = {"document": np.int64, "start": np.int32, "end": np.int32, "candidate": np.int32, "p": np.float32}


def save_assignments(path: Path, assignments: Assignments) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays = {name: np.asarray(getattr(assignments, name), dtype) for name, dtype in _DTYPES.items()}
    with write_atomically(path, lock_temporary_file=False) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, version=FORMAT_VERSION, **arrays)


def load_assignments(path: Path) -> Assignments:
    with np.load(path, allow_pickle=False) as arrays:
        check_version(path, int(arrays["version"]), FORMAT_VERSION)
        return Assignments(**{field.name: arrays[field.name] for field in fields(Assignments)})

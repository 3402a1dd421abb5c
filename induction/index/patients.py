"""Counts the distinct patients of each word, up to the limit that the privacy rule needs."""

import hashlib
from collections.abc import Sequence

import numpy as np

# Bounds the patient keys stored per word, regardless of corpus size.
MAX_PATIENTS_COUNTED = 5


def compute_patient_keys(patients: Sequence[str]) -> np.ndarray:
    """Return a positive hash of each patient id, or 0 for an empty one."""
    keys = {patient: _hash_patient_id(patient) if patient else 0 for patient in set(patients)}
    return np.array([keys[patient] for patient in patients], np.int64)


def _hash_patient_id(patient: str) -> int:
    return int.from_bytes(hashlib.blake2b(patient.encode(), digest_size=7).digest()) + 1


def limit_patients_per_word(words: np.ndarray, patients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct (word, patient) pairs, at most `MAX_PATIENTS_COUNTED` per word."""
    keys, patient_indices = np.unique(patients, return_inverse=True)
    pairs = np.sort(words.astype(np.int64) << 32 | patient_indices)
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    words = pairs >> 32
    is_within_limit = np.ones(len(pairs), bool)
    is_within_limit[MAX_PATIENTS_COUNTED:] = words[MAX_PATIENTS_COUNTED:] != words[:-MAX_PATIENTS_COUNTED]
    return words[is_within_limit].astype(np.int32), keys[pairs[is_within_limit] & 0xFFFFFFFF]

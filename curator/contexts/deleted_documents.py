"""Keyed digests of deleted documents, so that an import can ask before it adds them again.

Every digest covers a document's whole text, so a guessed patient id or note id alone matches none.
"""

import hmac
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from django.conf import settings
from filelock import FileLock

from curator.models import DeletedDocuments
from induction.storage.atomic_write import fsync_file, write_atomically
from inventory.models import Project
from sensewright.records import Document

KEY_FILE_NAME = "deletion-key"
_BATCH_SIZE = 10_000
_DIGEST_TYPE = np.dtype("<u8")


class DeletedDocumentFilter:
    """The digests of `project`, loaded once for all the batches of an import."""

    def __init__(self, project: Project) -> None:
        batches = defaultdict(list)
        for key, digests in DeletedDocuments.objects.filter(project=project).values_list("key", "digests"):
            batches[bytes(key) or _load_key()].append(np.frombuffer(digests, _DIGEST_TYPE))
        self._digests_by_key = {key: np.unique(np.concatenate(arrays)) for key, arrays in batches.items()}

    def find_deleted(self, documents: Sequence[Document]) -> list[bool]:
        """Return, for each of `documents`, whether it was deleted from the project.

        Ids, file names and white space are ignored. The same text is another document only if both
        have a patient id and the two differ.
        """
        is_deleted = np.zeros(len(documents), bool)
        for key, stored_digests in self._digests_by_key.items():
            digests = _compute_digests(key, documents, [None, ""])
            nearest = stored_digests.take(stored_digests.searchsorted(digests), mode="clip")
            same_patient, any_patient, no_patient = (nearest == digests).T
            has_patient = np.array([bool(document.patient) for document in documents], bool)
            is_deleted |= np.where(has_patient, same_patient | no_patient, any_patient)
        return is_deleted.tolist()


def record_deleted_documents(project: Project, documents: Iterable[Document]) -> None:
    """Store the digests of those `documents` that have text, under the site's key."""
    store_digests(project, b"", _compute_batches(_load_key(), documents))


def compute_portable_digests(documents: Iterable[Document]) -> tuple[bytes, list[bytes]]:
    """Return a key and batches of digests for `store_digests`.

    They are stored together, outside the data directory too, so they cover no patient id.
    """
    key = hmac.digest(_load_key(), b"portable", "sha256")
    return key, list(_compute_batches(key, (replace(document, patient="") for document in documents)))


def store_digests(project: Project, digest_key: bytes, digests: Iterable[bytes]) -> None:
    """Store each batch in `digests` that `project` lacks."""
    for batch in digests:
        DeletedDocuments.objects.get_or_create(project=project, key=digest_key, digests=batch)


def _compute_batches(key: bytes, documents: Iterable[Document]) -> Iterator[bytes]:
    with_text = (document for document in documents if document.text)
    while batch := list(islice(with_text, _BATCH_SIZE)):
        yield np.unique(_compute_digests(key, batch, [None])).tobytes()


def _compute_digests(key: bytes, documents: Sequence[Document], patients: Sequence[str | None]) -> np.ndarray:
    """Return a row for each document: its digest with its own patient id, then with each of `patients`.

    The patient None stands for any patient.
    """
    digests = bytearray()
    for document in documents:
        text_digest = hmac.digest(key, " ".join(document.text.split()).encode(), "sha256")
        for patient in (document.patient, *patients):
            digests += hmac.digest(text_digest, ascii(patient).encode(), "sha256")[: _DIGEST_TYPE.itemsize]
    return np.frombuffer(digests, _DIGEST_TYPE).reshape(-1, 1 + len(patients))


def _load_key() -> bytes:
    """Return the site's key, which is created on first use and kept outside the database."""
    key_file = settings.HOME / KEY_FILE_NAME
    with FileLock(settings.HOME / f"{KEY_FILE_NAME}.lock"):
        if not key_file.exists():
            with write_atomically(key_file) as temporary_path:
                temporary_path.write_bytes(secrets.token_bytes(32))
                fsync_file(temporary_path)
    return key_file.read_bytes()

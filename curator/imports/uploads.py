"""Uploads are stored in their job's directory, and deleted with it when the job ends."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID, uuid4

from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile

from curator.imports.server_files import resolve_server_path
from curator.models import Job, get_job_directory
from inventory.actor import Actor
from sensewright.errors import UserError


def import_files(
    actor: Actor, start_import: Callable[..., Job], files: Sequence[UploadedFile], server_path: str, preview: bool
) -> Job:
    """Call `start_import`, a function of `services`, with the uploaded `files` and any `server_path`."""
    key, paths = uuid4(), [resolve_server_path(server_path.strip())] if server_path.strip() else []
    with store_uploads(files, key) as uploads:
        if not (paths or uploads):
            raise UserError("Choose a file to import.")
        return start_import(actor, paths + uploads, key=key, preview=preview)


@contextmanager
def store_uploads(files: Sequence[UploadedFile], job_key: UUID) -> Iterator[list[Path]]:
    """Save `files` and yield their paths. Delete them if the block, which starts their job, raises."""
    storage = FileSystemStorage(get_job_directory(job_key) / "uploads", file_permissions_mode=0o600)
    try:
        yield [Path(storage.path(storage.save(file.name, file, max_length=200))) for file in files]
    except BaseException:
        shutil.rmtree(get_job_directory(job_key), ignore_errors=True)
        raise

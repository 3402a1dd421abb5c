"""The list of backups, which a deletion uses to report where copies of the text remain."""

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec
from django.conf import settings
from filelock import FileLock

from induction.storage.atomic_write import fsync_file, write_atomically
from induction.storage.temporary_files import is_lock_managed, remove_abandoned_files

REGISTER_FILE_NAME = "backups.jsonl"
UPGRADE_BACKUP_DIRECTORY = "backups"


@dataclass(frozen=True)
class Backup:
    file: str
    made_at: datetime
    corpora: list[str]  # their keys
    version: int = 1
    is_pending: bool = False  # registered before it was written, and not confirmed since


def update_register(added: Iterable[Backup] = (), removed: Iterable[Backup] = ()) -> None:
    """Add and remove entries. An entry in `added` replaces the one with the same `file` and `made_at`."""
    with (
        FileLock(settings.HOME / "backups.lock"),
        write_atomically(settings.HOME / REGISTER_FILE_NAME) as temporary_path,
    ):
        entries = {(entry.file, entry.made_at): entry for entry in (*list_registered_backups(), *added)}
        for entry in removed:
            entries.pop((entry.file, entry.made_at), None)
        temporary_path.write_bytes(msgspec.json.Encoder().encode_lines(entries.values()))
        fsync_file(temporary_path)


def list_registered_backups() -> list[Backup]:
    """Return all entries, including those whose file is missing: it was probably moved to other storage."""
    return read_register(settings.HOME)


def read_register(data_directory: Path) -> list[Backup]:
    file = data_directory / REGISTER_FILE_NAME
    entries = msgspec.json.Decoder(Backup).decode_lines(file.read_bytes()) if file.exists() else []
    return list({(entry.file, entry.made_at): entry for entry in entries}.values())


def get_backup_directories() -> list[Path]:
    """Return the directories that backups were written to or restored from, and that are accessible."""
    directories = {Path(backup.file).parent for backup in list_registered_backups()}
    return sorted(directory for directory in directories if os.access(directory, os.X_OK))


def remove_abandoned_drafts() -> None:
    """Remove what killed backups, restores and other commands have left, regardless of its age."""
    for directory in (settings.HOME, settings.HOME / "tmp", *get_backup_directories()):
        remove_abandoned_files(directory)
    for backup in list_registered_backups():
        archive = Path(backup.file)
        remove_unlocked_drafts(archive)
        if backup.is_pending and _was_never_written(archive):
            update_register(removed=[backup])


def _was_never_written(archive: Path) -> bool:
    """Return whether the directory of `archive` is accessible and has neither it nor a draft of it."""
    return os.access(archive.parent, os.R_OK | os.X_OK) and not any(
        archive.parent.glob(f"{glob.escape(archive.name)}*")
    )


def remove_unlocked_drafts(archive: Path) -> None:
    """Remove the drafts of `archive` that have no lock file, which is how version 1 wrote them."""
    with suppress(OSError):
        for temporary_path in archive.parent.glob(f"{glob.escape(archive.name)}.{'[0-9a-f]' * 8}.draft"):
            if not is_lock_managed(temporary_path):
                temporary_path.unlink()

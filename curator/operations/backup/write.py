"""Writing a backup archive while the site is in use."""

import io
import tarfile
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import msgspec
from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from curator.config.backup_register import Backup, remove_abandoned_drafts, remove_unlocked_drafts, update_register
from curator.operations.backup.archive import (
    ARCHIVE_VERSION,
    END_MARKER,
    MANIFEST_FILE_NAME,
    STORED_PATHS,
    Manifest,
    read_header,
)
from curator.operations.backup.removal_log import (
    LOG_FILE_NAME,
    Deletion,
    ProjectDeletion,
    RemovalLog,
    read_site_log,
    update_log,
)
from curator.operations.backup.site_files import list_corpus_files, list_files, list_index_files, list_referenced_files
from curator.operations.backup.site_identity import get_site_keys
from curator.operations.backup.tables import get_stored_models, open_snapshot_transaction, write_table
from induction.index.catalogue import lock_index
from induction.storage.atomic_write import fsync_file, write_atomically
from inventory.models import Corpus
from sensewright.errors import UserError
from sensewright.progress import ProgressCallback, ignore_progress

MAX_ATTEMPTS = 3


def write_backup(
    file: Path, progress: ProgressCallback = ignore_progress, *, allow_incomplete: bool = False
) -> list[Path]:
    """Write the site to `file`, and return the site's files that are missing.

    Missing files are an error unless `allow_incomplete` is set and `file` does not exist.
    """
    destination = file.resolve()
    try:
        _check_destination(destination)
        remove_abandoned_drafts()
        remove_unlocked_drafts(destination)
        update_log()
        # Registered first, so that a concurrent deletion names it and the draft of a killed backup is found.
        corpus_keys = [str(key) for key in Corpus.objects.values_list("key", flat=True)]
        backup = Backup(str(destination), timezone.now(), corpus_keys, is_pending=True)
        update_register([backup])
        try:
            with write_atomically(destination) as draft:
                missing_files = _write_stable_archive(draft, backup, progress)
                if missing_files and (destination.exists() or not allow_incomplete):
                    raise UserError(
                        f"{file} was not written, because files of the site are missing "
                        f"({len(missing_files):,}, such as {missing_files[0]}). Check SENSEWRIGHT_HOME and "
                        "DATABASE_URL. To save the rest, use --allow-incomplete and a new file name."
                    )
                fsync_file(draft)
                _check_destination(destination)  # another site may have written it in the meantime
        except BaseException:
            update_register(removed=[backup])
            raise
        stored_keys = read_header(destination).manifest.corpora
        update_register([replace(backup, corpora=stored_keys, is_pending=False)])
        update_log()
    except OSError as error:
        raise UserError(f"The backup {file} cannot be written: {error.strerror or error}.") from None
    return missing_files


def _check_destination(file: Path) -> None:
    """Raise UserError if `file` exists and is neither empty nor a backup of this site."""
    if file.exists() and not file.is_file():
        raise UserError(f"{file} is not a regular file. Give the name of the archive to write.")
    if not file.exists() or file.stat().st_size == 0:
        return
    try:
        archive_keys = read_header(file).site_keys
    except UserError as error:
        raise UserError(f"{error} It was not replaced: move it, or choose another file name.") from None
    if archive_keys and archive_keys.isdisjoint(get_site_keys() | read_site_log().deleted_project_keys):
        raise UserError(
            f"{file} is a backup of another site than the one in {settings.HOME}, and was not replaced. "
            "Check SENSEWRIGHT_HOME and DATABASE_URL, or choose another file name."
        )


def _write_stable_archive(draft: Path, backup: Backup, progress: ProgressCallback) -> list[Path]:
    """Write `draft` again if a deletion overlaps it or a job removes a file. Return the missing files."""
    previous_missing_files: list[Path] = []
    for _ in range(MAX_ATTEMPTS):
        log = read_site_log()  # before the tables, so that they reflect every role change in it
        with tarfile.open(draft, "w") as archive:
            missing_files = _write_archive(archive, backup, log, progress)
        new_entries = read_site_log().entries[len(log.entries) :]
        has_new_deletion = any(isinstance(entry, Deletion | ProjectDeletion) for entry in new_entries)
        if not has_new_deletion and missing_files in ([], previous_missing_files):
            return missing_files
        previous_missing_files = missing_files
    raise UserError(f"Data was deleted during each of {MAX_ATTEMPTS} attempts to back up. Try again later.")


def _write_archive(archive: tarfile.TarFile, backup: Backup, log: RemovalLog, progress: ProgressCallback) -> list[Path]:
    """Write the tables before the files: a file is always created before the row that refers to it."""
    corpus_keys, required_files = _add_tables(archive, backup, progress)
    _add_member(archive, LOG_FILE_NAME, io.BytesIO(msgspec.json.encode(log)))
    for corpus_index, key in enumerate(corpus_keys):
        progress("Copying corpora", corpus_index, len(corpus_keys))
        if (index_directory := Corpus(key=key).directory).is_dir():
            with lock_index(index_directory, progress):
                required_files |= list_index_files(index_directory)
                _add_files(archive, list_corpus_files(index_directory))
    for name in STORED_PATHS:
        if name != "corpora":
            _add_files(archive, list_files(settings.HOME / name))
    _add_member(archive, END_MARKER, io.BytesIO())
    stored_names = {member.name for member in archive.getmembers() if member.size}
    return sorted(path for path in required_files if _get_member_name(path) not in stored_names)


def _add_tables(archive: tarfile.TarFile, backup: Backup, progress: ProgressCallback) -> tuple[list[str], set[Path]]:
    """Return the corpus keys and the files that the stored rows refer to."""
    migrations = sorted(MigrationRecorder(connection).applied_migrations())
    models = get_stored_models(migrations)
    with open_snapshot_transaction():
        keys = [str(key) for key in models["inventory.corpus"]._base_manager.values_list("key", flat=True)]
        update_register([replace(backup, corpora=keys)])
        manifest = Manifest(ARCHIVE_VERSION, backup.made_at, migrations, keys, str(settings.HOME))
        _add_member(archive, MANIFEST_FILE_NAME, io.BytesIO(msgspec.json.encode(manifest)))
        for table_index, (label, model) in enumerate(models.items()):
            progress("Copying tables", table_index, len(models))
            with tempfile.TemporaryFile() as rows:
                write_table(model, rows)
                _add_member(archive, f"tables/{label}.jsonl", rows)
        return keys, list_referenced_files(models)


def _add_member(archive: tarfile.TarFile, name: str, content: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = content.seek(0, io.SEEK_END), 0o600
    content.seek(0)
    archive.addfile(member, content)


def _add_files(archive: tarfile.TarFile, paths: Iterable[Path]) -> None:
    for path in paths:
        # A job may have removed the file. The caller checks that no row refers to it.
        with suppress(FileNotFoundError), path.open("rb") as content:
            _add_member(archive, _get_member_name(path), content)


def _get_member_name(path: Path) -> str:
    return f"files/{path.relative_to(settings.HOME).as_posix()}"

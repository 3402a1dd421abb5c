"""Restoring an archive into an empty site."""

import hashlib
import shutil
import tarfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from filelock import FileLock

from curator.config.backup_register import Backup, read_register, update_register
from curator.jobs import queue
from curator.jobs.context import JobContext
from curator.jobs.registry import Step
from curator.jobs.runner import execute_step
from curator.models import UNFINISHED_STATES, Job, State
from curator.operations.backup.archive import STORED_PATHS, Manifest, read_header
from curator.operations.backup.removal_log import (
    LOG_FILE_NAME,
    RemovalLog,
    RoleReduction,
    read_log,
    update_log,
    write_log,
)
from curator.operations.backup.replay import find_logs, replay_role_reductions
from curator.operations.backup.tables import get_stored_models, read_table
from curator.operations.database import RESTORE_MARKER, apply_migrations, open_database
from induction.storage.atomic_write import fsync_file, write_atomically
from induction.storage.temporary_files import create_temporary_directory
from inventory.models import Invitation, PasswordReset, Project, Token
from sensewright.errors import UserError, check_version
from sensewright.progress import ProgressCallback, ignore_progress


@dataclass(frozen=True)
class RestoreResult:
    made_at: datetime
    logs: dict[Path, RemovalLog]  # the removal logs that were found, by path
    changes: list[str]  # a line for each difference from the backup


# Deletes the projects and documents of a log again, and returns report lines.
DeletionReplayer = Callable[[RemovalLog], list[str]]


def restore_backup(
    file: Path,
    replay_deletions: DeletionReplayer,
    progress: ProgressCallback = ignore_progress,
    *,
    log_location: Path | None = None,
    admin: str | None = None,
) -> RestoreResult:
    """Restore `file` into an empty site, upgrade it, and apply the removals made since.

    Until that is complete, a marker file makes other commands refuse the site and lets a repeated restore
    discard it. See `find_logs` for `log_location`, and `replay_role_reductions` for `admin`.
    """
    marker = settings.HOME / RESTORE_MARKER
    try:
        with FileLock(settings.HOME / "start.lock"), create_temporary_directory() as extracted_directory:
            _require_empty_site(marker)
            header = read_header(file)
            manifest = header.manifest
            check_version(file, set(manifest.migrations), set(open_database().loader.disk_migrations))
            logs = find_logs(file, header, log_location)
            progress("Unpacking", 0, 0)
            with tarfile.open(file) as archive:
                archive.extractall(extracted_directory, filter="data")
            with write_atomically(marker) as draft:
                draft.write_text(_get_database_digest(), encoding="ascii")
                fsync_file(draft)
            _clear_site()
            _load_site(extracted_directory, manifest, progress)
            apply_migrations()
            later_backups = [backup for path in logs for backup in read_register(path.parent)]
            update_register([*later_backups, Backup(str(file.resolve()), manifest.made_at, manifest.corpora)])
            progress("Applying later deletions and removals", 0, 0)
            changes = _end_unfinished_jobs()
            changes += _replay_logs(
                extracted_directory / LOG_FILE_NAME, [*logs.values()], header.site_keys, admin, replay_deletions
            )
            update_log()
            marker.unlink()
    except OSError as error:
        raise UserError(f"{file} cannot be restored: {error.strerror or error}.") from None
    except tarfile.TarError:
        raise UserError(f"{file} is not a whole Sensewright backup.") from None
    return RestoreResult(manifest.made_at, logs, changes)


def _get_database_digest() -> str:
    """Identify the database, so that a repeated restore clears no other one than it began to fill."""
    address = [str(connection.settings_dict[name]) for name in ("HOST", "PORT", "NAME")]
    return hashlib.sha256(repr(address).encode()).hexdigest()


def _require_empty_site(marker: Path) -> None:
    open_database()
    is_repeat = marker.exists()
    if is_repeat and marker.read_text(encoding="ascii") == _get_database_digest():
        return
    tables = connection.introspection.table_names()
    has_rows = any(model._meta.db_table in tables and model.objects.exists() for model in (User, Project))
    has_files = not is_repeat and any((settings.HOME / name).exists() for name in STORED_PATHS)
    if has_rows or has_files:
        raise UserError("This site is in use. Restore into a new SENSEWRIGHT_HOME and an empty database.")


def _clear_site() -> None:
    """Remove the files and tables of an interrupted restore, or the tables of a site without rows."""
    for name in STORED_PATHS:
        if (path := settings.HOME / name).is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
    loader = open_database().loader
    applied_state = loader.project_state(list(loader.applied_migrations))
    tables = {MigrationRecorder.Migration._meta.db_table} | {
        model._meta.db_table
        for registry in (apps, applied_state.apps)
        for model in registry.get_models(include_auto_created=True)
    }
    with connection.schema_editor() as editor:
        for table in tables.intersection(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _load_site(extracted_directory: Path, manifest: Manifest, progress: ProgressCallback) -> None:
    open_database().migrate(list(dict(manifest.migrations).items()))
    models = get_stored_models(manifest.migrations)
    # The backup cannot tell which of these were revoked after it was made.
    credential_labels = {model._meta.label_lower for model in (Invitation, PasswordReset, Token)}
    with transaction.atomic():
        for table_index, (label, model) in enumerate(models.items()):
            progress("Restoring tables", table_index, len(models))
            if label not in credential_labels:
                with (extracted_directory / "tables" / f"{label}.jsonl").open("rb") as lines:
                    read_table(model, lines)
    for name in STORED_PATHS:
        if (extracted_directory / "files" / name).exists():
            (extracted_directory / "files" / name).replace(settings.HOME / name)


def _end_unfinished_jobs() -> list[str]:
    """Cancel the unfinished jobs, except deletions, and return a report line for each."""
    jobs = Job.objects.filter(state__in=UNFINISHED_STATES).exclude(step=Step.DELETE_TEXT)
    titles = jobs.filter(parent=None).order_by("pk").values_list("title", flat=True)
    report = [f"Cancelled an unfinished job, which must be started again: {title}" for title in titles]
    jobs.update(state=State.CANCELLED, ended_at=timezone.now())
    return report


def _complete_deletion_jobs() -> list[str]:
    """Run the deletions that were queued or running during the backup, and return their summaries."""
    jobs = Job.objects.filter(state__in=UNFINISHED_STATES, step=Step.DELETE_TEXT)
    jobs.update(state=State.QUEUED)
    report = []
    for job in jobs.order_by("pk"):
        if claimed_job := queue.claim_job(job.pk):
            execute_step(JobContext(claimed_job))
        job.refresh_from_db()
        if job.state != State.DONE:
            raise UserError(f"A deletion that began before the backup could not be completed. {job.error}")
        report.append(f"Completed a deletion that began before the backup. {job.result['summary']}")
    return report


def _replay_logs(
    archived_log_file: Path,
    logs: list[RemovalLog],
    site_keys: set[str],
    admin: str | None,
    replay_deletions: DeletionReplayer,
) -> list[str]:
    """Merge the archive's log and `logs` into the site's own log, apply it, and return the report lines."""
    archived_entries = read_log(archived_log_file).entries if archived_log_file.exists() else []
    entries = {entry.id: entry for log in logs for entry in log.entries}
    for entry in archived_entries:
        entries.pop(entry.id, None)
    merged_log = RemovalLog(site_keys=site_keys, entries=[*archived_entries, *entries.values()])
    merged_log.started_at = min(log.started_at for log in (merged_log, *logs))
    write_log(settings.HOME / LOG_FILE_NAME, merged_log)
    # The tables reflect the archived role changes, and those members may have been invited again.
    deleted_keys = merged_log.deleted_project_keys
    reductions = [
        entry
        for entry in entries.values()
        if isinstance(entry, RoleReduction) and entry.project_key not in deleted_keys
    ]
    return [*replay_role_reductions(reductions, admin), *_complete_deletion_jobs(), *replay_deletions(merged_log)]

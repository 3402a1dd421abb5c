"""Opening and migrating the database."""

from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from inventory.models import PendingReplay
from sensewright.errors import UserError, check_version

RESTORE_MARKER = "restore-unfinished"


def open_database() -> MigrationExecutor:
    """Connect without writing. Raise UserError if a newer version wrote the data."""
    try:
        executor = MigrationExecutor(connection)
    except DatabaseError as error:
        raise UserError(f"The database cannot be opened: {str(error).splitlines()[0]}") from None
    check_version("this data", set(executor.loader.applied_migrations), set(executor.loader.disk_migrations))
    return executor


def has_site_tables() -> bool:
    """Return whether a first start has completed its migrations. Creates no database file."""
    if connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists():
        return False
    return {"curator", "inventory"} <= {app for app, _ in open_database().loader.applied_migrations}


def require_finished_restore() -> None:
    """Raise UserError during an unfinished restore, which may still hold deleted text and removed members."""
    if (settings.HOME / RESTORE_MARKER).exists():
        raise UserError(f"A restore into {settings.HOME} has not finished. Run `sensewright restore` again.")


def apply_migrations() -> None:
    """Migrate to the latest schema. The caller holds `start.lock`."""
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    replay_migrated_projects()


def replay_migrated_projects() -> None:
    """Derive the review state of each project that a migration has marked. The caller holds `start.lock`."""
    for pending in PendingReplay.objects.order_by("pk"):
        from curator.operations.review_upgrade import replay_project  # slow to import, and rarely needed

        replay_project(pending.project)

"""Upgrading the database of an earlier version, after an automatic backup."""

import sys

from django.conf import settings
from django.utils import timezone
from filelock import FileLock

from curator.config.backup_register import UPGRADE_BACKUP_DIRECTORY
from curator.operations.database import (
    apply_migrations,
    has_site_tables,
    open_database,
    replay_migrated_projects,
    require_finished_restore,
)


def upgrade_database() -> None:
    with FileLock(settings.HOME / "start.lock"):
        require_finished_restore()
        executor = open_database()
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if has_site_tables():
                _write_upgrade_backup()
            apply_migrations()
        else:
            replay_migrated_projects()  # an upgrade may have been interrupted after its last migration


def _write_upgrade_backup() -> None:
    from curator.operations.backup.write import write_backup  # slow to import, and rarely needed

    file = settings.HOME / UPGRADE_BACKUP_DIRECTORY / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.tar"
    file.parent.mkdir(exist_ok=True)
    print(f"Backing up to {file} before upgrading the data.", file=sys.stderr)
    write_backup(file, allow_incomplete=True)  # a lost file must not keep the site from starting

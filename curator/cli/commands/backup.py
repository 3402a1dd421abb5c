import argparse
import sys
from pathlib import Path

from django.conf import settings

from curator.cli.recovery import resume_project_deletions
from curator.cli.signals import exit_on_termination_signals
from curator.cli.terminal import show_progress_bar
from curator.operations.backup.removal_log import LOG_FILE_NAME, read_site_log
from curator.operations.backup.site_identity import get_site_keys
from curator.operations.backup.write import write_backup
from curator.operations.database import has_site_tables, require_finished_restore
from sensewright.errors import UserError

MIGRATES_FIRST = False  # migrating would create a site in an empty database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the tar archive to write")
    parser.add_argument(
        "--allow-incomplete",
        action="store_true",
        help="write FILE even if files of the site are missing; FILE must not exist",
    )


def run_command(args: argparse.Namespace) -> None:
    _require_site()
    resume_project_deletions()
    exit_on_termination_signals()
    with show_progress_bar() as progress:
        missing_files = write_backup(args.file, progress, allow_incomplete=args.allow_incomplete)
    for path in missing_files:
        print(f"Missing from the site and the backup: {path}", file=sys.stderr)
    print(f"Wrote {args.file}. It holds corpus text and is not encrypted, so guard it like the notes.")


def _require_site() -> None:
    """Raise UserError unless the database holds a site, and it is that of the data directory."""
    require_finished_restore()
    log = read_site_log()
    logged_keys = log.site_keys - log.deleted_project_keys
    # A site without accounts has no rows once its last project is deleted, and must still replace its backups.
    is_emptied = bool(log.site_keys) and not logged_keys
    if not (has_site_tables() and ((site_keys := get_site_keys()) or is_emptied)):
        raise UserError(
            f"There is no site to back up: the database for {settings.HOME} has no project and no account. "
            "Check SENSEWRIGHT_HOME and DATABASE_URL."
        )
    if logged_keys and logged_keys.isdisjoint(site_keys):
        raise UserError(
            f"The database holds another site than {settings.HOME / LOG_FILE_NAME} describes. "
            "Check SENSEWRIGHT_HOME and DATABASE_URL, or move that file if its site no longer exists."
        )

import argparse
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings

from curator.cli.signals import exit_on_termination_signals
from curator.cli.terminal import show_progress_bar
from curator.deletion.replay import replay_deletions
from curator.operations.backup.restore import RestoreResult, restore_backup
from inventory.models import Project

MIGRATES_FIRST = False  # the backup's manifest lists the migrations to apply


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="an archive from `sensewright backup`")
    parser.add_argument(
        "--removal-log",
        type=Path,
        metavar="PATH",
        help="the old data directory, or a sensewright-removals file (default: look beside FILE and in "
        "the data directory that was backed up)",
    )
    parser.add_argument(
        "--admin", metavar="USERNAME", help="the new admin of a project whose admins have all been removed"
    )


def run_command(args: argparse.Namespace) -> None:
    exit_on_termination_signals()
    with show_progress_bar() as progress:
        result = restore_backup(args.file, replay_deletions, progress, log_location=args.removal_log, admin=args.admin)
    print(f"Restored {args.file}, made on {_format_time(result.made_at)}, into {settings.HOME}.")
    print(*_describe_logs(result), *result.changes, sep="\n")
    for project in Project.objects.order_by("name"):
        memberships = project.memberships.select_related("user").order_by("-role", "user__username")
        members = ", ".join(
            f"{membership.user.username} ({membership.get_role_display().lower()})" for membership in memberships
        )
        print(f"Members of “{project.name}”: {members or 'none'}")
    print(
        "API tokens, invitations and password reset links were dropped. "
        "Everyone signs in again with the password that they had on the backup's date."
    )


def _describe_logs(result: RestoreResult) -> list[str]:
    backup_time = _format_time(result.made_at)
    if not result.logs:
        return [
            f"No removal log was found. Deletions, removals of members and lowered roles since {backup_time} "
            "must be repeated, or restore again with --removal-log."
        ]
    lines = [
        f"Applied the removal log {path}, which ends on {_format_time(log.updated_at)}."
        for path, log in result.logs.items()
    ]
    if (started_at := min(log.started_at for log in result.logs.values())) > result.made_at:
        lines.append(
            f"The log begins on {_format_time(started_at)}. Deletions, removals of members and lowered roles "
            f"between {backup_time} and then must be repeated."
        )
    return lines


def _format_time(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"

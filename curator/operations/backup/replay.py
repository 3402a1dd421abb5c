"""Finding the removal logs of a restored site, and applying what happened after its backup."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from curator.config.backup_register import UPGRADE_BACKUP_DIRECTORY
from curator.operations.backup.archive import ArchiveHeader
from curator.operations.backup.removal_log import LOG_FILE_PATTERN, RemovalLog, RoleReduction, read_log
from curator.operations.backup.site_identity import get_project_key, get_user_key
from inventory.actions.members import apply_role
from inventory.models import Membership, Role
from sensewright.errors import UserError


def find_logs(file: Path, header: ArchiveHeader, location: Path | None) -> dict[Path, RemovalLog]:
    """Return the removal logs of the site that was backed up to `file`, by path.

    `location` is a log or a directory, and replaces the default search.
    """
    if location is None:
        directories = {file.absolute().parent, file.resolve().parent, settings.HOME}
        directories |= {directory.parent for directory in directories if directory.name == UPGRADE_BACKUP_DIRECTORY}
        if header.manifest.data_directory:
            directories.add(Path(header.manifest.data_directory))
        paths = [path for directory in directories for path in _list_logs(directory)]
    else:
        paths = _list_logs(location) if location.is_dir() else [location]
    logs = {path: read_log(path) for path in sorted({path.resolve() for path in paths})}
    logs = {path: log for path, log in logs.items() if log.site_keys & header.site_keys}
    if location and not logs:
        raise UserError(f"--removal-log {location} holds no removal log of the site in {file}.")
    return logs


def _list_logs(directory: Path) -> list[Path]:
    with suppress(PermissionError):
        return list(directory.glob(LOG_FILE_PATTERN))
    return []


@transaction.atomic
def replay_role_reductions(reductions: Iterable[RoleReduction], fallback_admin: str | None) -> list[str]:
    """Give each member the lowest role in `reductions`, and return a report line for each change.

    The account named `fallback_admin` becomes admin of each project that loses its last one.
    """
    roles = defaultdict(list)
    for reduction in reductions:
        roles[reduction.project_key, reduction.user_key].append(reduction.role or 0)
    report, affected_projects = [], set()
    for membership in Membership.objects.select_related("project", "user").order_by("pk"):
        project, user = membership.project, membership.user
        lowest_role = min(roles[get_project_key(project), get_user_key(user)], default=membership.role)
        if lowest_role < membership.role:
            if membership.role == Role.ADMIN:
                affected_projects.add(project)
            role = Role(lowest_role) if lowest_role else None
            apply_role(project, membership, role)
            change = f"is only {role.label.lower()} in" if role else "was removed from"
            report.append(f"As after the backup, {user.username} {change} the project “{project.name}”.")
    for project in affected_projects:
        if not project.memberships.filter(role=Role.ADMIN).exists():
            if not (admin := User.objects.filter(username=fallback_admin).first()):
                usernames = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
                raise UserError(
                    f"No admin that the project “{project.name}” had in the backup is still one. "
                    f"Repeat the command with --admin USERNAME, choosing from: {usernames}."
                )
            project.memberships.update_or_create(user=admin, defaults={"role": Role.ADMIN})
            report.append(f"Made {admin.username} admin of the project “{project.name}”.")
    return report

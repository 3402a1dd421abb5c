"""Identifying a site, project or account across backups.

Creation times have microsecond resolution, never change, and are in the backups of every version.
Primary keys alone would not do: a restored site assigns them again to other rows.
"""

from datetime import UTC, datetime

from django.contrib.auth.models import User

from inventory.models import Project


def format_row_key(primary_key: int, created_at: datetime) -> str:
    return f"{primary_key}@{created_at.astimezone(UTC).isoformat()}"


def get_project_key(project: Project) -> str:
    return format_row_key(project.pk, project.created_at)


def get_user_key(user: User) -> str:
    return format_row_key(user.pk, user.date_joined)


def get_site_keys() -> set[str]:
    """Return the keys of all projects and accounts. Two states of one site share at least one key."""
    rows = [*Project.objects.values_list("pk", "created_at"), *User.objects.values_list("pk", "date_joined")]
    return {format_row_key(*row) for row in rows}

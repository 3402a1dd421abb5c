"""The checks of `doctor`. Each returns a status line, or raises a `UserError` that gives the remedy."""

import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.core import checks
from django.db import connection
from redis import Redis, RedisError

from curator.jobs.supervisor import get_heartbeat_directory
from curator.operations.database import open_database
from sensewright.errors import UserError

MIN_FREE_GB = 2
WORKER_TIMEOUT_SECONDS = 15


def check_database() -> str:
    try:
        executor = open_database()
    except UserError as error:
        raise UserError(f"{error} Check DATABASE_URL, and that the database server runs.") from None
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise UserError("Its tables are missing or older than this version. `sensewright serve` migrates them.")
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if cursor.execute("PRAGMA quick_check").fetchone() != ("ok",):
                raise UserError("The SQLite file is damaged. Restore a backup with `sensewright restore`.")
    return f"{connection.display_name}, up to date."


def check_broker() -> str:
    if not settings.REDIS_URL:
        return "None is needed: workers take jobs from the database."
    try:
        Redis.from_url(settings.REDIS_URL, socket_connect_timeout=2, socket_timeout=2).ping()
    except (RedisError, ValueError):
        raise UserError("Redis does not answer. Start it, or correct or unset REDIS_URL.") from None
    return "Redis answers."


def check_workers() -> str:
    min_mtime = time.time() - WORKER_TIMEOUT_SECONDS
    hosts = sorted(file.name for file in get_heartbeat_directory().glob("*") if file.stat().st_mtime > min_mtime)
    if not hosts:
        raise UserError(
            "None is running on this data directory. Start `sensewright serve`, or `sensewright worker` with "
            "the same SENSEWRIGHT_HOME, DATABASE_URL and REDIS_URL."
        )
    return f"Running on {', '.join(hosts)}."


def check_disk() -> str:
    free_gb = shutil.disk_usage(settings.HOME).free / 1e9
    if free_gb < MIN_FREE_GB:
        raise UserError(f"Only {free_gb:.1f} GB is free for {settings.HOME}. Free some, or move SENSEWRIGHT_HOME.")
    if os.name == "posix" and settings.HOME.stat().st_mode & 0o077:
        raise UserError(f"Other users can read the data directory. Run `chmod 700 {settings.HOME}`.")
    return f"{free_gb:,.0f} GB is free for {settings.HOME}."


def check_settings() -> str:
    if settings.IMPORT_ROOT and not Path(settings.IMPORT_ROOT).is_dir():
        raise UserError("SENSEWRIGHT_IMPORT_ROOT is not a directory. Create it, or unset the variable.")
    if settings.OIDC_ISSUER and not (settings.OIDC_CLIENT_ID and settings.OIDC_CLIENT_SECRET):
        raise UserError("Single sign-on also needs SENSEWRIGHT_OIDC_CLIENT_ID and SENSEWRIGHT_OIDC_CLIENT_SECRET.")
    if not settings.PUBLIC_URL:
        return "It serves this machine only."
    if not settings.PUBLIC_URL.startswith("https://"):
        raise UserError("SENSEWRIGHT_URL must start with https://, or notes would cross the network in the clear.")
    if messages := checks.run_checks(include_deployment_checks=True):
        raise UserError(f"{messages[0].msg} `sensewright check --deploy` lists every such fault.")
    return f"It serves {settings.PUBLIC_URL}, and passes Django's deployment checks."


CHECKS: dict[str, Callable[[], str]] = {
    "Database": check_database,
    "Broker": check_broker,
    "Workers": check_workers,
    "Disk": check_disk,
    "Settings": check_settings,
}

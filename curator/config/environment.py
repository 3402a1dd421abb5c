"""Parsing environment variables. Errors never quote a value, because a URL may contain a password."""

import os
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from sensewright.errors import UserError

_MAX_NUMBER = 1_000_000


def get_positive_number(name: str, default: float) -> float:
    try:
        number = float(os.environ.get(name) or default)
    except ValueError:
        number = 0
    if not 0 < number <= _MAX_NUMBER:
        raise UserError(f"{name} must be a number above 0 and up to {_MAX_NUMBER:,}.")
    return number


def get_url(name: str, *schemes: str) -> str:
    """Return the URL in the variable `name`, or "" if it is unset. Its scheme must be one of `schemes`."""
    url = os.environ.get(name, "").strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in schemes and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if url and not is_valid:
        raise UserError(f"{name} must be a URL such as {schemes[0]}://host or {schemes[0]}://host:1234.")
    return url


def get_public_url() -> str:
    url = get_url("SENSEWRIGHT_URL", "https", "http")
    if urlsplit(url).path:
        raise UserError("SENSEWRIGHT_URL must end with the host or port: it cannot be served under a path.")
    return url


def get_database_settings() -> dict[str, Any]:
    """Return the Django database settings for DATABASE_URL, or {} if it is unset."""
    if not (url := os.environ.get("DATABASE_URL", "").strip()):
        return {}
    try:
        database_settings = dict(dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    except ValueError:
        database_settings = {}
    if not (str(database_settings.get("ENGINE")).endswith(("postgresql", "sqlite3")) and database_settings["NAME"]):
        raise UserError(
            "DATABASE_URL must look like postgresql://user:password@host/name, "
            "with any special characters in the password percent-encoded."
        )
    return database_settings

"""Locating and initializing the data directory."""

import os
import secrets
import tempfile
from pathlib import Path

from sensewright.errors import UserError

DELETION_JOURNAL_PATTERN = "deleting-project-*.json"  # one file for each unfinished project deletion


def get_data_directory() -> Path:
    if configured_path := os.environ.get("SENSEWRIGHT_HOME"):
        return Path(configured_path).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("sensewright", appauthor=False)


def require_existing_site() -> None:
    """Raise UserError if no site has been created in the data directory. Creates nothing."""
    if not os.access(get_data_directory() / "secret-key", os.R_OK):
        raise UserError(f"There is no readable Sensewright site in {get_data_directory()}. Check SENSEWRIGHT_HOME.")


def initialize_data_directory() -> None:
    """Create the data directory and secret key, and restrict this process's umask to the owner."""
    os.umask(0o077)
    directory = get_data_directory()
    try:
        (directory / "tmp").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"The data directory {directory} cannot be created: {error.strerror}.") from None
    # Uploads and sorted records pass through temporary files, which must stay in the data directory.
    tempfile.tempdir = os.environ["SQLITE_TMPDIR"] = str(directory / "tmp")
    if not read_secret_key():
        from filelock import FileLock

        with FileLock(directory / "start.lock"):
            if not read_secret_key():
                directory.chmod(0o700)
                (directory / "secret-key").write_text(secrets.token_urlsafe(50), encoding="ascii")


def read_secret_key() -> str:
    """Return the secret key, or "" if the data directory is not initialized."""
    file = get_data_directory() / "secret-key"
    return file.read_text(encoding="ascii") if file.exists() else ""

"""Identifying the cause of a failed write, which each library reports differently."""

import errno
import shutil
import sqlite3
import sys

from curator.config.data_directory import get_data_directory

DISK_FULL_MESSAGE = "The disk of the data directory, the database or the output is full. Free some space and try again."
QUOTA_EXCEEDED_MESSAGE = "The disk quota is exceeded. Free some space or raise the quota, and try again."
FILE_SIZE_LIMIT_MESSAGE = "A file reached the file size limit (ulimit -f). Raise the limit and try again."
DATABASE_WRITE_ERROR_MESSAGE = "The disk refused a write to the database. Check the disk quota and the disk."
_MESSAGES_BY_ERRNO = {
    errno.ENOSPC: DISK_FULL_MESSAGE,
    errno.EDQUOT: QUOTA_EXCEEDED_MESSAGE,
    errno.EFBIG: FILE_SIZE_LIMIT_MESSAGE,
}
_SQLITE_WRITE_ERRORS = (
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_FSYNC,
    sqlite3.SQLITE_IOERR_TRUNCATE,
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMSIZE,
)
_POSTGRESQL_DISK_FULL = "53100"
_MIN_FREE_BYTES = 2**20


def describe_storage_error(error: BaseException | None) -> str | None:
    """Return one line on the full disk, quota or file size limit behind `error`, or None if there is none."""
    while error is not None:
        sqlite_code = getattr(error, "sqlite_errorcode", 0)
        if isinstance(error, OSError) and error.errno in _MESSAGES_BY_ERRNO:
            return _MESSAGES_BY_ERRNO[error.errno]
        if sqlite_code == sqlite3.SQLITE_FULL or getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL:
            return DISK_FULL_MESSAGE
        if sqlite_code & 0xFF == sqlite3.SQLITE_IOERR and is_disk_full():
            return DISK_FULL_MESSAGE
        if sqlite_code in _SQLITE_WRITE_ERRORS:  # SQLite does not pass the errno on
            return FILE_SIZE_LIMIT_MESSAGE if _has_file_size_limit() else DATABASE_WRITE_ERROR_MESSAGE
        error = error.__cause__ or error.__context__
    return None


def is_disk_full() -> bool:
    return get_data_directory().exists() and shutil.disk_usage(get_data_directory()).free < _MIN_FREE_BYTES


def _has_file_size_limit() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY

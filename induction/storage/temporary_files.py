"""Temporary files and directories that are removed even if their owning process is killed.

The owner holds a lock file beside each path. The operating system releases the lock when the owner ends,
so a lock that can be acquired identifies an abandoned path, regardless of its age.
"""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LOCK_SUFFIX = ".sensewright-owner.lock"


@contextmanager
def lock_temporary_path(path: Path) -> Iterator[Path]:
    """Lock `path`, which the caller then creates, and remove it when the block ends.

    Abandoned paths in the same directory are removed first.
    """
    from filelock import FileLock  # imports asyncio, which most importers of this module do not need

    path.parent.stat()  # FileLock would create a missing directory
    remove_abandoned_files(path.parent)
    with FileLock(_get_lock_path(path)):
        try:
            yield path
        finally:
            _remove_with_lock_file(path)


@contextmanager
def create_temporary_directory(parent: Path | None = None) -> Iterator[Path]:
    """Yield a private directory in `parent`, by default in the process's temporary directory."""
    parent = parent or Path(tempfile.gettempdir())
    with lock_temporary_path(parent / f"sensewright-{uuid.uuid4().hex}") as directory:
        directory.mkdir(mode=0o700)
        yield directory


def remove_abandoned_files(directory: Path) -> None:
    """Remove each temporary file or directory directly in `directory` whose owning process has ended."""
    from filelock import FileLock

    for lock_path in directory.glob(f"?*{LOCK_SUFFIX}"):
        path = lock_path.with_name(lock_path.name.removesuffix(LOCK_SUFFIX))
        # OSError covers filelock.Timeout (the owner is running) and the files of other users.
        with suppress(OSError):
            # An owner that has not created `path` may be just about to acquire its lock.
            if path.exists():
                with FileLock(lock_path, timeout=0):
                    _remove_with_lock_file(path)


def is_lock_managed(path: Path) -> bool:
    """Return whether `path` is a temporary path of this module, or the lock file of one."""
    return path.name.endswith(LOCK_SUFFIX) or _get_lock_path(path).exists()


def _get_lock_path(path: Path) -> Path:
    return path.with_name(path.name + LOCK_SUFFIX)


def _remove_with_lock_file(path: Path) -> None:
    """Remove the lock file last, so that an interrupted removal is completed by the next one."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
    if not path.exists():
        _get_lock_path(path).unlink(missing_ok=True)

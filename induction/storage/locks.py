from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from induction.parallel.threads import CALLBACK_INTERVAL_SECONDS
from sensewright.progress import ProgressCallback


@contextmanager
def acquire_file_lock(path: Path, progress: ProgressCallback) -> Iterator[None]:
    """Hold an inter-process lock on `path`, which the operating system releases if the holder is killed.

    `progress` is called while waiting, and can raise to cancel.
    """
    from filelock import FileLock, Timeout  # imports asyncio, which a run on a prepared index does not need

    lock = FileLock(path)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=CALLBACK_INTERVAL_SECONDS)
        except Timeout:
            progress("Waiting for another job on this corpus", 0, 0)
    try:
        yield
    finally:
        lock.release()

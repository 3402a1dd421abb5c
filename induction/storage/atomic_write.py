import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from induction.storage.temporary_files import lock_temporary_path


@contextmanager
def write_atomically(path: Path, *, lock_temporary_file: bool = True) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block raises no exception.

    With `lock_temporary_file`, the next write to the directory removes the file of a killed process. That
    lists the directory, so an index, which has many files and its own cleanup, disables it.
    """
    temporary_path = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.draft")
    try:
        with lock_temporary_path(temporary_path) if lock_temporary_file else nullcontext():
            yield temporary_path
            temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def fsync_file(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())

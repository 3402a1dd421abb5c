"""The index of a command's corpus files, which is reused while the files are unchanged."""

import argparse
import hashlib
import stat
import sys
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from curator.cli.read_options import build_read_options, report_read_problems
from curator.cli.signals import exit_on_termination_signals
from induction.index import Index, build_index
from induction.index.manifest import read_manifest
from induction.storage.temporary_files import create_temporary_directory, remove_abandoned_files
from sensewright.errors import UserError
from sensewright.formats.options import ReadOptions
from sensewright.progress import ProgressCallback


@contextmanager
def open_corpus_index(args: argparse.Namespace, progress: ProgressCallback) -> Iterator[Index]:
    """Yield the index of `args.corpus`. Without `args.index`, it is temporary and deleted on exit."""
    with (
        open_index_directory(args.index) as directory,
        closing(open_or_build_index(args.corpus, build_read_options(args), directory, progress)) as index,
    ):
        yield index


@contextmanager
def open_index_directory(persistent_directory: Path | None) -> Iterator[Path]:
    """Yield `persistent_directory`, or a temporary directory if it is None."""
    exit_on_termination_signals()
    try:
        remove_abandoned_files(Path(tempfile.gettempdir()))  # also when this command needs no temporary index
        with ExitStack() as stack:
            yield persistent_directory or stack.enter_context(create_temporary_directory())
    except OSError as error:
        target = error.filename or "the index or the results"
        raise UserError(f"Cannot write {target}: {error.strerror or error}.") from None


def open_or_build_index(
    paths: Sequence[Path], options: ReadOptions, directory: Path, progress: ProgressCallback
) -> Index:
    if any(directory.resolve().is_relative_to(path.resolve()) for path in paths):
        raise UserError(f"The index directory {directory} is inside the corpus, so choose another.")
    source = _compute_fingerprint(paths, options)
    manifest = read_manifest(directory)
    if manifest and manifest.source == source:
        return Index(directory)
    if manifest and not manifest.source:
        raise UserError(f"{directory} holds an index that no command made from files, so choose another directory.")
    if manifest:
        print(f"The index in {directory} is of other or changed files, so it is built again.", file=sys.stderr)
    from sensewright.formats.corpus import read_corpus

    with report_read_problems() as report:

        def report_progress(stage: str, done: int, total: int) -> None:
            progress(stage, *((done, total) if total else (report.bytes_read, report.bytes_total)))

        return build_index(read_corpus(paths, options, report), directory, report_progress, source)


def _compute_fingerprint(paths: Sequence[Path], options: ReadOptions) -> str:
    """Hash `options` and the files' metadata. ctime detects an edit that preserves size and mtime."""
    digest = hashlib.sha256(repr(options).encode())
    for path in paths:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            file_stat = file.stat() if file.exists() else None
            if file_stat and stat.S_ISREG(file_stat.st_mode):
                metadata = (
                    file.name,
                    str(file.resolve()),
                    file_stat.st_size,
                    file_stat.st_mtime_ns,
                    file_stat.st_ctime_ns,
                )
                digest.update(repr(metadata).encode())
            elif file == path:  # the content of a pipe is not repeatable
                digest.update(uuid.uuid4().bytes)
    return digest.hexdigest()

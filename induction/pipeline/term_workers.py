"""Induces terms in worker processes, which share the workspace through the index directory."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from functools import cache, partial
from multiprocessing.connection import Connection, wait
from pathlib import Path

from induction.index import Index
from induction.index.manifest import CorpusChangedError
from induction.parallel.threads import get_core_count, map_in_order
from induction.results import TermResult
from induction.settings import RunSettings
from induction.workspace import Workspace
from sensewright.errors import UserError
from sensewright.records import SenseEntry, TermEntry
from sensewright.terms import Term

InduceFunction = Callable[[Workspace, Term, Sequence[SenseEntry]], TermResult]

# Starting a process costs about as much as inducing a few terms.
_TERMS_PER_WORKER = 8
_MIN_PARALLEL_TOKENS = 500_000
_MAX_PENDING_PER_WORKER = 16
_SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "SENSEWRIGHT_CORES"), "1"
)
# Held outside induction, because a worker that exits while sending a result would block its parent.
_exit_lock = threading.Lock()
_SEND_TIMEOUT_SECONDS = 5


def choose_worker_count(workspace: Workspace, entries: Sequence[TermEntry], worker_count: int | None) -> int:
    # Daemon processes, such as Celery's prefork workers, cannot have children.
    if multiprocessing.current_process().daemon:
        return 1
    if worker_count is None:
        is_small_corpus = workspace.index.token_count < _MIN_PARALLEL_TOKENS
        worker_count = 1 if is_small_corpus else min(get_core_count(), len(entries) // _TERMS_PER_WORKER)
    return max(min(worker_count, len(entries)), 1)


def induce_in_processes(
    induce_term: InduceFunction,
    workspace: Workspace,
    entries: Sequence[TermEntry],
    worker_count: int,
    callback: Callable[[], None],
) -> Generator[TermResult, None, None]:
    """Yield the results in order, calling `callback` while waiting. If it raises, the workers exit."""
    # Unlike the standard pool, this does not import the caller's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    index = workspace.index
    index.close()
    task = partial(
        _induce_in_worker, induce_term, index.directory.resolve(), index.manifest.generation, workspace.settings
    )
    pipe_reader, pipe_writer = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(
        worker_count, initializer=_initialize_worker, initargs=(pipe_reader,), env=_SINGLE_THREAD_ENVIRONMENT
    )
    try:
        yield from map_in_order(pool, task, entries, worker_count * _MAX_PENDING_PER_WORKER, callback)
    except BrokenExecutor:
        raise UserError("A worker process was killed, probably because memory ran out. Use fewer workers.") from None
    finally:
        pipe_writer.close()
        pool.shutdown()
        pipe_reader.close()


def _initialize_worker(pipe_reader: Connection) -> None:
    from joblib.externals.loky import process_executor

    # The pool would treat the mapped index as a memory leak, and restart the worker with a warning.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    _exit_on_pipe_close(pipe_reader)


def _exit_on_pipe_close(pipe_reader: Connection) -> None:
    """Exit this worker when its parent closes the pipe: on completion, cancellation or a kill."""

    def wait_and_exit() -> None:
        wait([pipe_reader])
        _exit_lock.acquire(timeout=_SEND_TIMEOUT_SECONDS)
        os._exit(0)

    _exit_lock.acquire()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_and_exit, daemon=True).start()


def _induce_in_worker(
    induce_term: InduceFunction, index_directory: Path, generation: str, settings: RunSettings, entry: TermEntry
) -> TermResult:
    _exit_lock.release()
    try:
        return induce_term(_open_workspace(index_directory, generation, settings), entry.term, entry.senses)
    finally:
        _exit_lock.acquire()


@cache
def _open_workspace(index_directory: Path, generation: str, settings: RunSettings) -> Workspace:
    index = Index(index_directory)
    if index.manifest.generation != generation:
        raise CorpusChangedError
    return Workspace(index, settings)

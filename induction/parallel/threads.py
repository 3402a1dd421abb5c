"""Parallel map functions that preserve the input order."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker holds a shard or a term in memory, so this limit bounds memory use.
MAX_WORKERS = 8
CALLBACK_INTERVAL_SECONDS = 0.5


def get_core_count() -> int:
    """Return the number of cores to use: SENSEWRIGHT_CORES, or the available ones up to `MAX_WORKERS`."""
    configured_count = os.environ.get("SENSEWRIGHT_CORES", "")
    if configured_count.isdecimal():
        return max(int(configured_count), 1)
    available_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available_count or 1, MAX_WORKERS)


def map_in_order(
    pool: Executor,
    function: Callable[[Item], Result],
    items: Iterable[Item],
    max_pending: int,
    callback: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """Like `pool.map`, but submit at most `max_pending` items ahead, and call `callback` while waiting."""
    futures: deque[Future[Result]] = deque()

    def pop_oldest_result() -> Result:
        while not wait([futures[0]], CALLBACK_INTERVAL_SECONDS).done:
            callback()
        return futures.popleft().result()

    for item in items:
        futures.append(pool.submit(function, item))
        while futures and (len(futures) > max_pending or futures[0].done()):
            yield pop_oldest_result()
    while futures:
        yield pop_oldest_result()


def map_in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map `function` over `items` in threads. It should release the GIL, as numpy and pyarrow calls do."""
    thread_count = get_core_count()
    pool = ThreadPoolExecutor(thread_count)
    try:
        yield from map_in_order(pool, function, items, thread_count)
    finally:
        pool.shutdown(cancel_futures=True)


def throttle_callback(callback: Callable[[], None]) -> Callable[[], None]:
    """Return a wrapper that calls `callback` at most once per interval, and only on the current thread."""
    owner_thread, next_call_time = threading.current_thread(), time.monotonic() + CALLBACK_INTERVAL_SECONDS

    def call_if_due() -> None:
        nonlocal next_call_time
        if time.monotonic() >= next_call_time and threading.current_thread() is owner_thread:
            callback()
            next_call_time = time.monotonic() + CALLBACK_INTERVAL_SECONDS

    return call_if_due

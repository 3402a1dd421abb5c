from collections.abc import Callable

# Called with a stage such as "Counting word pairs", the units done, and their total (0 if unknown).
# It may raise to cancel the operation, so call it about once a second, from the calling thread.
ProgressCallback = Callable[[str, int, int], None]


def ignore_progress(stage: str, done: int, total: int) -> None:
    """The default `ProgressCallback`, which does nothing."""

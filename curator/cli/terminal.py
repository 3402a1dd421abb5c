"""A progress bar for commands."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sensewright.progress import ProgressCallback, ignore_progress


@contextmanager
def show_progress_bar() -> Iterator[ProgressCallback]:
    """Yield a progress callback that draws on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
    ) as bar:
        task_ids: dict[str, progress.TaskID] = {}

        def report_progress(stage: str, done: int, total: int) -> None:
            if stage not in task_ids:
                for task_id in task_ids.values():
                    bar.remove_task(task_id)
                task_ids.clear()
                task_ids[stage] = bar.add_task(stage, total=total or None)
            bar.update(task_ids[stage], completed=done, total=total or None)

        yield report_progress

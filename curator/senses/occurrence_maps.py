"""A term run's 2D occurrence map. Only coordinates are stored; colours and texts are read on display."""

import numpy as np

from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import Job
from induction.storage.array_file import read_arrays, write_arrays
from inventory.actor import Actor
from inventory.models import TermRun


def start_map_job(actor: Actor, term_run: TermRun) -> Job:
    title = f"The map of {term_run.term.name}"
    return queue.get_or_start_job(actor, Step.DRAW_MAP, title, {"term_run": term_run.pk})


def find_map_job(actor: Actor, term_run: TermRun) -> Job | None:
    return queue.list_project_jobs(actor).filter(step=Step.DRAW_MAP, params__term_run=term_run.pk).first()


def save_map(term_run: TermRun, occurrences: np.ndarray, coordinates: np.ndarray) -> None:
    write_arrays(term_run.map_file, {"occurrences": occurrences, "places": coordinates.astype(np.float32)})


def load_map(term_run: TermRun) -> tuple[np.ndarray, np.ndarray] | None:
    if not term_run.map_file.exists():
        return None
    arrays = read_arrays(term_run.map_file, long_lived=True)
    return arrays["occurrences"], arrays["places"]

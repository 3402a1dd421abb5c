"""Deleting a project. A journal file records the request, so that the next command completes an interrupted one."""

import shutil
from functools import partial
from pathlib import Path
from time import sleep

import msgspec
from django.conf import settings
from django.db import transaction
from filelock import FileLock

from curator.config.backup_register import Backup
from curator.config.data_directory import DELETION_JOURNAL_PATTERN
from curator.deletion.job_handlers import remove_residual_copies
from curator.deletion.services import list_manual_backups
from curator.imports.vector_files import get_vector_directory
from curator.jobs import queue
from curator.jobs.runner import HEARTBEAT_INTERVAL_SECONDS, STOP_TIMEOUT_SECONDS
from curator.models import UNFINISHED_STATES, State, get_job_directory
from curator.operations.backup.removal_log import ProjectDeletion, update_log
from curator.operations.backup.site_identity import get_project_key
from induction.storage.atomic_write import fsync_file, write_atomically
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Corpus, Project, Role, Vocabulary
from inventory.models.disambiguators import get_models_directory
from sensewright.progress import ignore_progress

# A worker notices a cancellation at its next heartbeat, and exits at the first one after the timeout.
WORKER_EXIT_SECONDS = STOP_TIMEOUT_SECONDS + 3 * HEARTBEAT_INTERVAL_SECONDS


class Journal(msgspec.Struct):
    project_key: str
    paths: list[str]  # relative to the data directory
    has_running_jobs: bool


def find_project_backups(project: Project) -> list[Backup]:
    """Return the backups that may still contain `project` after its deletion."""
    return list_manual_backups(lambda backup: backup.made_at >= project.created_at)


@transaction.atomic
def delete_project(actor: Actor) -> None:
    """Delete the project's rows and, after the commit, its files and every other copy in the data directory."""
    actor.require_role(Role.ADMIN)
    project = actor.project
    has_running_jobs = project.jobs.filter(state=State.RUNNING).exists()
    for job in queue.list_project_jobs(actor).filter(state__in=UNFINISHED_STATES):
        queue.stop_job(job, State.CANCELLED)
    lock_project(project)
    paths = [str(path.relative_to(settings.HOME)) for path in _list_project_paths(actor)]
    journal = Journal(get_project_key(project), paths, has_running_jobs)
    journal_path = settings.HOME / DELETION_JOURNAL_PATTERN.replace("*", str(project.pk))
    update_log()  # an unusable log must fail the request before the journal makes it final
    with write_atomically(journal_path) as draft:
        draft.write_bytes(msgspec.json.encode(journal))
        fsync_file(draft)
    update_log([ProjectDeletion(project_key=journal.project_key)])
    Project.objects.filter(pk=project.pk).delete()
    transaction.on_commit(partial(_remove_project_files, journal_path, journal))


def complete_project_deletion(journal_path: Path) -> None:
    """Complete the interrupted deletion that `journal_path` describes."""
    try:
        journal = msgspec.json.decode(journal_path.read_bytes(), type=Journal)
    except FileNotFoundError:  # another process has just completed it
        return
    with transaction.atomic():
        for project in Project.objects.select_for_update(no_key=True):  # waits for an uncommitted deletion
            if get_project_key(project) == journal.project_key:
                delete_project(Actor.for_operator(project))
                return
    _remove_project_files(journal_path, journal)


def _list_project_paths(actor: Actor) -> list[Path]:
    project = actor.project
    job_keys = set(project.jobs.values_list("key", flat=True))
    # An import creates the index under its job's key before the corpus has a row.
    corpus_keys = job_keys.union(project.corpora.values_list("key", flat=True))
    return [
        *(Corpus(key=key).directory for key in corpus_keys),
        *map(get_job_directory, job_keys),
        *(Vocabulary(key=key).file for key in job_keys.union(project.vocabularies.values_list("key", flat=True))),
        get_models_directory(project.pk),
        get_vector_directory(actor),
    ]


def _remove_project_files(journal_path: Path, journal: Journal) -> None:
    if journal.has_running_jobs:
        sleep(WORKER_EXIT_SECONDS)  # until then, a cancelled step can still write files
    with FileLock(settings.HOME / "deleting-project.lock"):
        for path in (settings.HOME / name for name in journal.paths):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
        remove_residual_copies(ignore_progress)
        journal_path.unlink(missing_ok=True)

"""Removing the uploads and temporary files of killed processes, which may contain private text."""

import shutil
import time
from contextlib import suppress

from django.conf import settings

from curator.config.backup_register import remove_abandoned_drafts
from curator.jobs.queue import remove_job_files
from curator.jobs.registry import STEP_DEFINITIONS
from curator.models import ACTIVE_STATES, UNFINISHED_STATES, Job, State
from induction.storage.temporary_files import is_lock_managed

MIN_ORPHAN_AGE_SECONDS = 3600  # an upload in progress has no job yet


def remove_orphaned_files(*, include_recent: bool = False) -> None:
    """Deletions set `include_recent`, which may abort an upload: it could contain the deleted text."""
    remove_abandoned_drafts()
    # Only directories created by a job are removed: with a wrong DATABASE_URL, no corpus has a row.
    steps = [step for step, definition in STEP_DEFINITIONS.items() if definition.cleanup]
    stopped_jobs = Job.objects.filter(step__in=steps, state__in=(State.FAILED, State.CANCELLED))
    for job in stopped_jobs.only("key", "step", "parent"):
        remove_job_files(job)
    job_directories = list(settings.HOME.glob("jobs/*"))  # listed first, as a job may start meanwhile
    active_keys = {str(key) for key in Job.objects.filter(state__in=UNFINISHED_STATES).values_list("key", flat=True)}
    orphaned_paths = [directory for directory in job_directories if directory.name not in active_keys]
    # Temporary files have no recorded owner. `pymp-` directories belong to running Python processes.
    if include_recent or not Job.objects.filter(state__in=ACTIVE_STATES).exists():
        temporary_paths = (path for path in settings.HOME.glob("tmp/*") if not is_lock_managed(path))
        orphaned_paths += [path for path in temporary_paths if not path.name.startswith("pymp-")]
    for path in orphaned_paths:
        with suppress(OSError):
            if not include_recent and path.stat().st_mtime > time.time() - MIN_ORPHAN_AGE_SECONDS:
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

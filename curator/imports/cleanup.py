"""The cleanup hook of the job steps that create a corpus."""

import shutil

from curator.models import Job
from inventory.models import Corpus


def discard_orphaned_index(job: Job) -> None:
    """Delete the index that `job` moved to its final path, if its corpus row was never committed."""
    index_directory = Corpus(key=job.key).directory
    if index_directory.exists() and not Corpus.objects.filter(key=job.key).exists():
        shutil.rmtree(index_directory, ignore_errors=True)

"""The Celery task that executes a job."""

import logging

from django.db import OperationalError

from curator.config.disk_space import describe_storage_error
from curator.jobs.broker import TASK_NAME, app
from curator.jobs.runner import claim_and_execute_job

logger = logging.getLogger(__name__)


@app.task(name=TASK_NAME)
def run_job(job_id: int, raise_storage_errors: bool = False) -> None:
    try:
        claim_and_execute_job(job_id)
    except Exception as error:  # Celery would log the exception's message
        if raise_storage_errors and isinstance(error, OperationalError) and describe_storage_error(error):
            raise
        logger.exception("Job %s was interrupted, and will be picked up again", job_id)

"""The Celery app, and publishing job ids to its broker."""

import logging
import ssl
import sys
from datetime import timedelta

from celery import Celery, signals
from django.conf import settings
from django.db.models.functions import Now
from kombu.exceptions import OperationalError as BrokerError
from redis import Redis, RedisError

from curator.models import Job, JobQueue, State

logger = logging.getLogger(__name__)

TASK_NAME = "sensewright.run_job"
RESEND_DELAY = timedelta(seconds=5)

# Celery's Django fixup prepends the working directory to `sys.path`, where it would shadow installed packages.
_original_sys_path = sys.path.copy()
app = Celery("sensewright", broker=settings.REDIS_URL or "memory://")
sys.path[:] = _original_sys_path
app.conf.update(
    task_ignore_result=True,
    # These two stop a busy process from prefetching a message that an idle one could take. Redis then
    # redelivers a job that outlives its visibility timeout, which is harmless: the claim fails.
    task_acks_late=True,
    worker_prefetch_multiplier=1,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"global_keyprefix": "sensewright:", "socket_connect_timeout": 2},
    worker_enable_remote_control=False,
    # By default, Celery accepts any certificate for a rediss:// URL.
    broker_use_ssl=settings.REDIS_URL.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
)


@signals.setup_logging.connect
def preserve_log_handlers(**_: object) -> None:
    """Without a receiver for this signal, Celery replaces the handlers that keep corpus text out of logs."""


def send_jobs(jobs: list[Job]) -> None:
    try:
        with app.connection_for_write(transport_options={"max_retries": 0, "socket_timeout": 2}) as connection:
            for job in jobs:
                app.send_task(TASK_NAME, (job.pk,), ignore_result=True, queue=job.lane, connection=connection)
    except (BrokerError, RedisError):
        logger.warning("Redis cannot be reached. Queued jobs will be sent when it is back.")


def resend_lost_jobs() -> None:
    """Republish queued jobs whose Redis queue is empty, as happens when Redis restarts."""
    for queue_name in JobQueue.values:
        queued_jobs = Job.objects.filter(state=State.QUEUED, lane=queue_name, heartbeat__lt=Now() - RESEND_DELAY)
        if jobs := list(queued_jobs.order_by("pk")):
            try:
                with Redis.from_url(settings.REDIS_URL, socket_connect_timeout=2, socket_timeout=2) as redis:
                    if not redis.exists(f"sensewright:{queue_name}"):
                        send_jobs(jobs)
            except RedisError:
                return

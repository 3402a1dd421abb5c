"""The job table, and what outlasts deleted documents and terms."""

import uuid
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from inventory.models import Project, Run


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"  # for its child jobs
    ASKING = "asking"  # an import that is suspended until an admin provides input
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE_STATES = (State.QUEUED, State.RUNNING, State.WAITING)
UNFINISHED_STATES = (*ACTIVE_STATES, State.ASKING)


class JobQueue(models.TextChoices):
    """Each queue has dedicated workers, so that a long job never blocks a short one."""

    SHORT = "short"
    LONG = "long"


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="pieces")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="jobs")
    title = models.TextField(blank=True)
    key = models.UUIDField(default=uuid.uuid4)

    step = models.CharField(max_length=100)  # a value of `curator.jobs.registry.Step`
    params = models.JSONField(default=dict)
    lane = models.CharField(max_length=5, choices=JobQueue, default=JobQueue.LONG)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)  # fencing token: each claim increments it
    crashes = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True)
    heartbeat = models.DateTimeField(default=timezone.now)

    stage = models.TextField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "lane"])]

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def directory(self) -> Path:
        """Holds uploads and temporary files. It is shared with child jobs, and removed when the job ends."""
        return get_job_directory(self.key)


class DeletedDocuments(models.Model):
    """One batch of digests, in the format of `curator.contexts.deleted_documents`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    key = models.BinaryField(default=b"")  # empty for the site key, which is stored in a file
    digests = models.BinaryField()


class RetainedContext(models.Model):
    """A copy of a deleted term's `Context`, which is kept because a release refers to it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    context_id = models.PositiveBigIntegerField()  # the primary keys of the deleted rows
    sense_id = models.PositiveBigIntegerField()
    origin = models.CharField(max_length=10)
    document = models.TextField(blank=True)
    section = models.TextField(blank=True)
    row = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()


def get_job_directory(key: uuid.UUID) -> Path:
    return settings.HOME / "jobs" / str(key)

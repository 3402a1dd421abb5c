from django.db import models

from inventory.models.projects import Project


class PendingReplay(models.Model):
    """A project whose decision log a migration has written, but whose review state is not yet derived from it."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")

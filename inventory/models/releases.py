from django.contrib.auth.models import User
from django.db import models

from inventory.models.projects import Project


class Release(models.Model):
    """A numbered snapshot of the inventory. Deleting a sense, run or corpus does not affect it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    number = models.PositiveIntegerField()
    note = models.TextField(blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    # `inventory.release_format` defines the format of these three fields.
    version = models.PositiveSmallIntegerField()
    content = models.BinaryField()
    references = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="release_numbers_differ")]

    @property
    def label(self) -> str:
        return f"Release {self.number}"

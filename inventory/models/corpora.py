from pathlib import Path

from django.conf import settings
from django.db import models

from inventory.models.projects import Project


class Corpus(models.Model):
    """A completely imported corpus. Its text is in the index under `directory`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="corpora")
    name = models.CharField(max_length=100)
    key = models.UUIDField(unique=True)
    documents = models.PositiveBigIntegerField()
    tokens = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=models.Q(deleted_at=None), name="corpus_names_differ"
            )
        ]

    @property
    def directory(self) -> Path:
        return settings.HOME / "corpora" / str(self.key)

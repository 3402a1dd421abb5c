from pathlib import Path

from django.conf import settings
from django.db import models

from inventory.models.projects import Project


class Vocabulary(models.Model):
    """Concepts are stored in `file`, since inserting millions of rows would block annotators' writes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="vocabularies")
    name = models.CharField(max_length=100)
    key = models.UUIDField(unique=True)
    concepts = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="vocabulary_names_differ")]

    @property
    def file(self) -> Path:
        return settings.HOME / "vocabularies" / f"{self.key}.sqlite3"

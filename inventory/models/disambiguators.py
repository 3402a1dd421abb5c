from pathlib import Path

from django.conf import settings
from django.db import models

from inventory.models.corpora import Corpus
from inventory.models.releases import Release


def get_models_directory(project_id: int) -> Path:
    return settings.HOME / "models" / str(project_id)


class Disambiguator(models.Model):
    """The model trained from a release. The row is created once its file is complete."""

    release = models.OneToOneField(Release, models.CASCADE, related_name="disambiguator")
    key = models.UUIDField(unique=True)
    corpora = models.ManyToManyField(Corpus, related_name="disambiguators")  # training corpora
    accuracy = models.FloatField(null=True)  # None if there are no verified test contexts
    terms = models.JSONField()  # each term's senses, contexts and accuracy
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def file(self) -> Path:
        return get_models_directory(self.release.project_id) / f"{self.key}.sensewright"


class Labelling(models.Model):
    """The labels that one model assigned to one corpus. `file` stores them as arrays, without text."""

    disambiguator = models.ForeignKey(Disambiguator, models.CASCADE, related_name="labellings")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="labellings")
    key = models.UUIDField(unique=True)
    occurrences = models.PositiveBigIntegerField()
    unknown = models.PositiveBigIntegerField()  # occurrences that match no known sense
    terms = models.JSONField()  # counts per occurring term, by descending unknown count
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def file(self) -> Path:
        return get_models_directory(self.corpus.project_id) / f"{self.key}.arrays"

from collections.abc import Iterable

from django.db import models

from inventory.models.projects import Project
from sensewright import terms
from sensewright.formats.limits import MAX_TERM_LENGTH

IS_NEW_SENSE = models.Q(retired=False, proposed_at__isnull=False, decided_at__isnull=False)  # `Sense.is_new` in SQL


class SpellingRuleModel(models.Model):
    """The spellings that count as occurrences of a term."""

    spellings = models.JSONField(default=list)
    match_case = models.BooleanField()

    class Meta:
        abstract = True

    def build_rule(self, name: str) -> terms.Term:
        return terms.Term(name, tuple(self.spellings), self.match_case)


class Term(SpellingRuleModel):
    project = models.ForeignKey(Project, models.CASCADE, related_name="terms")
    name = models.CharField(max_length=MAX_TERM_LENGTH)
    key = models.TextField()  # `term_key(name)`; also the sort key

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="term_names_differ")]
        indexes = [models.Index(fields=["project", "key"])]

    @property
    def rule(self) -> terms.Term:
        return self.build_rule(self.name)


class Sense(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active"
        WITHDRAWN = "withdrawn"
        MERGED = "merged"
        RETIRED = "retired"

    term = models.ForeignKey(Term, models.CASCADE, related_name="senses")
    number = models.PositiveIntegerField()  # unique in the project
    name = models.TextField(blank=True)
    concept = models.TextField(blank=True)
    other_concepts = models.JSONField(default=list)  # further ids; empty unless `concept` is set
    variants = models.JSONField(default=list)
    definition = models.TextField(blank=True)
    sources = models.JSONField(default=list)
    attested = models.BooleanField(default=False)
    # Display hints derived from the sense's contexts. They are never exported.
    profile = models.JSONField(default=list)
    suggested_name = models.TextField(blank=True)
    # Text rather than foreign keys, so that an export keeps them where the user and run do not exist.
    decided_by = models.TextField(blank=True)
    decided_in = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True)
    proposed_at = models.DateTimeField(null=True)  # set if this project's review created it
    # True while only this project's verdicts support the sense, so that undoing them withdraws it.
    depends_on_verdicts = models.BooleanField(default=False)
    is_imported = models.BooleanField(default=False)  # set only with `proposed_at`: an import has matched it
    # A retired sense keeps its row, so that its id stays reserved and an import does not recreate it.
    retired = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)  # retired only because no verdict accepts it now
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, related_name="+")  # it is retired too
    # The original values of edited fields. An import matches the sense by these, and preserves the edits.
    unedited = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "number"], name="sense_numbers_differ")]

    @property
    def public_id(self) -> str:
        return f"S{self.number:07d}"

    @property
    def status(self) -> Status:
        if self.merged_into_id:
            return self.Status.MERGED
        return self.Status.WITHDRAWN if self.withdrawn else self.Status.RETIRED if self.retired else self.Status.ACTIVE

    @property
    def is_new(self) -> bool:
        """Whether this project's review added the sense, and a card still accepts it as new."""
        return bool(not self.retired and self.proposed_at and self.decided_at)

    @property
    def concept_ids(self) -> list[str]:
        return list(filter(None, (self.concept, *self.other_concepts)))

    def set_concept_ids(self, concept_ids: Iterable[str]) -> None:
        self.concept, *self.other_concepts = dict.fromkeys(filter(None, concept_ids)) or [""]

    @property
    def is_retired_by_editor(self) -> bool:
        return self.retired and not self.withdrawn

    @property
    def label(self) -> str:
        return self.name or self.suggested_name or self.concept


class Context(models.Model):
    """A labelled context imported with an inventory."""

    sense = models.ForeignKey(Sense, models.CASCADE, related_name="contexts")
    origin = models.CharField(max_length=10)
    document = models.TextField(blank=True)
    section = models.TextField(blank=True)
    row = models.PositiveIntegerField()
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()

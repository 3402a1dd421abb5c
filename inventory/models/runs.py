from pathlib import Path

from django.contrib.auth.models import User
from django.db import models

from inventory.models.corpora import Corpus
from inventory.models.projects import Project
from inventory.models.senses import SpellingRuleModel, Term
from sensewright import terms


class Run(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    number = models.PositiveIntegerField()
    corpus = models.ForeignKey(Corpus, models.RESTRICT, related_name="runs")
    settings = models.JSONField()  # the fields of `RunSettings`
    # Restricts the run to the occurrences that this labelling marked as unknown.
    labelling = models.ForeignKey("Labelling", models.SET_NULL, null=True, related_name="runs")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    deleted_at = models.DateTimeField(null=True)  # the row stays, because decisions refer to its cards

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="run_numbers_differ")]

    @property
    def label(self) -> str:
        return f"Run {self.number}: {self.settings['method']} on {self.corpus.name}"

    @property
    def filter_description(self) -> str:
        """The document filter, such as "documents from 2020 up to 2022", or empty if the run has none."""
        kinds, since, until = (self.settings.get(name) for name in ("kinds", "since", "until"))
        values = {"of the type": " or ".join(kinds or ()), "from": since, "up to": until}
        conditions = [f"{label} {value}" for label, value in values.items() if value]
        return " ".join(["documents", *conditions]) if conditions else ""


class TermRun(SpellingRuleModel):
    """One term in one run, with its spellings at the time of the run."""

    class Status(models.TextChoices):
        PENDING = "pending", "Not done yet"
        FOUND = "found", "Found"
        TOO_RARE = "too-rare", "Too rare"
        ABSENT = "absent", "Not in the corpus"

    run = models.ForeignKey(Run, models.CASCADE, related_name="term_runs")
    term = models.ForeignKey(Term, models.CASCADE, related_name="term_runs")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    occurrences = models.PositiveBigIntegerField(default=0)
    reviewers = models.PositiveSmallIntegerField(default=1)  # review is blind if greater than 1
    # Denormalized counts that the actions maintain, so that pages do not count candidates.
    cards = models.PositiveIntegerField(default=0)
    open_cards = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "term"], name="a_term_once_a_run")]

    @property
    def rule(self) -> terms.Term:
        return self.build_rule(self.term.name)

    @property
    def resolved_card_count(self) -> int:
        return self.cards - self.open_cards

    @property
    def assignments_file(self) -> Path:
        """The file that maps occurrences to candidates. There can be millions, too many for rows."""
        return self.run.corpus.directory / "runs" / str(self.run_id) / f"{self.pk}.npz"

    @property
    def map_file(self) -> Path:
        return self.assignments_file.with_suffix(".map")


class Candidate(models.Model):
    """A group of occurrences that a run proposes as one sense. Pages call it a card."""

    class Coverage(models.TextChoices):
        """Why a card without a resolution needs no verdict."""

        NONE = ""
        DECIDED = "decided"  # other decisions cover its occurrences
        SUPERSEDED = "superseded"  # a newer run proposes them again

    term_run = models.ForeignKey(TermRun, models.CASCADE, related_name="candidates")
    position = models.PositiveIntegerField()  # in reading order from 0, as the assignments file names it
    size = models.PositiveBigIntegerField()
    profile = models.JSONField(default=list)
    common = models.JSONField(default=list)
    name = models.TextField(blank=True)
    name_source = models.CharField(max_length=20, blank=True)
    name_support = models.PositiveIntegerField(default=0)
    leftover = models.BooleanField(default=False)  # displayed, but takes no verdict
    twin_of = models.PositiveIntegerField(null=True)  # the position of a near-duplicate card
    matches = models.JSONField(default=list)  # (sense id, score) pairs, by descending score
    likely_new = models.BooleanField(null=True)
    disputed = models.BooleanField(default=False)  # it has all its verdicts, and they disagree
    # Only a deletion changes the fields above. Card edits set these two.
    edit = models.ForeignKey("CardEdit", models.CASCADE, null=True, related_name="made_cards")  # its origin
    merged = models.BooleanField(default=False)  # into another card, or back into its source by an undo
    coverage = models.CharField(max_length=10, choices=Coverage, blank=True, default=Coverage.NONE)
    covering_card = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")  # decides most of them

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["term_run", "position"], name="one_card_a_position")]
        indexes = [models.Index(fields=["term_run"], condition=models.Q(disputed=True), name="disputed_cards")]

    @property
    def share(self) -> float:
        return self.size / max(self.term_run.occurrences, 1)  # a deletion may have removed them all

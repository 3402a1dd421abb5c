"""The append-only log of people's decisions. `inventory.actions.projection` derives the review state from it."""

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from inventory.models.card_edits import CardEdit
from inventory.models.checks import Check, Sample
from inventory.models.runs import Candidate
from inventory.models.senses import Sense, Term


class Decision(models.Model):
    """One log entry. It is never updated: a later entry on the same subject replaces or undoes it."""

    class Type(models.TextChoices):
        VERDICT = "verdict"
        RULING = "ruling"
        ANSWER = "answer"
        EDIT = "edit"
        DISCARD = "discard"
        UNDO = "undo"

    term = models.ForeignKey(Term, models.CASCADE, related_name="decisions")
    type = models.CharField(max_length=8, choices=Type)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    key = models.CharField(max_length=64, db_index=True)  # idempotency key, per author and subject
    created_at = models.DateTimeField(default=timezone.now)
    # Orders decisions on the same occurrence. A verdict that only changes a comment keeps its predecessor's.
    effective_at = models.DateTimeField(default=timezone.now)

    # The subject: one of these, depending on `type`.
    card = models.ForeignKey(Candidate, models.CASCADE, null=True, related_name="decisions")
    sample_check = models.ForeignKey(Check, models.CASCADE, null=True, related_name="decisions")
    edit = models.ForeignKey(CardEdit, models.CASCADE, null=True, related_name="decisions")
    sample = models.ForeignKey(Sample, models.CASCADE, null=True, related_name="decisions")
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")

    outcome = models.CharField(max_length=12, blank=True)  # a `Kind` or an `Answer`; empty for a withdrawal
    sense = models.ForeignKey(Sense, models.RESTRICT, null=True, related_name="+")
    name = models.TextField(blank=True)  # without `sense`, it proposes a sense
    proposal = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")  # that first proposed it
    previous_name = models.TextField(blank=True)  # of `sense`, if a ruling renames it to `name`
    comment = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    is_blind = models.BooleanField(default=False)
    is_carried = models.BooleanField(default=False)  # format version 1 copied it from an earlier run

    @property
    def proposal_key(self) -> int | None:
        """The id of the decision that first proposed this decision's sense, or None if it proposes none."""
        return (self.proposal_id or self.pk) if self.name and not self.sense_id else None


class ProposalBinding(models.Model):
    """The sense that a proposed name became. It is permanent, so a rename or an undo never changes an id."""

    proposal = models.OneToOneField(Decision, models.CASCADE, related_name="binding")
    sense = models.ForeignKey(Sense, models.CASCADE, related_name="+")
    card = models.ForeignKey(Candidate, models.CASCADE, related_name="+")  # whose resolution bound it


class BlindRating(models.Model):
    """A reviewer's category for agreement measures, frozen when the card first had all its verdicts."""

    card = models.ForeignKey(Candidate, models.CASCADE, related_name="ratings")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    category = models.CharField(max_length=40)  # "KIND:SENSE_ID", with no id for a new sense

    class Meta:
        constraints = [models.UniqueConstraint(fields=["card", "user"], name="one_rating_per_reviewer")]

"""The current verdicts and resolutions. They are derived from the decision log, so that SQL can query them."""

from django.contrib.auth.models import User
from django.db import models

from inventory.models.decisions import Decision
from inventory.models.runs import Candidate
from inventory.models.senses import Sense


class Kind(models.TextChoices):
    NEW = "new", "New sense"
    WHOLLY = "wholly", "Overlaps wholly"
    PARTLY = "partly", "Overlaps partly"
    UNCLEAR = "unclear", "Unclear"
    NOT_A_SENSE = "not-a-sense", "Not a sense"


OVERLAP_KINDS = (Kind.WHOLLY, Kind.PARTLY)
CONTEXT_ADDING_KINDS = (Kind.NEW, Kind.WHOLLY)


class ApplicableVerdictManager(models.Manager["Verdict"]):
    def get_queryset(self) -> models.QuerySet["Verdict"]:
        return super().get_queryset().filter(is_void=False)


class Verdict(models.Model):
    """One user's current classification of a candidate."""

    candidate = models.ForeignKey(Candidate, models.CASCADE, related_name="verdicts")
    user = models.ForeignKey(User, models.PROTECT, related_name="verdicts")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Kind)
    sense = models.ForeignKey(Sense, models.RESTRICT, null=True, related_name="verdicts")  # if chosen by id
    name = models.TextField(blank=True)  # of a sense that was not in the inventory
    # The first card of the run to which this user gave the same proposed sense, if it is another card.
    proposal = models.ForeignKey(Candidate, models.SET_NULL, null=True, related_name="+")
    # What the verdict means in today's inventory, where a proposed name may have become a sense.
    current_kind = models.CharField(max_length=12, choices=Kind)
    current_sense = models.ForeignKey(Sense, models.RESTRICT, null=True, related_name="+")
    comment = models.TextField(blank=True)
    seconds = models.FloatField(null=True)
    carried = models.BooleanField(default=False)
    token = models.CharField(max_length=64)  # the decision's key, which also detects a stale browser tab
    given_at = models.DateTimeField()
    is_void = models.BooleanField(default=False)  # it is listed, but does not apply while a sense is retired

    objects = ApplicableVerdictManager()
    with_void = models.Manager["Verdict"]()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["candidate", "user"], name="one_verdict_a_person")]


class Resolution(models.Model):
    """The accepted outcome for a candidate. Only resolutions, not verdicts, change the inventory."""

    candidate = models.OneToOneField(Candidate, models.CASCADE, related_name="resolution")
    kind = models.CharField(max_length=12, choices=Kind)
    sense = models.ForeignKey(Sense, models.RESTRICT, null=True, related_name="resolutions")
    decided_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    decided_at = models.DateTimeField()
    effective_at = models.DateTimeField()  # of two resolutions that cover an occurrence, the later applies
    token = models.CharField(max_length=64)  # of the deciding verdict
    adjudicated = models.BooleanField(default=False)
    reason = models.TextField(blank=True)  # the adjudicator's
    names_differ = models.BooleanField(default=False)  # the reviewers agreed on a new sense, but not its name
    carried = models.BooleanField(default=False)

from django.contrib.auth.models import User
from django.db import models

from inventory.models.corpora import Corpus
from inventory.models.runs import Candidate
from inventory.models.senses import Sense, Term


class Sample(models.Model):
    """A random sample of occurrences for one user to label: a card's spot check, or a term's audit."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="samples")
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="+")
    candidate = models.ForeignKey(Candidate, models.CASCADE, null=True, related_name="spot_checks")
    threshold = models.FloatField(default=0)
    population = models.PositiveBigIntegerField()  # number of occurrences eligible for the sample
    occurrences = models.PositiveBigIntegerField()  # total for the term
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    drawn_at = models.DateTimeField(auto_now_add=True)
    is_discarded = models.BooleanField(default=False)  # the row stays for the decision log


class Answer(models.TextChoices):
    RIGHT = "right"  # RIGHT and WRONG are for spot checks
    WRONG = "wrong"
    SENSE = "sense"  # the other answers are for audits
    MISSING = "missing"  # a sense that the inventory lacks
    NOT_A_SENSE = "not-a-sense"
    UNCLEAR = "unclear"


class Check(models.Model):
    """One occurrence of a sample, stored as a corpus location without text, and its current answer."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="checks")
    document = models.PositiveBigIntegerField()  # document number in the index
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    answer = models.CharField(max_length=12, choices=Answer, blank=True)
    # In a spot check, the card's sense when answered. If null, the card's current sense applies.
    sense = models.ForeignKey(Sense, models.SET_NULL, null=True, related_name="+")
    answered_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]  # sampling order

from django.contrib.auth.models import User
from django.db import models

from inventory.models.runs import Candidate, TermRun
from inventory.moves import MOVE_DTYPE


class AppliedEditManager(models.Manager["CardEdit"]):
    def get_queryset(self) -> models.QuerySet["CardEdit"]:
        return super().get_queryset().filter(is_undone=False)


class CardEdit(models.Model):
    """A user's edit of a run's cards. Edits are applied on top of the immutable assignments file."""

    class Kind(models.TextChoices):
        MERGE = "merge"
        SPLIT = "split"
        MOVE = "move"
        STRIKE = "strike"

    term_run = models.ForeignKey(TermRun, models.CASCADE, related_name="edits")
    kind = models.CharField(max_length=6, choices=Kind)
    source = models.ForeignKey(Candidate, models.CASCADE, related_name="+")
    # An existing card. A card that the edit created refers to it through `Candidate.edit`.
    target = models.ForeignKey(Candidate, models.CASCADE, null=True, related_name="+")
    moves = models.BinaryField(default=b"")  # an array of `inventory.moves.MOVE`; a merge needs none
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    is_undone = models.BooleanField(default=False)  # the row stays for the decision log

    objects = AppliedEditManager()

    @property
    def context_count(self) -> int:
        return len(self.moves) // MOVE_DTYPE.itemsize

    @property
    def display_card_id(self) -> int:
        """The id of the card that lists this edit."""
        return (self.target_id if self.kind == self.Kind.MERGE else None) or self.source_id

from django.contrib.auth.models import User
from django.db import models

from inventory.models.runs import TermRun


class ReviewerAssignment(models.Model):
    """Assigns a user to review a term run."""

    term_run = models.ForeignKey(TermRun, models.CASCADE, related_name="reviewer_assignments")
    user = models.ForeignKey(User, models.CASCADE, related_name="reviewer_assignments")
    # The review queue grants a temporary lease. None means permanent: set by an admin or a blind verdict.
    lease_expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term_run", "user"], name="unique_reviewer_assignment")]

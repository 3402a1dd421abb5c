from django.contrib.auth.models import User
from django.db import models

from inventory.models.projects import Project


class Activity(models.Model):
    """An audit log entry, such as an export, a document view or an undo. It never stores corpus text."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="activities")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # None is the operator
    action = models.CharField(max_length=20)  # a verb, such as "exported" or "opened"
    subject = models.TextField()
    with_text = models.BooleanField(default=False)
    notes = models.JSONField(default=list)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "action", "id"])]

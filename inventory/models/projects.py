from uuid import uuid4

from django.contrib.auth.models import User
from django.db import models


class Role(models.IntegerChoices):
    """Each role includes the permissions of the lower ones."""

    VIEWER = 10
    ANNOTATOR = 20
    ADJUDICATOR = 30
    ADMIN = 40


class Project(models.Model):
    name = models.CharField(max_length=100, unique=True)
    key = models.UUIDField(default=uuid4)  # permanent, and unique across sites
    is_demo = models.BooleanField(default=False)
    reviewers = models.PositiveSmallIntegerField(default=1)  # per term
    hide_suggestions = models.BooleanField(default=False)
    guidelines = models.TextField(blank=True)
    # A counter rather than the highest id in use, so that a deleted sense's id is never reused.
    last_sense_number = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def base_iri(self) -> str:
        return f"urn:sensewright:{self.key}"


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_project")]


class Invitation(models.Model):
    """A single-use link that adds a member. Only a digest of its token is stored."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role)
    issued_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class PasswordReset(models.Model):
    """A single-use link that sets a user's password. Only a digest of its token is stored."""

    user = models.OneToOneField(User, models.CASCADE, related_name="password_reset")
    issued_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

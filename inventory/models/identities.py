from django.contrib.auth.models import User
from django.db import models


class Identity(models.Model):
    """A user's identifier at a single sign-on provider. Unlike a username, it is never reassigned."""

    user = models.OneToOneField(User, models.CASCADE, related_name="identity")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_an_identity")]

import hashlib

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from inventory.actor import Actor
from inventory.models import Invitation, Membership, PasswordReset, Role


def list_project_members(actor: Actor) -> QuerySet[Membership]:
    return actor.project.memberships.select_related("user").order_by("user__username")


def list_open_invitations(actor: Actor) -> QuerySet[Invitation]:
    actor.require_role(Role.ADMIN)
    return actor.project.invitations.filter(expires_at__gt=timezone.now()).order_by("pk")


def find_invitation(token: str) -> Invitation | None:
    return Invitation.objects.filter(digest=hash_token(token), expires_at__gt=timezone.now()).first()


def can_reset_password(admin: User, user: User) -> bool:
    """Return whether `admin` has all the permissions of `user`, whose account a reset gives access to."""
    user_projects = set(user.memberships.values_list("project", flat=True))
    admin_projects = set(admin.memberships.filter(role=Role.ADMIN).values_list("project", flat=True))
    return bool(user_projects) and user_projects <= admin_projects and (admin.is_superuser or not user.is_superuser)


def find_password_reset(token: str) -> PasswordReset | None:
    """Return the valid reset for `token`, or None. Permissions are rechecked, as they may have changed."""
    reset = PasswordReset.objects.filter(digest=hash_token(token), expires_at__gt=timezone.now()).first()
    return reset if reset and can_reset_password(reset.issued_by, reset.user) else None


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

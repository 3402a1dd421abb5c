import secrets
from datetime import timedelta
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from inventory.actions.activity import record_activity
from inventory.actions.projects import lock_project
from inventory.actions.reviewer_assignments import unassign_reviewer
from inventory.actor import Actor
from inventory.models import Invitation, Membership, PasswordReset, Project, Role
from inventory.queries.members import can_reset_password, hash_token
from sensewright.errors import UserError

INVITATION_DAYS = 7
RESET_HOURS = 24

# Sent after the commit with `project`, `user` and the new `role`, which is None for a removed member.
role_reduced = Signal()


@transaction.atomic
def create_invitation(actor: Actor, role: Role) -> str:
    """Return the invitation's token, which cannot be retrieved later."""
    actor.require_role(Role.ADMIN)
    token = secrets.token_urlsafe(32)
    expires_at = timezone.now() + timedelta(days=INVITATION_DAYS)
    actor.project.invitations.create(role=role, issued_by=actor.user, digest=hash_token(token), expires_at=expires_at)
    record_activity(actor, "invited", f"a new {role.label.lower()}")
    return token


@transaction.atomic
def withdraw_invitation(actor: Actor, invitation_id: int) -> None:
    actor.require_role(Role.ADMIN)
    if invitation := actor.project.invitations.filter(pk=invitation_id).first():
        invitation.delete()
        record_activity(actor, "withdrew", f"the invitation of a new {invitation.get_role_display().lower()}")


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Add `user`, who may be unsaved, to the project, and delete `invitation`."""
    if user.pk and Membership.objects.filter(project=invitation.project, user=user).exists():
        raise UserError("You are already a member. The link still works for the person it was meant for.")
    deleted_count, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted_count:
        raise UserError("This invitation has already been used.")
    user.save()
    Membership.objects.create(project=invitation.project, user=user, role=invitation.role)
    role = Role(invitation.role)
    issuer = invitation.issued_by.username if invitation.issued_by else "the operator"
    record_activity(Actor(invitation.project, user, role), "joined", f"as {role.label.lower()}, invited by {issuer}")


@transaction.atomic
def set_role(actor: Actor, membership: Membership, role: Role | None) -> None:
    """Set `role`, or remove the member if None. Their verdicts stay; a non-admin's invitations do not."""
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    other_admins = actor.project.memberships.filter(role=Role.ADMIN).exclude(pk=membership.pk)
    if role != Role.ADMIN and not other_admins.exists():
        raise UserError("A project needs an admin. Make someone else an admin first.")
    if role is None or role < membership.role:
        arguments = {"project": actor.project, "user": membership.user, "role": role}
        transaction.on_commit(partial(role_reduced.send, Membership, **arguments))
    username, old_label = membership.user.username, membership.get_role_display().lower()
    if role is None:
        record_activity(actor, "removed", f"the {old_label} {username}")
    elif role != membership.role:
        record_activity(actor, "changed", f"the role of {username} from {old_label} to {role.label.lower()}")
    apply_role(actor.project, membership, role)


def apply_role(project: Project, membership: Membership, role: Role | None) -> None:
    """Store `role`, or with None remove the member, without checks. The caller holds a transaction."""
    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save(update_fields=["role"])
    if role is None or role < Role.ANNOTATOR:
        unassign_reviewer(project, membership.user)
    if role != Role.ADMIN:
        project.invitations.filter(issued_by=membership.user).delete()


@transaction.atomic
def issue_password_reset(actor: Actor, membership: Membership) -> str:
    """Return a reset token, which replaces any earlier one and cannot be retrieved later."""
    actor.require_role(Role.ADMIN)
    if not can_reset_password(actor.authenticated_user, membership.user):
        raise UserError(
            f"{membership.user.username} has rights beyond the projects that you are an admin of, "
            "so the server's operator has to reset this password."
        )
    token = secrets.token_urlsafe(32)
    values = {
        "issued_by": actor.authenticated_user,
        "digest": hash_token(token),
        "expires_at": timezone.now() + timedelta(hours=RESET_HOURS),
    }
    PasswordReset.objects.update_or_create(user=membership.user, defaults=values)
    record_activity(actor, "issued", f"a password reset link for {membership.user.username}")
    return token


@transaction.atomic
def reset_password(reset: PasswordReset, password: str) -> None:
    """Set `password`, which ends the user's sessions, and delete `reset` and the user's API tokens."""
    deleted_count, _ = PasswordReset.objects.filter(pk=reset.pk, digest=reset.digest).delete()
    if not deleted_count:
        raise UserError("This link has already been used.")
    reset.user.set_password(password)
    reset.user.save(update_fields=["password"])
    reset.user.tokens.all().delete()

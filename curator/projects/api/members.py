"""Members, invitations and password resets."""

from collections.abc import Iterable
from datetime import datetime

from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Field, Schema

from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, RequestBody, RoleName, StoredRole
from inventory import models
from inventory.actions import members as membership
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.members import list_open_invitations, list_project_members

operation = OperationRouter("members")


class MemberOut(Schema):
    user_id: int
    username: str = Field(validation_alias="user.username")
    role: StoredRole


class InvitationOut(Schema):
    id: int
    role: StoredRole
    expires_at: datetime


class RoleChoice(RequestBody):
    role: RoleName


class Link(Schema):
    path: str = Field(description="On this server. It works once, and is not shown again.")


@operation("GET /members", list[MemberOut], Role.ADMIN)
def list_members(actor: Actor) -> Iterable[models.Membership]:
    return list_project_members(actor)


@operation("PATCH /members/{user_id}", MemberOut, Role.ADMIN)
def change_role(actor: Actor, user_id: DatabaseId, body: RoleChoice) -> models.Membership:
    member = get_object_or_404(list_project_members(actor), user=user_id)
    membership.set_role(actor, member, Role[body.role.upper()])
    return member


@operation("DELETE /members/{user_id}", None, Role.ADMIN)
def remove_member(actor: Actor, user_id: DatabaseId) -> None:
    membership.set_role(actor, get_object_or_404(list_project_members(actor), user=user_id), None)


@operation("POST /members/{user_id}/password-reset", Link, Role.ADMIN)
def issue_password_reset(actor: Actor, user_id: DatabaseId) -> dict[str, str]:
    secret = membership.issue_password_reset(actor, get_object_or_404(list_project_members(actor), user=user_id))
    return {"path": reverse("reset-password", args=[secret])}


@operation("GET /invitations", list[InvitationOut], Role.ADMIN)
def list_invitations(actor: Actor) -> Iterable[models.Invitation]:
    return list_open_invitations(actor)


@operation("POST /invitations", Link, Role.ADMIN, operation_id="invite")
def create_invitation(actor: Actor, body: RoleChoice) -> dict[str, str]:
    return {"path": reverse("join", args=[membership.create_invitation(actor, Role[body.role.upper()])])}


@operation("DELETE /invitations/{invitation_id}", None, Role.ADMIN)
def withdraw_invitation(actor: Actor, invitation_id: DatabaseId) -> None:
    membership.withdraw_invitation(actor, get_object_or_404(list_open_invitations(actor), pk=invitation_id).pk)

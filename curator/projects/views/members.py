from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from curator.web.access import project_view
from inventory.actions.members import (
    INVITATION_DAYS,
    RESET_HOURS,
    create_invitation,
    issue_password_reset,
    set_role,
    withdraw_invitation,
)
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.members import list_open_invitations, list_project_members


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.ANNOTATOR)


@project_view(Role.ADMIN)
def manage_members(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, link = RoleForm(request.POST or None), None
    if form.is_valid():
        link = request.build_absolute_uri(reverse("join", args=[create_invitation(actor, form.cleaned_data["role"])]))
    return _render_members(request, actor, form=form, link=link)


def _render_members(request: HttpRequest, actor: Actor, **extra_context: object) -> HttpResponse:
    context = {
        "members": list_project_members(actor),
        "invitations": list_open_invitations(actor),
        "roles": Role.choices,
        "form": RoleForm(),
        "invitation_days": INVITATION_DAYS,
        "reset_hours": RESET_HOURS,
        **extra_context,
    }
    return render(request, "projects/members.html", context)


@project_view(Role.ADMIN)
@require_POST
def change_member(request: HttpRequest, actor: Actor, membership_id: int) -> HttpResponse:
    membership, form = (get_object_or_404(list_project_members(actor), pk=membership_id), RoleForm(request.POST))
    if "reset" in request.POST:
        link = reverse("reset-password", args=[issue_password_reset(actor, membership)])
        return _render_members(request, actor, reset_link=request.build_absolute_uri(link), reset_user=membership.user)
    if "remove" in request.POST:
        set_role(actor, membership, None)
    elif form.is_valid():
        set_role(actor, membership, form.cleaned_data["role"])
    return redirect("projects") if membership.user == actor.user else redirect("members", actor.project.pk)


@project_view(Role.ADMIN)
@require_POST
def cancel_invitation(request: HttpRequest, actor: Actor, invitation_id: int) -> HttpResponse:
    withdraw_invitation(actor, get_object_or_404(list_open_invitations(actor), pk=invitation_id).pk)
    return redirect("members", actor.project.pk)


urlpatterns = [
    path("members/", manage_members, name="members"),
    path("members/<int:membership_id>/", change_member, name="member"),
    path("invitations/<int:invitation_id>/withdraw/", cancel_invitation, name="withdraw-invitation"),
]

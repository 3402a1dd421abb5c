import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from inventory.actions.members import create_invitation
from inventory.models import Membership, PasswordReset, Role

NEW_PASSWORD_FIELDS = {"new_password1": "correct horse battery", "new_password2": "correct horse battery"}


def request_reset_link(team, admin, member):
    page = admin.post("member", team.project.memberships.get(user=member.user).pk, reset="")
    match = re.search(r"/reset/[\w-]+/", page.text)
    return match and match[0]


def test_reset_link_works_once_and_ends_sessions(team):
    link = request_reset_link(team, team.admin, team.annotator)
    assert "too short" in Client().post(link, {"new_password1": "a", "new_password2": "a"}).text
    assert Client().post(link, NEW_PASSWORD_FIELDS).status_code == 302
    team.annotator.user.refresh_from_db()
    assert team.annotator.user.check_password(NEW_PASSWORD_FIELDS["new_password1"])
    assert "Sign in" in team.annotator.get("project").text
    assert Client().post(link, NEW_PASSWORD_FIELDS).status_code == 404


def test_reset_link_is_refused_for_more_privileged_account(team):
    assert not request_reset_link(team, team.adjudicator, team.viewer)
    team.project.memberships.filter(user=team.adjudicator.user).update(role=Role.ADMIN)
    assert request_reset_link(team, team.adjudicator, team.viewer)
    assert not request_reset_link(team, team.adjudicator, team.admin)  # a site admin
    for member in (team.annotator, team.adjudicator):
        Membership.objects.create(project=team.other_project, user=member.user, role=Role.VIEWER)
    assert not request_reset_link(team, team.adjudicator, team.annotator)


@pytest.mark.parametrize("change", ["joins elsewhere", "is removed", "admin steps down", "a day passes"])
def test_reset_link_is_invalidated_by_role_change_or_expiry(team, change):
    link, memberships = request_reset_link(team, team.admin, team.annotator), team.project.memberships
    if change == "joins elsewhere":
        Membership.objects.create(project=team.other_project, user=team.annotator.user, role=Role.VIEWER)
    elif change == "is removed":
        memberships.filter(user=team.annotator.user).delete()
    elif change == "admin steps down":
        memberships.filter(user=team.admin.user).update(role=Role.VIEWER)
    else:
        PasswordReset.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().post(link, NEW_PASSWORD_FIELDS).status_code == 404


def test_invitation_is_invalidated_when_its_author_is_removed(team):
    token = create_invitation(team.admin.actor, Role.ADMIN)
    team.project.memberships.filter(user=team.adjudicator.user).update(role=Role.ADMIN)
    team.adjudicator.post("member", team.project.memberships.get(user=team.admin.user).pk, remove="")
    assert team.admin.client.post(f"/join/{token}/").status_code == 404

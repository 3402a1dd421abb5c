from django.contrib.auth.models import User

from inventory.actions.members import accept_invitation
from inventory.models import Role


def test_activity_lists_each_change_of_membership(team):
    admin = team.admin
    for _ in range(2):
        admin.post("members", role=Role.ANNOTATOR)
    admin.post("withdraw-invitation", team.project.invitations.first().pk)
    accept_invitation(team.project.invitations.get(), User(username="newcomer"))
    membership = team.project.memberships.get(user__username="newcomer")
    for fields in ({"role": Role.ADMIN}, {"role": Role.ADMIN}, {"reset": ""}, {"remove": ""}):
        admin.post("member", membership.pk, **fields)
    entries = admin.get("activity", action="membership").context["page"]
    assert [f"{entry.user.username} {entry.action} {entry.subject}" for entry in entries][::-1] == [
        "admin invited a new annotator",
        "admin invited a new annotator",
        "admin withdrew the invitation of a new annotator",
        "newcomer joined as annotator, invited by admin",
        "admin changed the role of newcomer from annotator to admin",
        "admin issued a password reset link for newcomer",
        "admin removed the admin newcomer",
    ]

from django.db.models import QuerySet

from inventory.actor import Actor
from inventory.models import Activity, Role

MEMBERSHIP_ACTIONS = ("invited", "withdrew", "joined", "changed", "removed", "issued")


def list_activities(actor: Actor, action: str = "", username: str = "") -> QuerySet[Activity]:
    actor.require_role(Role.ADMIN)
    activities = actor.project.activities.select_related("user").order_by("-pk")
    if action:
        activities = activities.filter(action__in=MEMBERSHIP_ACTIONS if action == "membership" else [action])
    return activities.filter(user__username=username) if username else activities


def list_user_exports(actor: Actor) -> QuerySet[Activity]:
    return actor.project.activities.filter(action="exported", user=actor.user).order_by("-pk")

"""The activity log: opened documents, exports and deletions."""

from collections.abc import Iterable

from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import ActivityOut, Text
from inventory import models
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.activity import list_activities

operation = OperationRouter("activity")


@operation("GET /activity", list[ActivityOut], Role.ADMIN)
def list_activity(actor: Actor, action: Text = "", username: Text = "") -> Iterable[models.Activity]:
    return list_activities(actor, action, username)

from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction

from curator.jobs import queue
from curator.jobs.registry import Step
from inventory.actions.projects import create_project
from inventory.models import Project
from inventory.queries.projects import find_project_by_name, list_user_memberships


@transaction.atomic
def open_demo(user: User) -> Project:
    """Return the demo project of `user`, creating it and queueing its import if there is none."""
    if membership := list_user_memberships(user).filter(project__is_demo=True).first():
        return membership.project
    name = "Demo" if find_project_by_name("Demo") is None else f"Demo {uuid4().hex[:4]}"
    actor = create_project(user, name, is_demo=True)
    queue.start_job(actor, Step.BUILD_DEMO, "Preparing the demo", {})
    return actor.project

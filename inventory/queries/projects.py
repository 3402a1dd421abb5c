from django.contrib.auth.models import User
from django.db.models import QuerySet

from inventory.actor import Actor
from inventory.models import Membership, Project, Role


def list_user_memberships(user: User) -> QuerySet[Membership]:
    return user.memberships.select_related("project").order_by("project__name")


def find_actor(user: User, project_id: int) -> Actor | None:
    # Django handles an integer too large for SQLite in a primary key filter, but not in a foreign key's.
    membership = list_user_memberships(user).filter(project__in=Project.objects.filter(pk=project_id)).first()
    return Actor(membership.project, user, Role(membership.role)) if membership else None


def find_project_by_name(name: str) -> Project | None:
    return Project.objects.filter(name=name).first()


def has_site_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()

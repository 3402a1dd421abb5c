from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction

from inventory.actions.accounts import grant_site_admin
from inventory.actor import Actor
from inventory.models import Membership, Project, Role
from inventory.names import clean_name
from sensewright.errors import UserError


@transaction.atomic
def create_project(user: User | None, name: str, *, is_demo: bool = False) -> Actor:
    """Create a project with `user` as admin, or with every site admin if `user` is None (the operator)."""
    if user is not None and not user.is_superuser:
        raise PermissionDenied("Only a site admin can create a project.")
    name = clean_name(name, "A project", 100)
    project, created = Project.objects.get_or_create(name=name, defaults={"is_demo": is_demo})
    if not created:
        raise UserError(f"There is already a project named '{name}'.")
    for admin in [user] if user else User.objects.filter(is_superuser=True):
        Membership.objects.create(project=project, user=admin, role=Role.ADMIN)
    return Actor(project, user, Role.ADMIN)


@transaction.atomic
def create_first_admin(user: User) -> None:
    """Call `grant_site_admin` for `user`, unless a site admin already exists."""
    if User.objects.filter(is_superuser=True).exists():
        raise UserError("The first admin has already been created.")
    grant_site_admin(user)


def lock_project(project: Project) -> None:
    """Lock `project` against other writers until the transaction ends, and reload its fields."""
    project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))


@transaction.atomic
def delete_project_if_empty(actor: Actor) -> None:
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    if not (actor.project.terms.exists() or actor.project.corpora.exists() or actor.project.vocabularies.exists()):
        actor.project.delete()

"""Creating accounts and site admins."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from inventory.models import Membership, Project, Role
from sensewright.errors import UserError


def get_or_create_account(username: str) -> tuple[User, bool]:
    """Return the active account named `username`, and whether it was created. A new one has no password."""
    user = User(username=User.normalize_username(username))
    user.set_unusable_password()
    try:
        user.clean_fields()
    except ValidationError:
        raise UserError(
            f"The username {username!r} is invalid. Use 1 to 150 letters, digits and @ . + - _ characters."
        ) from None
    if existing_user := User.objects.filter(username=user.username).first():
        if not existing_user.is_active:
            raise UserError(f"The account '{user.username}' is inactive, so its tokens would not work.")
        return existing_user, False
    if similar_user := User.objects.filter(username__iexact=user.username).first():
        raise UserError(f"The username '{username}' differs only in case from '{similar_user.username}'.")
    user.save()
    return user, True


@transaction.atomic
def grant_site_admin(user: User) -> None:
    """Save `user` as a site admin, and as admin of each project that commands created and has no admin."""
    user.is_superuser = True
    user.save()
    for project in Project.objects.exclude(memberships__role=Role.ADMIN):
        Membership.objects.update_or_create(project=project, user=user, defaults={"role": Role.ADMIN})

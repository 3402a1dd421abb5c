"""The user and project that every action and query is authorized against." """

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied

from inventory.models import Project, Role


@dataclass(frozen=True)
class Actor:
    project: Project
    user: User | None  # None is the operator, at the server's command line
    role: Role

    @classmethod
    def for_operator(cls, project: Project) -> "Actor":
        return cls(project, None, Role.ADMIN)

    @property
    def is_admin(self) -> bool:
        return self.role >= Role.ADMIN

    @property
    def can_review(self) -> bool:
        return self.role >= Role.ANNOTATOR

    @property
    def can_adjudicate(self) -> bool:
        return self.role >= Role.ADJUDICATOR

    @property
    def user_id(self) -> int | None:
        return self.user.pk if self.user else None

    @property
    def authenticated_user(self) -> User:
        if self.user is None:
            raise PermissionDenied("Only a signed-in member can do this.")
        return self.user

    def require_role(self, role: Role) -> None:
        if self.role < role:
            raise PermissionDenied(f"This needs the role of {role.label.lower()} in the project.")

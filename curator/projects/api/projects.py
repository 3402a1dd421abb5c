"""Projects and their settings."""

from collections.abc import Iterable
from datetime import datetime

from django.contrib.auth.models import User
from ninja import Field, Schema

from curator.deletion import projects as project_deletion
from curator.projects.services import open_demo
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import RequestBody, StoredRole, Text
from inventory import models
from inventory.actions import projects, settings
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.projects import list_user_memberships
from inventory.queries.summary import compute_project_summary

operation = OperationRouter("projects")


class ProjectOut(Schema):
    id: int
    name: str
    reviewers: int
    hide_suggestions: bool
    guidelines: str
    created_at: datetime


class OwnProject(Schema):
    id: int = Field(validation_alias="project_id")
    name: str = Field(validation_alias="project.name")
    role: StoredRole


class ProjectSummary(Schema):
    terms: int
    senses: int
    new_senses: int
    corpora: int
    documents: int = Field(validation_alias="all_documents")
    runs: int
    cards: int = Field(validation_alias="all_cards")
    open_cards: int = Field(validation_alias="waiting")


class DeletedProject(Schema):
    backups: list[str] = Field(description="Those that may still hold the project.")


class NewProject(RequestBody):
    name: Text


class SettingChanges(RequestBody):
    name: Text | None = None
    reviewers: int | None = None
    hide_suggestions: bool | None = None
    guidelines: Text | None = None


@operation("GET /projects", list[OwnProject], None)
def list_projects(user: User) -> Iterable[models.Membership]:
    return list_user_memberships(user)


@operation("POST /projects", ProjectOut, None)
def create_project(user: User, body: NewProject) -> models.Project:
    """Only a site admin can create a project."""
    return projects.create_project(user, body.name).project


@operation("POST /demo", ProjectOut, None, operation_id="open_the_demo")
def open_demo_project(user: User) -> models.Project:
    """Return your demo project. For a site admin who has none, create it."""
    return open_demo(user)


@operation("GET", ProjectOut)
def get_project(actor: Actor) -> models.Project:
    return actor.project


@operation("PATCH", ProjectOut, Role.ADMIN)
def change_settings(actor: Actor, body: SettingChanges) -> models.Project:
    settings.update_settings(actor, **dict(body))
    return actor.project


@operation("DELETE", DeletedProject, Role.ADMIN)
def delete_project(actor: Actor) -> dict[str, list[str]]:
    """Delete the project with its text, inventory, decisions and releases. This cannot be undone."""
    project_deletion.delete_project(actor)
    return {"backups": [backup.file for backup in project_deletion.find_project_backups(actor.project)]}


@operation("GET /summary", ProjectSummary)
def get_summary(actor: Actor) -> dict[str, int]:
    return compute_project_summary(actor)

"""Releases, their differences, and exports."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.http import FileResponse, HttpResponseBase
from ninja import Field, Schema

from curator.models import Job
from curator.releases.exports import export_to_file
from curator.releases.services import ContextCount, count_contexts, load_release_inventory, start_release
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import ActivityOut, DatabaseId, JobOut, RequestBody, Text, build_source_field
from curator.web.lookups import get_stored_release
from inventory import models
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.activity import list_user_exports
from inventory.queries.releases import diff_releases, list_project_releases
from sensewright.differences import Difference
from sensewright.formats.export import EXPORT_FORMATS
from sensewright.records import TermEntry

operation = OperationRouter("releases")


class ReleaseOut(Schema):
    number: int
    note: str
    created_by: str | None = build_source_field("created_by.username")
    created_at: datetime


class ReleaseStatement(Schema):
    release: ReleaseOut
    statement: str
    contexts: ContextCount


class NewRelease(RequestBody):
    note: Text = ""


class ExportFormat(Schema):
    name: str
    label: str
    purpose: str
    suffix: str
    contexts: str = Field(description="Whether it holds corpus text: never, always, or on request.")


class NewExport(RequestBody):
    format: Text = Field(json_schema_extra={"enum": list(EXPORT_FORMATS)})
    release: DatabaseId | None = Field(None, description="Omit it to export the current inventory.")
    contexts: bool = Field(False, description="Include corpus text. Admins only.")


@operation("GET /releases", list[ReleaseOut])
def list_releases(actor: Actor) -> Iterable[models.Release]:
    return list_project_releases(actor)


@operation("POST /releases", JobOut, Role.ADMIN)
def make_release(actor: Actor, body: NewRelease) -> Job:
    """A second job then trains the release's model."""
    return start_release(actor, body.note)


@operation("GET /releases/{release}", ReleaseStatement)
def get_release(actor: Actor, release: DatabaseId) -> dict[str, Any]:
    release_row = get_stored_release(actor, release)
    statement = load_release_inventory(actor, release_row).statement
    return {"release": release_row, "statement": statement, "contexts": count_contexts(actor, release_row)}


@operation("GET /releases/{release}/terms", list[TermEntry])
def list_released_terms(actor: Actor, release: DatabaseId) -> Sequence[TermEntry]:
    return load_release_inventory(actor, get_stored_release(actor, release)).terms


@operation("GET /releases/{release}/differences", list[Difference])
def list_differences(actor: Actor, release: DatabaseId, since: DatabaseId) -> list[Difference]:
    return diff_releases(get_stored_release(actor, since), get_stored_release(actor, release))


@operation("GET /export-formats", list[ExportFormat], None)
def list_export_formats(user: User) -> list[dict[str, Any]]:
    return [vars(export) | {"name": name} for name, export in EXPORT_FORMATS.items()]


@operation("GET /exports", list[ActivityOut])
def list_own_exports(actor: Actor) -> Iterable[models.Activity]:
    """Newest first. The notes say what a format had to change or leave out."""
    return list_user_exports(actor)


@operation("POST /exports", bytes)
def export_inventory(actor: Actor, body: NewExport) -> HttpResponseBase:
    release = None if body.release is None else get_stored_release(actor, body.release)
    file, file_name = export_to_file(actor, body.format, with_contexts=body.contexts, release=release)
    return FileResponse(file, as_attachment=True, filename=file_name)

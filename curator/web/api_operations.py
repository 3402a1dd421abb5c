"""Declaring an API operation: its route, response schema and minimum role."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import LimitOffsetPagination, paginate
from ninja.security import HttpBearer

from curator.web.api_schemas import DatabaseId, Error, JobOut
from inventory.models import Role
from inventory.queries.projects import find_actor

MAX_PAGE_SIZE = 500
ERROR_STATUSES = frozenset({400, 401, 403, 404, 409, 422})
Handler = Callable[..., Any]


class PersonalToken(HttpBearer):
    """Returns the actor, or the user if `role` is None. It runs before any argument is parsed."""

    def __init__(self, role: Role | None) -> None:
        super().__init__()
        self.role = role

    def authenticate(self, request: Any, token: str) -> Any:
        if self.role is None:
            return request.token_owner
        project_id = request.resolver_match.kwargs["project_id"]
        actor = (
            find_actor(request.token_owner, int(project_id))
            if project_id.isdecimal() and len(project_id) < 19
            else None
        )
        if actor is None:
            raise Http404
        actor.require_role(self.role)
        return actor


class Pagination(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=MAX_PAGE_SIZE)
        offset: int = Field(0, ge=0, lt=2**31)


@dataclass(frozen=True)
class LazySequence:
    """A sequence that calls `read` only for the requested slice of `rows`."""

    rows: Any
    read: Callable[[Any], list[Any]]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, page: slice) -> list[Any]:
        page_rows = self.rows[page]
        return self.read(page_rows) if len(page_rows) else []


class OperationRouter:
    """Registers handlers under a project's path. Their first argument is the actor.

    With `role` None, the path is site-wide and the first argument is the user. `response_schema` is a
    schema, `list[schema]` for a paginated list, `bytes` for a file, or None. `operation_id` is public,
    and defaults to the handler's name. All methods of one path must be in the same router.
    """

    def __init__(self, tag: str) -> None:
        self.router = Router(tags=[tag])

    def __call__(
        self, route: str, response_schema: Any, role: Role | None = Role.VIEWER, operation_id: str = ""
    ) -> Callable[[Handler], Any]:
        method, _, path = route.partition(" ")
        status = 204 if response_schema is None else 202 if response_schema is JobOut and method == "POST" else 200
        file_response = {
            "description": "A file",
            "content": {"*/*": {"schema": {"type": "string", "format": "binary"}}},
        }
        openapi_extra: dict[str, Any] = {"responses": {200: file_response}} if response_schema is bytes else {}
        if role:
            path, openapi_extra["x-role"] = f"/projects/{{project_id}}{path}", role.name.lower()

        def register_handler(handler: Handler) -> Handler:
            view = _build_view(handler, status, in_project=role is not None)
            if getattr(response_schema, "__origin__", None) is list:
                view = paginate(Pagination, max_limit=MAX_PAGE_SIZE)(view)
            self.router.add_api_operation(
                path,
                [method],
                view,
                auth=PersonalToken(role),
                response={status: None if response_schema is bytes else response_schema, ERROR_STATUSES: Error},
                operation_id=operation_id or handler.__name__,
                summary=(operation_id or handler.__name__).replace("_", " ").title(),
                openapi_extra=openapi_extra,
            )
            return handler

        return register_handler


def _build_view(handler: Handler, status: int, in_project: bool) -> Handler:
    @wraps(handler)
    def view(request: Any, project_id: int | None = None, **arguments: Any) -> Any:
        result = handler(request.auth, **arguments)
        return result if status == 200 else Status(status, result)

    leading_parameters = [Parameter("request", Parameter.POSITIONAL_OR_KEYWORD, annotation=HttpRequest)]
    if in_project:
        leading_parameters.append(Parameter("project_id", Parameter.POSITIONAL_OR_KEYWORD, annotation=DatabaseId))
    view.__signature__ = Signature([*leading_parameters, *list(signature(handler).parameters.values())[1:]])  # type: ignore[attr-defined]
    return view


def apply_filters(rows: QuerySet[Any], **filters: object) -> QuerySet[Any]:
    """Filter `rows` by those `filters` that are not None."""
    return rows.filter(**{name: value for name, value in filters.items() if value is not None})

"""Role checks and `UserError` handling for project pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from inventory.models import Role
from inventory.queries.projects import find_actor
from sensewright.errors import UserError

View = Callable[..., HttpResponseBase]


def get_request_user(request: HttpRequest) -> User:
    return cast(User, request.user)


def project_view(role: Role = Role.VIEWER) -> Callable[[View], View]:
    """Require `role`, then call `view(request, actor, ...)`. Non-members get a 404.

    A `UserError` from the view is shown as a message on the referring page.
    """

    def decorator(view: View) -> View:
        @wraps(view)
        def wrapper(request: HttpRequest, project_id: int, **arguments: Any) -> HttpResponseBase:
            actor = find_actor(get_request_user(request), project_id)
            if actor is None:
                raise Http404
            actor.require_role(role)
            request.actor = actor  # type: ignore[attr-defined]
            try:
                return view(request, actor, **arguments)
            except UserError as error:
                messages.error(request, str(error))
                return redirect_to_referrer(request, project_id)

        return wrapper

    return decorator


def redirect_to_referrer(request: HttpRequest, project_id: int) -> HttpResponse:
    referrer = request.headers.get("Referer", "")
    if request.method == "POST" and url_has_allowed_host_and_scheme(referrer, request.get_host()):
        return redirect(referrer)
    return redirect("project", project_id)


def get_project_context(request: HttpRequest) -> dict[str, Any]:
    actor = getattr(request, "actor", None)
    return {"actor": actor, "project": actor.project} if actor else {}


def parse_int_parameter(parameters: QueryDict, name: str) -> int | None:
    text = parameters.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else None

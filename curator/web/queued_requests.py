"""The server side of the browser's decision queue, `static/decision_queue.js`.

The queue removes a request only after a JSON response, so each final outcome is JSON, with `error` for a rejection.
"""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeVar

import msgspec
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.views.decorators.http import require_POST

from curator.web.access import View, get_request_user
from inventory.actions.decisions import StaleDecisionError
from inventory.models import Role
from inventory.queries.projects import find_actor
from sensewright.errors import UserError

Body = TypeVar("Body")
Token = Annotated[str, msgspec.Meta(pattern=r"^[\w-]{0,64}$")]
FORM_CONTENT_TYPES = ("multipart/form-data", "application/x-www-form-urlencoded")


def queued_view(role: Role) -> Callable[[Callable[..., HttpResponseBase]], View]:
    """Require POST and `role`, then call `view(request, actor, ...)`. Errors become JSON responses."""

    def decorator(view: View) -> View:
        @wraps(view)
        def wrapper(request: HttpRequest, project_id: int, **arguments: Any) -> HttpResponseBase:
            user = get_request_user(request)
            # The header names the decision's author, who may have signed out since.
            if request.headers.get("X-Reviewer", str(user.pk)) != str(user.pk):
                return HttpResponse(status=401)
            try:
                actor = find_actor(user, project_id)
                if actor is None:
                    raise Http404
                actor.require_role(role)
                request.actor = actor  # type: ignore[attr-defined]
                return require_POST(view)(request, actor, **arguments)
            except Http404:
                return JsonResponse({"error": "It has been deleted, or you are no longer a member."}, status=404)
            except PermissionDenied as error:
                return JsonResponse({"error": str(error)}, status=403)
            except UserError as error:
                return build_rejection(error)

        return wrapper

    return decorator


def parse_body(request: HttpRequest, body_type: type[Body]) -> Body:
    """Return the JSON or form body of `request` as `body_type`. Empty form fields are omitted."""
    try:
        if request.content_type in FORM_CONTENT_TYPES:
            fields = {name: value for name, value in request.POST.items() if value}
            return msgspec.convert(fields, body_type, strict=False)
        return msgspec.json.decode(request.body, type=body_type, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"The request cannot be read: {error}.") from None


def build_rejection(error: UserError, **fields: Any) -> JsonResponse:
    return JsonResponse({"error": str(error), **fields}, status=409 if isinstance(error, StaleDecisionError) else 400)

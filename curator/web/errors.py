import sys

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from curator.config.disk_space import describe_storage_error
from curator.web.api_authentication import build_error_response


def handle_bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, TooManyFilesSent):
        max_files = settings.DATA_UPLOAD_MAX_NUMBER_FILES
        return _render_error(
            request, 400, "Too many files", f"An upload can have {max_files} files. Put them in a zip archive."
        )
    return _render_error(
        request, 400, "That request cannot be read", "It is too large or malformed, or names another host."
    )


def handle_forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _render_error(request, 403, "You cannot do that", str(exception))


def handle_not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _render_error(
        request, 404, "Nothing here", "The page does not exist, or you are not a member of its project."
    )


def handle_csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return _render_error(request, 403, "That form has expired", "Go back, reload the page and send it again.")


def handle_server_error(request: HttpRequest) -> HttpResponse:
    if message := describe_storage_error(sys.exception()):
        return _render_error(request, 500, "That could not be saved", message)
    return _render_error(
        request, 500, "Something went wrong", "Try again. If it happens again, the server's log says where."
    )


def _render_error(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    """Render without the request's user or session, which may have caused the error."""
    if request.path_info.startswith("/api/"):
        return build_error_response(status, f"{title}. {detail}")
    return HttpResponse(render_to_string("web/error.html", {"title": title, "detail": detail}), status=status)

import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import resolve_url
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRefresh


class PrivatePagesMiddleware:
    """Disables caching, and renews the session while it is in use."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if not response.has_header("Cache-Control"):
            add_never_cache_headers(response)
        minute = int(time.time() // 60)
        if request.user.is_authenticated and request.session.get("used") != minute:
            # Saving a session renews it. Doing so once a minute avoids a write per request.
            request.session["used"] = minute
        if "HX-Request" in request.headers and response.get("Location", "").startswith(resolve_url("sign-in")):
            return HttpResponseClientRefresh()  # otherwise htmx swaps the sign-in page into a fragment
        return response

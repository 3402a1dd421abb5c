"""The view that serves all of /api/. It checks the token before it resolves the path."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.urls import Resolver404, re_path, resolve
from django.views.decorators.csrf import csrf_exempt

from inventory.actions.tokens import authenticate_token

# Imported lazily: building the schemas is slow, and pages and commands do not need them.
API_URLCONF = "curator.api_urls"
OPENAPI_PATH = "/api/openapi.json"


def build_error_response(status: int, message: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"error": message}, status=status, headers=headers)


@csrf_exempt  # the API never reads a cookie
@login_not_required
def dispatch_api_request(request: HttpRequest) -> HttpResponseBase:
    if (request.method, request.path_info) != ("GET", OPENAPI_PATH):
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        owner = authenticate_token(secret.strip()) if scheme.lower() == "bearer" else None
        if owner is None:
            message = "Send a valid token as 'Authorization: Bearer TOKEN'. The page /tokens/ makes one."
            return build_error_response(401, message, {"WWW-Authenticate": "Bearer"})
        request.token_owner = owner  # type: ignore[attr-defined]
    try:
        request.resolver_match = match = resolve(request.path_info, API_URLCONF)
    except Resolver404:
        return build_error_response(404, f"The API has no such path. {OPENAPI_PATH} lists them.")
    response = match.func(request, **match.kwargs)
    if response.status_code == 405:
        return build_error_response(405, f"This path takes {response['Allow']}.", {"Allow": response["Allow"]})
    return response


urlpatterns = [re_path(r"^api(?:/|$)", dispatch_api_request, name="api")]

"""The API routers, the OpenAPI document and the exception handlers."""

from functools import cache
from importlib import import_module
from typing import Any

import msgspec
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.http import require_GET
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser

from curator.web.api_authentication import build_error_response
from inventory.actions.decisions import StaleDecisionError
from sensewright.errors import UserError

API_MODULES = (
    "curator.deletion.api",
    "curator.experiments.api.evaluations",
    "curator.experiments.api.homonyms",
    "curator.imports.api.corpora",
    "curator.imports.api.imports",
    "curator.jobs.api",
    "curator.labelling.api.labelling",
    "curator.labelling.api.ranking",
    "curator.projects.api.activity",
    "curator.projects.api.members",
    "curator.projects.api.projects",
    "curator.releases.api",
    "curator.reports.api.reports",
    "curator.reports.api.sense_shares",
    "curator.review.api.adjudication",
    "curator.review.api.card_edits",
    "curator.review.api.contexts",
    "curator.review.api.review",
    "curator.review.api.samples",
    "curator.review.api.team",
    "curator.runs.api.runs",
    "curator.runs.api.term_selection",
    "curator.senses.api.concordance",
    "curator.senses.api.inventory",
    "curator.senses.api.sense_editor",
    "curator.senses.api.vocabularies",
)


class StrictJsonParser(Parser):
    """Unlike the `json` module, rejects NaN and unpaired surrogates, which cannot be stored."""

    def parse_body(self, request: HttpRequest) -> Any:
        return msgspec.json.decode(request.body)


api = NinjaAPI(
    title="Sensewright",
    version="1",
    description="Each operation's `x-role` is the least role that it needs in the project.",
    parser=StrictJsonParser(),
    openapi_url=None,
    docs_url=None,
)
for module in API_MODULES:
    api.add_router("", import_module(module).operation.router)


@api.exception_handler(UserError)
def handle_user_error(request: HttpRequest, error: UserError) -> HttpResponse:
    return build_error_response(409 if isinstance(error, StaleDecisionError) else 400, str(error))


@api.exception_handler(ValidationError)
def handle_validation_error(request: HttpRequest, error: ValidationError) -> HttpResponse:
    """Report the argument's name but not its value, which may be corpus text."""
    first_error = error.errors[0]
    location = first_error["loc"][2:] if first_error["loc"][0] == "body" else first_error["loc"][1:]
    return build_error_response(422, f"{'.'.join(map(str, location))[:100] or 'body'}: {first_error['msg']}.")


@api.exception_handler(HttpError)
def handle_http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    return build_error_response(error.status_code, "The body is not valid JSON, or is too large.")


@api.exception_handler(Http404)
def handle_not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return build_error_response(404, "That does not exist, or you are not a member of its project.")


@cache
def get_openapi_schema() -> dict[str, Any]:
    return api.get_openapi_schema(path_prefix="/api/")


@require_GET
def serve_openapi_schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(get_openapi_schema())


urlpatterns = [
    path("api/openapi.json", serve_openapi_schema),
    # Without ninja's page at the root, which only redirects to its docs.
    path("api/", ([route for route in api.urls[0] if getattr(route, "name", "") != "api-root"], "api", "api")),
]

"""Creating and revoking the user's API tokens."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.web.access import get_request_user
from inventory.actions.tokens import create_token, revoke_token
from inventory.queries.tokens import list_user_tokens
from sensewright.errors import UserError


def manage_tokens(request: HttpRequest) -> HttpResponse:
    context: dict[str, object] = {"tokens": list_user_tokens(get_request_user(request))}
    if request.method == "POST":
        try:
            context["secret"] = create_token(get_request_user(request), request.POST.get("name", ""))
        except UserError as error:
            context["error"] = str(error)
    return render(request, "accounts/tokens.html", context)


@require_POST
def submit_token_revocation(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(get_request_user(request), token_id)
    return redirect("tokens")


urlpatterns = [
    path("tokens/", manage_tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", submit_token_revocation, name="revoke-token"),
]

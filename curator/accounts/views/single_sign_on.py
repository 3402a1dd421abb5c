"""Signing in through an OpenID Connect provider. Authlib checks the state, nonce, signature and audience."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme

from inventory.actions.identities import get_or_create_identity_user

logger = logging.getLogger(__name__)


@login_not_required
def start_oidc_login(request: HttpRequest) -> HttpResponse:
    def redirect_to_provider(provider: Any) -> HttpResponse:
        request.session["after_sign_on"] = request.GET.get("next", "")
        return provider.authorize_redirect(request, request.build_absolute_uri(reverse("sign-on-return")))

    return _call_provider(request, redirect_to_provider)


@login_not_required
def handle_oidc_callback(request: HttpRequest) -> HttpResponse:
    def sign_in(provider: Any) -> HttpResponse:
        claims = provider.authorize_access_token(request)["userinfo"]
        username = claims.get("preferred_username") or claims.get("email") or claims["sub"]
        user = get_or_create_identity_user(claims["iss"], claims["sub"], username)
        next_url = request.session.pop("after_sign_on", "")
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        return redirect(next_url if url_has_allowed_host_and_scheme(next_url, None) and next_url[0] == "/" else "/")

    return _call_provider(request, sign_in)


def _call_provider(request: HttpRequest, handler: Callable[[Any], HttpResponse]) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        return handler(_get_provider())
    except Exception:  # provider errors, invalid tokens and network errors share no narrower type
        logger.exception("Single sign-on failed")
        messages.error(request, "Single sign-on did not succeed. Try again, or ask the operator.")
        return redirect("sign-in")


@cache
def _get_provider() -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        server_metadata_url=f"{settings.OIDC_ISSUER}/.well-known/openid-configuration",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        client_kwargs={"scope": "openid profile email", "code_challenge_method": "S256", "default_timeout": 10},
    )


urlpatterns = [
    path("sign-on/", start_oidc_login, name="sign-on"),
    path("sign-on/return/", handle_oidc_callback, name="sign-on-return"),
]

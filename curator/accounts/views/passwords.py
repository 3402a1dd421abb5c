"""Signing in, and the one-time links that create an account or reset a password."""

from collections.abc import Callable
from functools import partial
from typing import Any

from axes.utils import reset as reset_attempts
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse_lazy

from curator.accounts.first_admin import is_valid_setup_token
from curator.web.access import get_request_user
from inventory.actions.members import accept_invitation, reset_password
from inventory.actions.projects import create_first_admin
from inventory.queries.members import find_invitation, find_password_reset
from inventory.queries.projects import has_site_admin
from sensewright.errors import UserError

PASSWORD_HELP_TEXT = "At least 8 characters, and not a common one."


@login_not_required
def sign_up_first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not is_valid_setup_token(token):
        return render(request, "accounts/expired_link.html", status=404)
    return _sign_up(request, create_first_admin, {})


@login_not_required
def join_project(request: HttpRequest, token: str) -> HttpResponse:
    invitation = find_invitation(token)
    if invitation is None:
        return render(request, "accounts/expired_link.html", status=404)
    if not request.user.is_authenticated:
        return _sign_up(request, partial(accept_invitation, invitation), {"invitation": invitation})
    if request.method != "POST":
        return render(request, "accounts/join.html", {"invitation": invitation})
    try:
        accept_invitation(invitation, get_request_user(request))
    except UserError as error:
        messages.error(request, str(error))
    return redirect("projects")


@login_not_required
def set_new_password(request: HttpRequest, token: str) -> HttpResponse:
    password_reset = find_password_reset(token)
    if password_reset is None:
        return render(request, "accounts/expired_link.html", status=404)
    form = SetPasswordForm(password_reset.user, request.POST or None)
    form.fields["new_password1"].help_text = PASSWORD_HELP_TEXT
    form.fields["new_password2"].help_text = ""
    if form.is_valid():
        try:
            reset_password(password_reset, form.cleaned_data["new_password1"])
        except UserError as error:
            form.add_error(None, str(error))
        else:
            reset_attempts(username=password_reset.user.username)
            messages.success(request, "The password is set. Sign in with it.")
            return redirect("sign-in")
    return render(request, "accounts/reset.html", {"form": form})


def _sign_up(request: HttpRequest, save_user: Callable[[User], None], context: dict[str, Any]) -> HttpResponse:
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    form.fields["username"].help_text = "It is shown beside your verdicts. No spaces."
    form.fields["password1"].help_text = PASSWORD_HELP_TEXT
    form.fields["password2"].help_text = ""
    if form.is_valid():
        user = form.save(commit=False)
        try:
            save_user(user)
        except UserError as error:
            form.add_error(None, str(error))
        else:
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            return redirect("projects")
    context = {"form": form, "has_provider": bool(settings.OIDC_ISSUER), **context}
    return render(request, "accounts/sign_up.html", context)


sign_in = auth_views.LoginView.as_view(
    template_name="accounts/sign_in.html",
    extra_context={"has_site_admin": has_site_admin, "has_provider": bool(settings.OIDC_ISSUER)},
)
change_password = auth_views.PasswordChangeView.as_view(
    template_name="accounts/password.html", success_url=reverse_lazy("projects")
)

urlpatterns = [
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-out/", auth_views.LogoutView.as_view(), name="sign-out"),
    path("password/", change_password, name="password"),
    path("setup/<str:token>/", sign_up_first_admin, name="setup"),
    path("join/<str:token>/", join_project, name="join"),
    path("reset/<str:token>/", set_new_password, name="reset-password"),
]

"""The one-time link that creates the first admin. Its token derives from the site's secret key."""

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from inventory.queries.projects import has_site_admin


def get_setup_path() -> str | None:
    return None if has_site_admin() else reverse("setup", args=[_compute_setup_token()])


def is_valid_setup_token(token: str) -> bool:
    return constant_time_compare(token, _compute_setup_token()) and not has_site_admin()


def _compute_setup_token() -> str:
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:32]

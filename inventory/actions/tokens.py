"""Personal API tokens. A token has no permissions of its own: each request uses its owner's role."""

import secrets

from django.contrib.auth.models import User
from django.utils import timezone

from inventory.models import Token
from inventory.names import clean_name
from inventory.queries.members import hash_token
from sensewright.errors import UserError

MAX_TOKENS_PER_USER = 50


def create_token(user: User, name: str) -> str:
    """Return the new token's secret, which cannot be retrieved later."""
    if user.tokens.count() >= MAX_TOKENS_PER_USER:
        raise UserError(f"A person can have {MAX_TOKENS_PER_USER} tokens. Revoke one first.")
    secret = f"sw_{secrets.token_urlsafe(32)}"
    user.tokens.create(name=clean_name(name, "A token", 100), digest=hash_token(secret))
    return secret


def revoke_token(user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


def authenticate_token(secret: str) -> User | None:
    """Return the owner of `secret`, or None. Only the date of use is stored, so few requests write."""
    tokens = Token.objects.filter(digest=hash_token(secret), user__is_active=True)
    token, today = tokens.select_related("user").first(), timezone.now().date()
    if token and token.last_used_on != today:
        tokens.update(last_used_on=today)
    return token.user if token else None

from django.contrib.auth.models import User
from django.db.models import QuerySet

from inventory.models import Token


def list_user_tokens(user: User) -> QuerySet[Token]:
    return user.tokens.order_by("-pk")

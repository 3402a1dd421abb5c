import re
from itertools import count

from django.contrib.auth.models import User
from django.db import transaction

from inventory.models import Identity


@transaction.atomic
def get_or_create_identity_user(issuer: str, subject: str, preferred_name: str) -> User:
    """Return the identity's user. A new one has no password or project, and is never matched by name."""
    if identity := Identity.objects.filter(issuer=issuer, subject=subject).select_related("user").first():
        return identity.user
    stem = re.sub(r"[^\w.@+-]", "", preferred_name)[:140] or "user"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    username = next(name for name in names if not User.objects.filter(username__iexact=name).exists())
    user = User.objects.create_user(username)
    return Identity.objects.create(issuer=issuer, subject=subject, user=user).user

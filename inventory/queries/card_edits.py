from django.db.models import Q, QuerySet

from inventory.actor import Actor
from inventory.models import CardEdit


def list_visible_edits(actor: Actor) -> QuerySet[CardEdit]:
    """Return the edits that `actor` may see, in order of application (oldest first)."""
    edits = CardEdit.objects.filter(term_run__run__project=actor.project)
    # Strikes could bias other reviewers, so they are hidden as long as the card's verdicts are.
    is_complete = Q(source__disputed=True) | Q(source__resolution__isnull=False)
    is_complete |= Q(source__covering_card__isnull=False) | Q(source__merged=True)
    is_shared = ~Q(kind=CardEdit.Kind.STRIKE) | Q(term_run__reviewers=1) | is_complete
    edits = edits.filter(is_shared | Q(author=actor.user))
    return edits.select_related("source", "target", "author").order_by("pk")

from django.db.models import QuerySet

from inventory.actor import Actor
from inventory.models import Corpus


def list_project_corpora(actor: Actor) -> QuerySet[Corpus]:
    return actor.project.corpora.filter(deleted_at=None).order_by("-pk")

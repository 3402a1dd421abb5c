from django.db.models import QuerySet

from inventory.actor import Actor
from inventory.models import Disambiguator, Labelling
from sensewright.errors import UserError

_LARGE_FIELDS = ("terms", "release__content", "release__references")


def list_project_disambiguators(actor: Actor) -> QuerySet[Disambiguator]:
    """Return the project's models, newest release first."""
    models = Disambiguator.objects.filter(release__project=actor.project)
    return models.select_related("release").defer(*_LARGE_FIELDS).order_by("-release__number")


def get_latest_disambiguator(actor: Actor) -> Disambiguator:
    if disambiguator := list_project_disambiguators(actor).first():
        return disambiguator
    raise UserError("The project has no model yet. Making a release trains one.")


def list_project_labellings(actor: Actor) -> QuerySet[Labelling]:
    labellings = Labelling.objects.filter(corpus__project=actor.project)
    large_fields = ("terms", *(f"disambiguator__{name}" for name in _LARGE_FIELDS))
    return labellings.select_related("corpus", "disambiguator__release").defer(*large_fields).order_by("-pk")

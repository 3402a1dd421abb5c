from django.db.models import QuerySet

from inventory.actor import Actor
from inventory.models import Release
from inventory.release_format import decode_release_inventory, load_release_references
from sensewright.differences import Difference, diff_inventories
from sensewright.errors import UserError


def list_project_releases(actor: Actor) -> QuerySet[Release]:
    """Return the project's releases, newest first, with their payloads deferred."""
    return actor.project.releases.select_related("created_by").defer("content", "references").order_by("-number")


def get_release_by_number(actor: Actor, number: str) -> Release:
    """Return the release for `number`, which is a decimal string or "latest"."""
    releases = list_project_releases(actor)
    if number != "latest":
        releases = releases.filter(number=int(number)) if number.isdecimal() and len(number) < 9 else releases.none()
    if release := releases.first():
        return release
    raise UserError("The project has no release." if number == "latest" else f"There is no release '{number}'.")


def diff_releases(old: Release, new: Release) -> list[Difference]:
    return diff_inventories(
        decode_release_inventory(old),
        decode_release_inventory(new),
        _count_sense_contexts(old),
        _count_sense_contexts(new),
    )


def _count_sense_contexts(release: Release) -> dict[str, int]:
    return {
        sense_id: len(sense.imported) + len(sense.occurrence_references)
        for sense_id, sense in load_release_references(release).senses.items()
    }

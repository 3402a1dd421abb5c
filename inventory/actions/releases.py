from django.db import transaction
from django.db.models import Max

from inventory import release_format
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Release, Role
from inventory.release_format import ReleaseReferences
from sensewright.errors import UserError
from sensewright.records import Inventory

MAX_NOTE_LENGTH = 500


def clean_note(text: str) -> str:
    note = " ".join(text.replace("\0", " ").split())
    if len(note) > MAX_NOTE_LENGTH:
        raise UserError(f"A release's note can have at most {MAX_NOTE_LENGTH} characters, not {len(note)}.")
    return note


@transaction.atomic
def save_release(actor: Actor, inventory: Inventory, references: ReleaseReferences, note: str) -> Release:
    actor.require_role(Role.ADMIN)
    if not any(entry.senses for entry in inventory.terms):
        raise UserError("The inventory has no senses to release.")
    lock_project(actor.project)
    return actor.project.releases.create(
        number=actor.project.releases.aggregate(last=Max("number", default=0))["last"] + 1,
        note=clean_note(note),
        created_by=actor.user,
        version=release_format.VERSION,
        content=release_format.encode_payload(inventory),
        references=release_format.encode_payload(references),
    )

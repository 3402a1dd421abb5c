"""Writing a project's inventory, or a release of it, to a file."""

import tempfile
from typing import IO

from django.utils.text import slugify

from curator.contexts.sense_contexts import load_contexts_by_sense
from curator.releases.services import MAX_CONTEXTS_PER_CARD, count_contexts, load_release_inventory
from inventory.actions.activity import record_activity
from inventory.actor import Actor
from inventory.models import Release, Role
from inventory.queries.snapshot import build_inventory_snapshot
from sensewright.errors import UserError
from sensewright.formats.export import EXPORT_FORMATS


def export_inventory(
    actor: Actor, format_name: str, file: IO[bytes], *, with_contexts: bool, release: Release | None = None
) -> list[str]:
    """Write the inventory, or `release`, to `file` and log it. Return notes on what the format changed."""
    export = EXPORT_FORMATS.get(format_name)
    if export is None:
        raise UserError(f"Unknown format '{format_name[:40]}'. Choose one of: {', '.join(EXPORT_FORMATS)}.")
    if with_contexts:
        actor.require_role(Role.ADMIN)
        if export.contexts == "never":
            raise UserError(f"{export.label} cannot include contexts. JSON can.")
    elif export.contexts == "always":
        raise UserError(f"{export.label} holds corpus text, so an admin has to ask for the contexts.")
    if release:
        inventory = load_release_inventory(actor, release, with_contexts=with_contexts)
    else:
        inventory = build_inventory_snapshot(
            actor, load_contexts_by_sense(actor, MAX_CONTEXTS_PER_CARD) if with_contexts else {}
        )
    notes = count_contexts(actor, release).notes if release and with_contexts else []
    if export.contexts == "always" and not any(sense.contexts for entry in inventory.terms for sense in entry.senses):
        raise UserError(f"{export.label} is made of contexts, and no sense has any.")
    notes += export.write_inventory(inventory, file)
    subject = f"release {release.number}" if release else "the current inventory"
    record_activity(actor, "exported", f"{subject} as {export.label}", with_text=with_contexts, notes=notes)
    return notes


def export_to_file(
    actor: Actor, format_name: str, *, with_contexts: bool, release: Release | None
) -> tuple[IO[bytes], str]:
    """Return an open temporary file with the export, and a file name for its download."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the caller closes it
    try:
        export_inventory(actor, format_name, file, with_contexts=with_contexts, release=release)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    suffix = EXPORT_FORMATS[format_name].suffix
    name_parts = (
        actor.project.name,
        release.label if release else "inventory",
        format_name * (suffix[1:] != format_name),
    )
    return file, slugify(" ".join(name_parts)) + suffix

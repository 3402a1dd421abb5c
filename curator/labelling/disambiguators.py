"""Loading and exporting a release's model, and labelling a text with it."""

from functools import lru_cache
from typing import IO

from induction.disambiguation import Label, Model, load_model
from inventory.actions.activity import record_activity
from inventory.actor import Actor
from inventory.models import Disambiguator, Role
from inventory.queries.disambiguators import get_latest_disambiguator
from sensewright.errors import UserError

MAX_TEXT_LENGTH = 100_000
MAX_LABELS = 1000

_load_cached_model = lru_cache(maxsize=2)(load_model)  # model files are immutable


def load_disambiguator(disambiguator: Disambiguator) -> Model:
    try:
        return _load_cached_model(disambiguator.file)
    except UserError:
        raise UserError(
            f"The model of release {disambiguator.release.number} cannot be read, so make a new release."
        ) from None


def label_text(actor: Actor, text: str, disambiguator: Disambiguator | None = None) -> list[Label]:
    """Label `text` with explanations, by default with the newest model. `text` is not stored or logged."""
    if not text.strip():
        raise UserError("The text is empty. Paste a note or an abstract that uses the inventory's terms.")
    if len(text) > MAX_TEXT_LENGTH:
        raise UserError(
            f"A text can have at most {MAX_TEXT_LENGTH:,} characters, but this one has {len(text):,}. "
            "Import it as a corpus."
        )
    model = load_disambiguator(disambiguator or get_latest_disambiguator(actor))
    if model.count_occurrences(text) > MAX_LABELS:
        raise UserError(f"A text can use terms at most {MAX_LABELS:,} times. Import this one as a corpus.")
    return model.label(text, explain=True)


def export_model(actor: Actor, disambiguator: Disambiguator) -> IO[bytes]:
    """Record the export as an activity, and return the open model file."""
    actor.require_role(Role.ADMIN)
    load_disambiguator(disambiguator)
    record_activity(actor, "exported", f"the model of release {disambiguator.release.number}")
    return disambiguator.file.open("rb")

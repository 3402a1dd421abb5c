"""The word vectors that a project can choose. The browser sends a choice, never a path."""

from importlib.metadata import entry_points
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile

from inventory.actor import Actor
from inventory.models import Role

# A run stores this prefix and the file name, since the path changes when a backup is restored elsewhere.
_UPLOADED_PREFIX = "uploaded/"


def list_vector_choices(actor: Actor) -> list[tuple[str, str]]:
    """Return (value, label) pairs for `RunSettings.vectors`."""
    model_names = sorted(model.name for model in entry_points(group="spacy_models"))
    return [
        ("counts", "Counts from the corpus (fast)"),
        ("skip-gram", "Skip-gram on the corpus (slow)"),
        *((_UPLOADED_PREFIX + file.name, file.name) for file in sorted(get_vector_directory(actor).glob("*"))),
        *((model, f"spaCy model {model}") for model in model_names),
    ]


def locate_vectors(actor: Actor, choice: str) -> str:
    """Return the path of an uploaded `choice`, and any other `choice` unchanged."""
    return str(get_vector_directory(actor) / Path(choice).name) if choice.startswith(_UPLOADED_PREFIX) else choice


def save_vector_file(actor: Actor, file: UploadedFile) -> str:
    """Store the word2vec `file`, and return its stored name."""
    actor.require_role(Role.ADMIN)
    return FileSystemStorage(get_vector_directory(actor), file_permissions_mode=0o600).save(
        file.name, file, max_length=200
    )


def get_vector_directory(actor: Actor) -> Path:
    return settings.HOME / "vectors" / str(actor.project.pk)

from uuid import UUID

from inventory.actor import Actor
from inventory.models import Corpus, Role
from inventory.queries.corpora import list_project_corpora
from sensewright.errors import UserError


def record_corpus(actor: Actor, name: str, key: UUID, document_count: int, token_count: int) -> Corpus:
    """Create the corpus row for the completed index `key`, or update its counts."""
    actor.require_role(Role.ADMIN)
    if list_project_corpora(actor).filter(name=name).exclude(key=key).exists():
        raise UserError(f"Another import has just made a corpus named '{name}'. Import the files again.")
    values = {"name": name, "documents": document_count, "tokens": token_count}
    return actor.project.corpora.update_or_create(key=key, defaults=values)[0]

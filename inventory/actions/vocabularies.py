from dataclasses import replace
from functools import partial
from uuid import UUID

from django.db import transaction

from inventory.actions.projects import lock_project
from inventory.actions.senses import edit_sense
from inventory.actor import Actor
from inventory.models import Role, Sense, Vocabulary
from inventory.queries.senses import list_active_senses
from inventory.queries.vocabularies import list_project_vocabularies, open_vocabularies
from sensewright.concept_ids import detect_vocabulary
from sensewright.errors import UserError
from sensewright.vocabulary_file import VocabularyFile


@transaction.atomic
def record_vocabulary(actor: Actor, name: str, key: UUID, concept_count: int) -> Vocabulary:
    """Create the row for the completed file `key`, replacing any vocabulary called `name`."""
    actor.require_role(Role.ADMIN)
    lock_project(actor.project)
    for previous in list_project_vocabularies(actor).filter(name=name):
        remove_vocabulary(actor, previous)
    return actor.project.vocabularies.create(name=name, key=key, concepts=concept_count)


@transaction.atomic
def remove_vocabulary(actor: Actor, vocabulary: Vocabulary) -> None:
    """Delete `vocabulary` and its file. Senses keep the names and concept ids taken from it."""
    actor.require_role(Role.ADMIN)
    vocabulary.delete()
    transaction.on_commit(partial(vocabulary.file.unlink, missing_ok=True))


@transaction.atomic
def link_sense(actor: Actor, sense: Sense, concept_id: str) -> None:
    """Link `sense` to `concept_id`. It replaces only an id of the same vocabulary.

    The first link needs an annotator, and any further one an adjudicator.
    """
    lock_project(actor.project)
    current = list_active_senses(actor).filter(pk=sense.pk).first()
    if current is None:
        raise UserError("That sense is not in the inventory any more.")
    actor.require_role(Role.ADJUDICATOR if current.concept else Role.ANNOTATOR)
    with open_vocabularies(actor) as files:
        file = next((file for file in files.values() if file.find_by_id(concept_id)), None)
        if file is None:
            raise UserError("None of the project's vocabularies has that concept.")
        concept, ids = file.find_by_id(concept_id)[0], current.concept_ids
        if concept.id not in ids:
            index = next((index for index, id in enumerate(ids) if _is_same_vocabulary(id, concept.id, file)), len(ids))
            ids[index : index + 1] = [concept.id]
    editor = replace(actor, role=max(actor.role, Role.ADJUDICATOR))  # the role has been checked above
    reason, name = "Linked to a vocabulary's concept.", current.name or concept.name
    edit_sense(editor, current, reason, concept=ids[0], other_concepts=ids[1:], name=name)


def _is_same_vocabulary(old_id: str, new_id: str, file: VocabularyFile) -> bool:
    """Compare the ids by syntax. If that identifies neither vocabulary, `file` must define `old_id` as well."""
    vocabulary = detect_vocabulary(new_id)
    return detect_vocabulary(old_id) == vocabulary and (
        bool(vocabulary) or any(concept.id == old_id for concept in file.find_by_id(old_id))
    )

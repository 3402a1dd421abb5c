from typing import Any

from ninja import Field, Schema

from curator.deletion.services import (
    DeletionTarget,
    count_quoting_contexts,
    find_affected_backups,
    find_deletion_targets,
    find_patient_in_other_projects,
    start_deletion,
)
from curator.models import Job
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, RequestBody, Text
from curator.web.lookups import get_corpus
from inventory.actor import Actor
from inventory.models import Role

operation = OperationRouter("corpora")


class WhatToDelete(RequestBody):
    """A patient's notes or one document, from one corpus or from all. With neither, the whole corpus."""

    corpus_id: DatabaseId | None = None
    patient: Text | None = Field(None, min_length=1)
    document: Text | None = Field(None, min_length=1)


class DeletedPart(Schema):
    corpus_id: int = Field(validation_alias="corpus.id")
    documents: int = Field(validation_alias="document_count")


class DeletionPreview(Schema):
    parts: list[DeletedPart]
    contexts: int
    backups: list[str]
    other_projects: list[str] = Field(description="Those that you administer and that hold the patient's id.")


@operation("POST /deletions/preview", DeletionPreview, Role.ADMIN)
def preview_deletion(actor: Actor, body: WhatToDelete) -> dict[str, Any]:
    """Return what the deletion would remove, and the backups that would still contain it."""
    targets = _find_targets(actor, body)
    other_targets = find_patient_in_other_projects(actor, body.patient or "")
    return {
        "parts": targets,
        "contexts": count_quoting_contexts(actor, targets),
        "backups": [backup.file for backup in find_affected_backups(targets)],
        "other_projects": sorted({target.corpus.project.name for target in other_targets}),
    }


@operation("POST /deletions", JobOut, Role.ADMIN)
def delete_text(actor: Actor, body: WhatToDelete) -> Job:
    """Start the deletion, which cannot be undone, and cancel the project's other jobs."""
    return start_deletion(actor, _find_targets(actor, body))


def _find_targets(actor: Actor, body: WhatToDelete) -> list[DeletionTarget]:
    corpus = None if body.corpus_id is None else get_corpus(actor, body.corpus_id)
    return find_deletion_targets(actor, corpus, body.patient or "", body.document or "")

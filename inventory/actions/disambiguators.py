from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db import transaction

from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Corpus, Disambiguator, Labelling, Release, Role
from inventory.models.disambiguators import get_models_directory
from inventory.queries.disambiguators import list_project_disambiguators, list_project_labellings

Rows = list[dict[str, Any]]


@transaction.atomic
def record_disambiguator(
    actor: Actor, release: Release, key: UUID, corpora: Sequence[Corpus], accuracy: float | None, terms: Rows
) -> Disambiguator:
    actor.require_role(Role.ADMIN)
    _delete_orphan_files(actor)
    disambiguator = Disambiguator.objects.create(release=release, key=key, accuracy=accuracy, terms=terms)
    disambiguator.corpora.set(corpora)
    return disambiguator


@transaction.atomic
def record_labelling(actor: Actor, model: Disambiguator, corpus: Corpus, key: UUID, terms: Rows) -> Labelling:
    actor.require_role(Role.ADMIN)
    _delete_orphan_files(actor)
    totals = {name: sum(row[name] for row in terms) for name in ("occurrences", "unknown")}
    return model.labellings.create(corpus=corpus, key=key, terms=terms, **totals)


def delete_corpus_models(actor: Actor, corpus: Corpus, *, all_models: bool = False) -> None:
    """Delete the labellings of `corpus`, and the models trained on it with their labellings.

    Set `all_models` if imported contexts quote the deleted text, since any model may be trained on those.
    """
    actor.require_role(Role.ADMIN)
    with transaction.atomic():
        list_project_labellings(actor).filter(corpus=corpus).delete()
        (
            list_project_disambiguators(actor)
            if all_models
            else list_project_disambiguators(actor).filter(corpora=corpus)
        ).delete()
    _delete_orphan_files(actor)  # unconditional, so that a retry cleans up after a crash


@transaction.atomic
def _delete_orphan_files(actor: Actor) -> None:
    """Delete model files without a row, as after a failed commit. The lock waits for a save in progress."""
    lock_project(actor.project)
    referenced_files = {row.file for row in list_project_disambiguators(actor)} | {
        row.file for row in list_project_labellings(actor)
    }
    for file in set(get_models_directory(actor.project.pk).glob("*")) - referenced_files:
        file.unlink(missing_ok=True)

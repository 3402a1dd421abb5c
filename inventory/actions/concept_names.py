"""Naming the senses that have only a concept id, from the project's vocabularies."""

from collections.abc import Collection, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from django.db import transaction

from inventory.actions import history, staging
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Role, Sense, SenseChange
from inventory.queries.history import get_last_change_id
from inventory.queries.senses import list_active_senses
from inventory.queries.vocabularies import list_project_vocabularies
from sensewright.vocabulary_file import VocabularyFile


def assign_concept_names(
    actor: Actor, candidates: Iterable[Sense], paths: list[Path]
) -> list[tuple[Sense, SenseChange]]:
    """Name the unnamed `candidates` in memory from the vocabularies at `paths`. Return each change."""
    origin = history.Origin.IMPORT, history.get_author_name(actor), "Named from a vocabulary."
    changes = []
    with ExitStack() as stack:
        files = [stack.enter_context(closing(VocabularyFile(path))) for path in paths]
        for sense in candidates if files else ():
            if sense.name or sense.retired or not sense.concept:
                continue
            names = [
                next((concept.name for file in files for concept in file.find_by_id(concept_id)), "")
                for concept_id in sense.concept.split("|")
            ]
            if all(names):
                previous_state, sense.name = history.get_sense_state(sense), " + ".join(names)
                if change := history.build_change(sense, previous_state, *origin):
                    changes.append((sense, change))
    return changes


class ConceptNaming:
    """Names stored senses from the new vocabulary `name` at `path`, and from those that it does not replace.

    Inside `open_staging_tables`, call `stage_rows`, which is slow, then `apply_rows`, which takes the lock.
    """

    def __init__(self, actor: Actor, name: str, path: Path) -> None:
        actor.require_role(Role.ADMIN)
        self.actor, self.name, self.path = actor, name, path

    def stage_rows(self, term_names: Collection[str] | None = None) -> None:
        """Stage the names for the senses of `term_names`, or of all terms. Takes no lock."""
        self.last_change_id = get_last_change_id(self.actor)
        unnamed = list_active_senses(self.actor).filter(name="").exclude(concept="").select_related("term")
        if term_names is not None:
            unnamed = unnamed.filter(term__name__in=term_names)
        other_paths = [vocabulary.file for vocabulary in list_project_vocabularies(self.actor).exclude(name=self.name)]
        changes = assign_concept_names(self.actor, unnamed, [self.path, *other_paths])
        named_senses = [sense for sense, _ in changes]
        staging.reset_staging_tables()
        staging.SENSE_UPDATES.insert_rows(
            (sense.term.name, sense.number, {"id": sense.pk, "name": sense.name}) for sense in named_senses
        )
        staging.stage_changes(changes)
        self.named_terms = [sense.term.name for sense in named_senses]

    @transaction.atomic
    def apply_rows(self) -> int:
        """Store the staged names, and return their count. Terms that changed since are staged again."""
        lock_project(self.actor.project)
        stale_names = staging.find_changed_terms(self.actor.project, self.last_change_id, "name")
        if len(stale_names) > staging.MAX_STALE_TERMS:
            raise staging.StaleImportError
        staging.copy_staged_rows(self.actor.project, stale_names)
        named_count = sum(name not in stale_names for name in self.named_terms)
        if stale_names:
            self.stage_rows(stale_names)
            named_count += self.apply_rows()
        return named_count

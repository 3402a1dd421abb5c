"""Searching the project's vocabularies, and their coverage of new senses."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Literal

from django.db.models import QuerySet

from inventory.actor import Actor
from inventory.models import Sense, Vocabulary
from inventory.queries.senses import list_new_senses
from sensewright.merging import normalize_sense_name
from sensewright.records import Concept
from sensewright.vocabulary_file import VocabularyFile

MAX_CONCEPT_MATCHES = 10


@dataclass(frozen=True)
class ConceptMatch:
    vocabulary: str
    concept: Concept

    @property
    def synonyms(self) -> str:
        return "; ".join(self.concept.synonyms[:10])


@dataclass(frozen=True)
class Coverage:
    """Whether a vocabulary contains a sense that review added."""

    sense: Sense
    by: Literal["link", "name", ""]  # empty if the vocabulary lacks it
    concept: Concept | None = None

    @property
    def lists_term(self) -> bool:
        """Whether the concept has the term, or one of its spellings, as a name or synonym."""
        names = (self.concept.name, *self.concept.synonyms) if self.concept else ()
        term = self.sense.term
        return not set(map(normalize_sense_name, names)).isdisjoint(
            map(normalize_sense_name, (term.name, *term.spellings))
        )


def list_project_vocabularies(actor: Actor) -> QuerySet[Vocabulary]:
    return actor.project.vocabularies.order_by("-pk")


@contextmanager
def open_vocabularies(actor: Actor) -> Iterator[dict[str, VocabularyFile]]:
    """Yield the project's open vocabulary files by name, newest first."""
    with ExitStack() as stack:
        yield {
            vocabulary.name: stack.enter_context(closing(VocabularyFile(vocabulary.file)))
            for vocabulary in list_project_vocabularies(actor)
        }


def search_concepts(actor: Actor, query: str) -> list[ConceptMatch]:
    """Return the matches for `query`: by id, then by exact name, then by contained words."""
    with open_vocabularies(actor) as files:
        matches = [
            ConceptMatch(name, concept)
            for lookup in (VocabularyFile.find_by_id, VocabularyFile.find_by_name, VocabularyFile.search_names)
            for name, file in files.items()
            for concept in lookup(file, query)[: max(MAX_CONCEPT_MATCHES // len(files), 3)]
        ]
    return list(dict.fromkeys(matches))[:MAX_CONCEPT_MATCHES]


def compute_coverage(actor: Actor, vocabulary: Vocabulary) -> list[Coverage]:
    new_senses = list_new_senses(actor).select_related("term").order_by("term__key", "number")
    with closing(VocabularyFile(vocabulary.file)) as file:
        return [_compute_sense_coverage(sense, file) for sense in new_senses]


def _compute_sense_coverage(sense: Sense, file: VocabularyFile) -> Coverage:
    for concept_id in filter(None, "|".join(sense.concept_ids).split("|")):
        if id_matches := file.find_by_id(concept_id):
            return Coverage(sense, "link", id_matches[0])
    # The term itself is ambiguous, so a sense name equal to it is not evidence.
    for name in (sense.name, *sense.variants):
        if (
            name
            and normalize_sense_name(name) != normalize_sense_name(sense.term.name)
            and (name_matches := file.find_by_name(name))
        ):
            return max((Coverage(sense, "name", match) for match in name_matches), key=lambda match: match.lists_term)
    return Coverage(sense, "")

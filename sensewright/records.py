"""Immutable records shared by the file formats, the induction code and the database layer."""

from dataclasses import dataclass, field, replace
from typing import Literal

from sensewright.terms import Term

# The source of a context's label: an imported data set, a person, or a method.
Origin = Literal["imported", "checked", "assigned"]

# The suffix added to a document id that a different text already uses: ID~2.
DUPLICATE_ID_SUFFIX = r"(~\d+)+$"


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str  # with the title; every offset counts its code points
    patient: str = ""
    date: str = ""  # YYYY, YYYY-MM or YYYY-MM-DD
    kind: str = ""  # the note type
    # Set only for documents read from PubMed formats, so that an update file changes no other document.
    pmid: str = field(default="", compare=False, repr=False)
    edition: str = field(default="", compare=False, repr=False)  # a `formats.revisions.Edition`
    # The id and text that a later import replaced. An index keeps them, unsearched, for releases.
    retained_id: str = field(default="", compare=False, repr=False)
    retained_text: str = field(default="", compare=False, repr=False)
    # Whether a reader made `id` from the file's name and the record's position. An index does not store it.
    has_generated_id: bool = field(default=False, compare=False, repr=False)

    def get_original(self) -> "Document":
        """Return this document with the id and text that it had before a later import replaced them."""
        if not self.retained_id:
            return self
        return replace(self, id=self.retained_id, text=self.retained_text or self.text)


@dataclass(frozen=True, slots=True)
class LabelledContext:
    """A passage in which `text[start:end]` is the term, used in a known sense."""

    text: str
    start: int
    end: int
    document: str = ""
    section: str = ""
    row: int = 0  # zero-based index in the source file
    origin: Origin = "imported"


@dataclass(frozen=True, slots=True)
class SenseEntry:
    name: str = ""  # empty where the source gives only a concept id
    concept: str = ""
    variants: tuple[str, ...] = ()
    definition: str = ""
    sources: tuple[str, ...] = ()
    attested: bool = False  # the source has observed this sense in text
    id: str = ""  # such as S0000123; assigned when a project stores the sense
    decided_by: str = ""  # these three are set on a sense that was accepted in review
    decided_at: str = ""  # ISO 8601
    run: str = ""
    contexts: tuple[LabelledContext, ...] = ()
    other_concepts: tuple[str, ...] = ()  # further ids of the same meaning, usually from other vocabularies
    is_new: bool = False  # the review of the exporting project added it; an import into a project ignores this

    @property
    def concept_ids(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.concept, *self.other_concepts)))

    @property
    def label(self) -> str:
        return self.name or self.concept


@dataclass(frozen=True, slots=True)
class TermEntry:
    term: Term
    senses: tuple[SenseEntry, ...] = ()


@dataclass(frozen=True, slots=True)
class Inventory:
    terms: tuple[TermEntry, ...]
    name: str = ""
    statement: str = ""  # how a release was made, in prose
    base_iri: str = ""  # identifies the exporting project; a sense's IRI is this, a colon and its id


@dataclass(frozen=True, slots=True)
class Concept:
    """An entry of a vocabulary such as the UMLS or MeSH."""

    id: str
    name: str
    synonyms: tuple[str, ...] = ()
    definition: str = ""
    types: tuple[str, ...] = ()
    other_ids: tuple[str, ...] = ()  # such as the UMLS id that older MeSH files give

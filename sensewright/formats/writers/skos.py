"""SKOS in Turtle: a sense is a concept, and a term is a collection of its senses."""

import json
from collections.abc import Iterator
from typing import IO
from urllib.parse import quote

from sensewright.concept_ids import detect_vocabulary
from sensewright.formats.concept_groups import assign_sense_ids
from sensewright.formats.text import format_counts
from sensewright.records import Inventory, SenseEntry
from sensewright.terms import Term

_PREFIXES = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n@prefix dct: <http://purl.org/dc/terms/> .\n"
_CONCEPT_URL_PREFIXES = {"UMLS": "https://uts.nlm.nih.gov/uts/umls/concept/", "MeSH": "http://id.nlm.nih.gov/mesh/"}
Statements = list[tuple[str, str]]


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    file.write(_PREFIXES.encode())
    for subject, statements in _iter_resources(assign_sense_ids(inventory)):
        body = " ;\n    ".join(f"{predicate} {value}" for predicate, value in dict.fromkeys(statements) if value)
        file.write(f"\n{subject} {body} .\n".encode())
    senses = [sense for entry in inventory.terms for sense in entry.senses]
    return format_counts({"Senses with no name, labelled by their id": sum(not sense.name for sense in senses)})


def _iter_resources(inventory: Inventory) -> Iterator[tuple[str, Statements]]:
    # Only an inventory that no project has exported lacks `base_iri`.
    base_uri = quote(inventory.base_iri, safe=":/") or f"urn:sensewright:{quote(inventory.name or 'inventory', '')}"
    metadata = [
        ("dct:title", _format_literal(inventory.name)),
        ("dct:description", _format_literal(inventory.statement)),
    ]
    yield f"<{base_uri}>", [("a", "skos:ConceptScheme"), *metadata]
    for entry in inventory.terms:
        members = [("skos:member", f"<{base_uri}:{sense.id}>") for sense in entry.senses]
        subject = f"<{base_uri}:term:{quote(entry.term.name, safe='')}>"
        yield (
            subject,
            [("a", "skos:Collection"), ("skos:prefLabel", _format_literal(entry.term.name, "@en")), *members],
        )
        for sense in entry.senses:
            in_scheme = [("a", "skos:Concept"), ("skos:inScheme", f"<{base_uri}>")]
            yield f"<{base_uri}:{sense.id}>", in_scheme + _describe_sense(sense, entry.term)


def _describe_sense(sense: SenseEntry, term: Term) -> Statements:
    label = sense.label or sense.id
    # SKOS forbids one label to be both preferred and alternative.
    alternative_labels = [name for name in (term.name, *term.spellings, *sense.variants) if name != label]
    return [
        ("skos:prefLabel", _format_literal(label, "@en")),
        *(("skos:altLabel", _format_literal(name, "@en")) for name in alternative_labels),
        ("skos:notation", _format_literal(sense.id)),
        ("skos:definition", _format_literal(sense.definition, "@en")),
        *(_build_concept_link(part, is_exact=part == id) for id in sense.concept_ids for part in id.split("|")),
        *(("dct:source", _format_literal(source)) for source in sense.sources),
        ("dct:contributor", _format_literal(sense.decided_by)),
        ("dct:dateAccepted", _format_literal(sense.decided_at)),
    ]


def _build_concept_link(concept: str, is_exact: bool) -> tuple[str, str]:
    if url_prefix := _CONCEPT_URL_PREFIXES.get(detect_vocabulary(concept)):
        return "skos:exactMatch" if is_exact else "skos:relatedMatch", f"<{url_prefix}{concept.upper()}>"
    return "dct:identifier", _format_literal(concept)


def _format_literal(value: str, language: str = "") -> str:
    """Return `value` as a Turtle literal, for which JSON string syntax is valid, or "" if it is empty."""
    return json.dumps(value, ensure_ascii=False) + language if value else ""

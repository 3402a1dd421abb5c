"""MeSH XML: descriptors, supplementary concepts and qualifiers."""

from collections.abc import Iterator

from sensewright.formats.source import Source
from sensewright.formats.xml_records import extract_text, iter_xml_records
from sensewright.records import Concept

_PREFIXES = {
    "DescriptorRecord": "Descriptor",
    "SupplementalRecord": "SupplementalRecord",
    "QualifierRecord": "Qualifier",
}
_PREFERRED = "ConceptList/Concept[@PreferredConceptYN='Y']"


def read_concepts(source: Source) -> Iterator[Concept]:
    for line, record in iter_xml_records(source, tuple(_PREFIXES)):
        prefix = _PREFIXES[record.tag]
        id, name = extract_text(record.find(f"{prefix}UI")), extract_text(record.find(f"{prefix}Name/String"))
        if not id or not name:
            source.report_damaged(line, "the record has no id or no name")
            continue
        yield Concept(
            id,
            name,
            synonyms=tuple(map(extract_text, record.iterfind("ConceptList/Concept/TermList/Term/String"))),
            definition=extract_text(record.find(f"{_PREFERRED}/ScopeNote")) or extract_text(record.find("Note")),
            types=tuple(map(extract_text, record.iterfind(f"{_PREFERRED}//SemanticTypeName"))),
            other_ids=tuple(map(extract_text, record.iterfind(f"{_PREFERRED}/ConceptUMLSUI"))),
        )

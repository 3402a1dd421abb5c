"""The column roles of each kind of table, and the header names that identify them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sensewright.formats.tables.patient_headers import HeaderKind, classify_header

MAX_COLUMN_NAME_LENGTH = 60  # a longer cell is data, and must not be stored as a column name


@dataclass(frozen=True)
class ColumnRole:
    label: str
    names: str  # space-separated, normalized, likeliest first
    required: bool = False


_PART_PREFIXES = ("line", "noteline", "textline", "part", "notepart", "seq", "sequence", "textseq", "segment", "chunk")
_PART_SUFFIXES = ("", "number", "num", "no", "nbr", "nr", "id", "index", "idx", "seq", "order")
NOTE_ROLES = {
    "text": ColumnRole(
        "Text",
        "text notetext reporttext documenttext doctext notebody notecontent transcription fulltext abstract "
        "abstracttext abstractnote body content contents narrative freetext note notes report",
        required=True,
    ),
    "id": ColumnRole(
        "Document id",
        "noteid documentid docid reportid id pmid pubmedid pmcid rowid notecsnid notekey recordid doc uid doi",
    ),
    "title": ColumnRole("Title", "title articletitle"),
    "patient": ColumnRole(
        "Patient", "patient patientid subjectid personid patid mrn patmrnid patientmrn patientkey ptid"
    ),
    "type": ColumnRole(
        "Note type",
        "type notetype category kind documenttype doctype reporttype notetitle noteclassconceptid "
        "notesourcevalue notetypeconceptid",
    ),
    "date": ColumnRole(
        "Date",
        "date notedate chartdate charttime notedatetime servicedate dateofservice documentdate reportdate "
        "contactdate encounterdate visitdate datetime publicationdate pubdate year publicationyear",
    ),
    # MIMIC-IV's note_seq is not one of these: it numbers a patient's notes, and not a note's parts.
    "part": ColumnRole(
        "Line number, if a note is split over rows",
        " ".join(prefix + suffix for prefix in _PART_PREFIXES for suffix in _PART_SUFFIXES),
    ),
}
INVENTORY_ROLES = {
    "term": ColumnRole(
        "Term", "term sf abbreviation abbreviations shortform abbr abbrev acronym short word", required=True
    ),
    "sense": ColumnRole(
        "Sense",
        "sense lf longform sensename expansion meaning targetlf fullform fullname expandedform "
        "fullterm longname standsfor long name",
        required=True,
    ),
    "concept": ColumnRole("Concept id", "concept cui conceptid umlscui cuis metamapcui meshid code"),
    "variants": ColumnRole("Other names of the sense", "variants synonyms aliases"),
    "spellings": ColumnRole("Spellings of the term", "spellings variation variations"),
    "definition": ColumnRole("Definition", "definition description"),
    "source": ColumnRole("Source", "sources source"),
    "frequency": ColumnRole("Frequency in text", "frequency freq count"),
}
VOCABULARY_ROLES = {
    "concept": ColumnRole("Concept id", "conceptid cui id concept ui descriptorui meshid classid code", required=True),
    "name": ColumnRole(
        "Name",
        "name conceptname preferredname preferredterm preferredlabel preflabel canonicalname descriptorname "
        "label term str",
        required=True,
    ),
    "variants": ColumnRole("Synonyms", "synonyms entryterms aliases variants"),
    "definition": ColumnRole("Definition", "definition definitions scopenote description"),
    "type": ColumnRole("Semantic types", "types type semantictypes semantictype typeids tui"),
}
ROLES = {"corpus": NOTE_ROLES, "inventory": INVENTORY_ROLES, "vocabulary": VOCABULARY_ROLES}


def normalize_column_name(name: str) -> str:
    """Return `name` in lower case without punctuation, so that `Note Text` equals `NOTE_TEXT`."""
    return re.sub(r"[\W_]+", "", name).lower()


def get_column_keys(header: Sequence[str]) -> list[str]:
    """Return the value that selects each column in `ReadOptions.columns`: its name, or else its number."""
    counts = Counter(header)
    return [
        name if 0 < len(name) < MAX_COLUMN_NAME_LENGTH and counts[name] == 1 and not name.isdecimal() else str(number)
        for number, name in enumerate(header, 1)
    ]


def match_columns(header: Sequence[str], roles: dict[str, ColumnRole]) -> dict[str, int]:
    """Return the column index of each of `roles` that `header` names."""
    index_by_name = {
        normalize_column_name(name): index
        for index, name in reversed(list(enumerate(header)))
        if len(name) < MAX_COLUMN_NAME_LENGTH
    }
    matches = {}
    for key, role in roles.items():
        if name := next((name for name in role.names.split() if name in index_by_name), None):
            matches[key] = index_by_name[name]
    # Only beside a text column, since a data cell such as "MRN 12" would otherwise count as a header.
    if "patient" in roles and "text" in matches:
        for index in index_by_name.values():
            if classify_header(header[index]) is HeaderKind.PATIENT_ID:
                matches.setdefault("patient", index)
    return matches


def has_required_columns(matches: dict[str, int], roles: dict[str, ColumnRole]) -> bool:
    return all(key in matches for key, role in roles.items() if role.required)

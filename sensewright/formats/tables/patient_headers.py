"""Classifies a column or JSON field, by the tokens of its name, by how it may identify patients."""

import re
from enum import Enum, auto
from functools import lru_cache
from unicodedata import normalize


class HeaderKind(Enum):
    PATIENT_ID = auto()  # patient_num, NHS Number
    PATIENT_DETAIL = auto()  # patient_name, DOB
    POSSIBLE_NAME = auto()  # name, subject: a person only if the values say so
    OTHER_ID = auto()  # encounter_id, study_key
    UNRELATED = auto()  # provider_id, icd_code
    UNKNOWN = auto()


def _join_alternatives(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_PATIENT = _join_alternatives("patient patienten patiente paciente paziente pat pt ptnt")
_PERSON = _join_alternatives(
    f"{_PATIENT} subject subj person member mbr participant beneficiary bene client enrollee individual"
)
_ID = _join_alternatives(
    "id identifier ident number nummer numero num no nbr nr key uid uuid guid sk sid icn hash hashed "
    "pseudonym token ref reference source_?value"
)
_QUALIFIER = _join_alternatives(
    "durable unique deid de_?identified anon anonymi[sz]ed masked encrypted pseudo source src study research "
    r"external internal local master enterprise hospital primary record epic system value fk pk \d++"
)
_RECORD_NUMBER = _join_alternatives(
    rf"mrn e?mpi nhi pid med(?:ical)?_?rec(?:ord)?_?{_ID} {_PATIENT}_?code "
    "(?:nhs|chi|hospital|chart|health_?card)_?(?:number|num|no|nbr) nhs_?id"
)
_SUFFIX = rf"(?:_?(?:{_ID}|{_QUALIFIER}))*"
# The patterns match tokens joined by underscores. An optional underscore also matches PATIENTNUMBER.
_PATIENT_ID = re.compile(
    rf"(?:^|_)(?:{_QUALIFIER}_?)?"
    rf"(?:{_PERSON}(?:_?{_QUALIFIER})*_?{_ID}|(?:{_PERSON}_?)?{_RECORD_NUMBER}){_SUFFIX}$"
    rf"|^(?:(?:{_ID}|{_QUALIFIER}|meta|metadata)_?)*{_PATIENT}(?<!pt)$"
    rf"|^(?:id|identifier)_?(?:of_|du_|del?_)?{_PERSON}$"
)
_DETAIL = re.compile(
    r"(?:^|_)(?:(?:first|last|given|family|middle|maiden|full|sur|fore|vor|nach|f|l)_?name|dob|ssn"
    r"|birth_?(?:date|day|dt|dttm|datetime)|date_?of_?birth|geburtsdatum|social_?security"
    rf"|{_PERSON}_?(?:(?:first|last|full)_?)?(?:name|nm|dob|initials|address|phone|email)"
    r")(?:_|$)|^(?:e_?mail|phone|telephone|address)(?:_|$)"
)
_POSSIBLE_NAME = re.compile(rf"(?:^|_)(?:name|{_PERSON})$")
_OTHER_ID = re.compile(
    rf"(?:^|_)(?:{_ID}|encounter|enc|visit|admission|hadm|csn|fin|account|acct|episode|stay|case|mrn)(?:_|$)"
    r"|(?:id|key|number|nr)$"
)
_OTHER_PERSON = re.compile(
    r"(?:^|_)(?:provider|prov|author|authors|physician|doctor|clinician|attending|nurse|staff|user|signer"
    r"|cosigner|caregiver|cgid|annotator|reviewer|editor|team|has|is)(?:_|$)"
)
_NOT_A_PERSON = re.compile(
    r"(?:^|_)(?:note|doc|document|report|row|line|part|seq|page|section|chunk|sentence|paragraph|concept|cui"
    r"|type|category|class|label|sense|term|status|version|template|form|file|filename|source|batch|split|fold"
    r"|dataset|corpus|project|site|facility|hospital|clinic|department|dept|ward|unit|room|bed|location"
    r"|service|specialty|language|encoding|code|icd|cpt|loinc|snomed|mesh|dx|diagnosis|drug|topic|journal"
    r"|volume|issue|article|paper|url|date|time|datetime|timestamp|dttm|dt|year|month|created|updated"
    r"|count|length|words|chars|score|age|zip)(?:_|$)"
)


def _tokenize_header(name: str) -> str:
    """Return the lower-case tokens of `name`, joined by underscores: `PatientMRN2` gives `patient_mrn_2`."""
    unaccented = normalize("NFKD", name.replace("#", " number ")).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", unaccented)).lower()


@lru_cache(maxsize=4096)
def classify_header(name: str) -> HeaderKind:
    """Return what the column name `name` says about patients. A nested JSON field is `parent.child`."""
    tokens = _tokenize_header(name)
    if _OTHER_PERSON.search(tokens):
        return HeaderKind.UNRELATED
    if _PATIENT_ID.search(tokens):
        # The id of a relative is not the id of the patient, but it may group the same notes.
        is_relative = re.search("mother|father|parent|family|contact|guarantor|donor", tokens)
        return HeaderKind.OTHER_ID if is_relative else HeaderKind.PATIENT_ID
    is_unrelated = _NOT_A_PERSON.search(tokens)
    if _DETAIL.search(tokens) and (not is_unrelated or re.search(f"birth|dob|^{_PERSON}_", tokens)):
        return HeaderKind.PATIENT_DETAIL
    if is_unrelated and not re.search("encounter|visit|account|admission|(?:^|_)(?:enc|mrn)", tokens):
        return HeaderKind.UNRELATED
    if _POSSIBLE_NAME.search(tokens):
        return HeaderKind.POSSIBLE_NAME
    return HeaderKind.OTHER_ID if _OTHER_ID.search(tokens) else HeaderKind.UNKNOWN

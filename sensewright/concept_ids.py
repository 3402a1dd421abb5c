"""Recognizing the vocabulary of a concept id from its syntax."""

import re

_ID_PATTERNS = {"UMLS": r"C\d{7}", "MeSH": r"[DC](\d{6}|\d{9})"}


def detect_vocabulary(concept_id: str) -> str:
    """Return "UMLS", "MeSH", a prefix such as "HP:", or "" if unknown. In `C1|C2`, the first id decides."""
    first_id = concept_id.partition("|")[0].upper()
    for vocabulary, pattern in _ID_PATTERNS.items():
        if re.fullmatch(pattern, first_id, re.ASCII):
            return vocabulary
    prefix = re.match(r"[A-Z]{2,}:", first_id)
    return prefix[0] if prefix else ""

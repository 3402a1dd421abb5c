"""Text normalization shared by several formats."""

import re
from unicodedata import normalize

# Database notations for a missing value. NA and None are excluded, since they may be real values.
NULL_VALUES = frozenset({"NULL", "null", "\\N"})


def prepend_title(title: str | None, text: str | None) -> str:
    """Return `title` and `text` joined by one space, omitting a blank one."""
    if not title or title.isspace():
        return text or ""
    return f"{title} {text}" if text else title


def normalize_whitespace(text: str) -> str:
    """Return `text` in NFC, with single spaces and without the NULs that pad fixed-width exports."""
    return normalize("NFC", " ".join(text.replace("\0", "").split()))


def normalize_field(raw_value: str) -> str:
    """Return an id, patient, date or type without export artifacts, so that a user can type it."""
    value = normalize_whitespace(raw_value)
    if value.startswith('="') and value.endswith('"'):  # so that Excel keeps the zeros of 007
        value = value[2:-1]
    if value.endswith(".0") and value[:-2].isdigit():  # pandas writes integers as floats if a value is missing
        return value[:-2]
    return "" if value in NULL_VALUES else value


def normalize_newlines(text: str) -> str:
    """Convert line endings to LF, so that offsets do not depend on the system that saved `text`."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_values(cell: str) -> tuple[str, ...]:
    """Return the distinct values in `cell`, split at `|` if it has one, or else at `;`."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, cell.split("|" if "|" in cell else ";")))))


def format_counts(counts: dict[str, int]) -> list[str]:
    """Return a message for each nonzero count in `counts`, which is keyed by description."""
    return [f"{description}: {count:,}." for description, count in counts.items() if count]


def normalize_concept_id(raw_value: str) -> str:
    """Convert a lower-case UMLS or MeSH id to upper case."""
    return raw_value.upper() if re.fullmatch(r"[cd]\d{6,9}", raw_value) else raw_value

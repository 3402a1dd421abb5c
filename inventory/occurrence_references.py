from typing import NamedTuple

from sensewright.records import Origin


class OccurrenceReference(NamedTuple):
    """The location of an occurrence. It stores no text, so deleting the document deletes the context."""

    corpus: int  # primary key
    document: int  # document number in the index
    start: int
    end: int
    origin: Origin = "checked"

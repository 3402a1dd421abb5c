"""The UMLS in Rich Release Format: English names from MRCONSO, definitions from MRDEF, types from MRSTY."""

import re
from collections.abc import Iterator
from itertools import groupby

from sensewright.formats.options import UnsupportedFileError
from sensewright.formats.source import Source
from sensewright.records import Concept

# The row prefix pattern and field count of each file.
_MRCONSO = (r"C\w+\|[A-Z]{3}\|[PSps]\|L", 18)
_MRDEF = (r"C\w+\|A\d+\|AT\d+\|", 8)
_MRSTY = (r"C\w+\|T\d{3}\|[AB]", 6)
_TRANSLATION = re.compile(r"(MSH|MDR|SCT)[A-Z]{3}")  # such as MSHGER


def read_concepts(source: Source) -> Iterator[Concept]:
    head = source.head_text.lstrip()
    layout = next((layout for layout in (_MRCONSO, _MRDEF, _MRSTY) if re.match(layout[0], head)), None)
    if layout is None:
        raise UnsupportedFileError(source.format_message(None, "of the UMLS, only MRCONSO, MRDEF and MRSTY are read"))
    for concept_id, group in groupby(_iter_rows(source, layout[1]), key=lambda row: row[0]):
        if layout is _MRSTY:
            yield Concept(concept_id, "", types=tuple(row[3] for row in group))
        elif layout is _MRDEF:
            if english_rows := [row for row in group if not _TRANSLATION.fullmatch(row[4])]:
                yield Concept(concept_id, "", definition=min(english_rows, key=lambda row: row[4] != "MSH")[5])
        elif english_rows := [row for row in group if row[1] == "ENG"]:
            # Preferred term, preferred form, preferred atom; and last whether the UMLS suppresses it.
            preferred_row = max(
                english_rows, key=lambda row: (row[2] in "Pp", row[4] == "PF", row[6] == "Y", row[16] == "N")
            )
            yield Concept(concept_id, preferred_row[14], tuple(row[14] for row in english_rows if row[16] == "N"))


def _iter_rows(source: Source, field_count: int) -> Iterator[list[str]]:
    for line_number, line in enumerate(source.iter_lines(), 1):
        if line := line.strip():
            row = line.split("|")
            if len(row) == field_count + 1 and row[0]:  # every field ends in a bar
                yield row
            else:
                source.report_damaged(
                    line_number, f"the row has {len(row) - 1} fields where {field_count} are expected"
                )

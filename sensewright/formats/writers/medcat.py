"""The CSV from which MedCAT's CDBMaker builds a concept database."""

import codecs
import csv
from collections.abc import Iterable
from typing import IO

from sensewright.formats.concept_groups import group_by_concept
from sensewright.formats.spreadsheet import escape_formula
from sensewright.formats.text import format_counts, normalize_whitespace
from sensewright.records import Inventory

_HEADER = ("cui", "name", "ontologies", "name_status", "type_ids", "description")
# MedCAT reads with pandas, which parses these cell values as missing.
_PANDAS_NA_VALUES = frozenset(
    {"na", "n/a", "nan", "null", "none", "<na>", "#n/a", "#na", "#n/a n/a", "1.#ind", "1.#qnan"}
)


def write_inventory(inventory: Inventory, file: IO[bytes]) -> list[str]:
    groups, notes = group_by_concept(inventory, id_pattern=r"[A-Z0-9][A-Z0-9_:.-]*\d")  # MedCAT upper-cases ids
    writer = csv.writer(codecs.getwriter("utf-8")(file))
    writer.writerow(_HEADER)
    for group in groups:
        # P is the preferred name, A any other, and N a name that must always be disambiguated.
        names_by_status = {
            "P": [name for name in (group.name,) if name not in group.terms],
            "A": [name for name in group.names if name != group.name and name not in group.terms],
            "N": list(group.terms),
        }
        description = escape_formula(normalize_whitespace(group.definition))
        for status, names in names_by_status.items():
            if names:
                writer.writerow((group.id, _format_cell(names), _format_cell(group.sources), status, "", description))
    all_names = {name for group in groups for name in group.names | group.terms}
    return notes + format_counts(
        {
            "Names in which | became /, since MedCAT parts names with it": sum("|" in name for name in all_names),
            "Names with under two letters, which MedCAT drops until you lower its min_letters_required": sum(
                sum(map(str.isalpha, name)) < 2 for name in all_names
            ),
            "Names under three characters, which MedCAT skips until you lower its min_name_len": sum(
                len(name) < 3 for name in all_names
            ),
        }
    )


def _format_cell(values: Iterable[str]) -> str:
    cell = "|".join(value.replace("|", "/") for value in values)
    if escape_formula(cell) != cell:
        return f"|{cell}"  # MedCAT drops the empty name, and a spreadsheet sees no formula
    return f"{cell}|{cell}" if cell.lower() in _PANDAS_NA_VALUES else cell

"""A table of concept ids and names. Without a header, a third column holds synonyms."""

import re
from collections.abc import Iterator

from sensewright.formats.options import UnsupportedFileError
from sensewright.formats.tables.columns import match_columns
from sensewright.formats.tables.table import Table
from sensewright.formats.text import normalize_concept_id, normalize_whitespace, split_values
from sensewright.records import Concept

_ID = re.compile(r"\S*\d\S*")


def find_columns(table: Table) -> dict[str, int]:
    matches = match_columns(table.header, table.roles)
    indexes = table.find_nonempty_columns()
    if {"concept", "name"} <= matches.keys() or len(indexes) not in (2, 3):
        return table.resolve_columns(matches)
    id_shares = {
        index: _compute_id_share(table.get_sample_values(index) or table.header[index : index + 1]) for index in indexes
    }
    concept_index = max(indexes, key=id_shares.__getitem__)
    if id_shares[concept_index] < 0.9:
        return table.resolve_columns(matches)
    table.assume_header(bool(matches) or not _compute_id_share(table.header[concept_index : concept_index + 1]))
    other_columns = sorted(
        (index for index in indexes if index != concept_index), key=lambda index: -len(table.get_sample_values(index))
    )
    # With an unrecognised header, the role of a third column is unknown.
    roles = ("name",) if table.has_header else ("name", "variants")
    return table.resolve_columns({"concept": concept_index, **dict(zip(roles, other_columns, strict=False))})


def _compute_id_share(values: list[str]) -> float:
    return sum(bool(_ID.fullmatch(value[:200])) for value in values) / max(len(values), 1)


def read_concepts(table: Table) -> Iterator[Concept]:
    if table.width < 2:
        raise UnsupportedFileError(
            table.source.format_message(table.sample[0].line, "this is not a table of ids and names")
        )
    table.require_columns(columns := find_columns(table))
    for line, cells in table.iter_records(columns, is_optional=lambda key: not table.roles[key].required):
        row = dict.fromkeys(table.roles, "") | {key: normalize_whitespace(cell) for key, cell in cells.items()}
        if row["concept"] and row["name"]:
            variants, types = split_values(row["variants"]), split_values(row["type"])
            yield Concept(normalize_concept_id(row["concept"]), row["name"], variants, row["definition"], types)
        else:
            table.source.report_damaged(line, "the row has no concept id or no name")

"""Reads and writes Sensewright's own table format, with one sense per row."""

import re
from collections.abc import Iterable, Iterator

from sensewright.formats.spreadsheet import unescape_formula
from sensewright.formats.tables.columns import normalize_column_name
from sensewright.formats.tables.table import Table
from sensewright.records import Inventory, SenseEntry, TermEntry
from sensewright.terms import Term

_REQUIRED_COLUMNS = (
    *("term", "sense_id", "name", "concept", "variants", "definition", "sources", "attested"),
    *("decided_by", "decided_at", "run", "spellings", "match_case"),
)
HEADER = (*_REQUIRED_COLUMNS, "other_concepts", "new")


def iter_sense_rows(inventory: Inventory) -> Iterator[list[str]]:
    """Yield one row per sense. A term without senses has one row with empty sense columns."""
    for entry in inventory.terms:
        term = entry.term
        for sense in entry.senses or (SenseEntry(),):
            yield [
                *(term.name, sense.id, sense.name, sense.concept, _format_list(sense.variants), sense.definition),
                *(_format_list(sense.sources), _format_boolean(sense.attested) if entry.senses else ""),
                *(
                    sense.decided_by,
                    sense.decided_at,
                    sense.run,
                    _format_list(term.spellings),
                    _format_boolean(term.match_case),
                ),
                *(_format_list(sense.other_concepts), _format_boolean(sense.is_new) if entry.senses else ""),
            ]


def is_sense_table(table: Table) -> bool:
    return set(map(normalize_column_name, _REQUIRED_COLUMNS)) <= set(map(normalize_column_name, table.header))


def read_sense_table(table: Table) -> Iterator[TermEntry]:
    names = list(map(normalize_column_name, table.header))
    terms: dict[str, tuple[Term, list[SenseEntry]]] = {}
    columns = {key: names.index(name) for key in HEADER if (name := normalize_column_name(key)) in names}
    for line, cells in table.iter_records(columns):
        row = {key: unescape_formula(cell) for key, cell in cells.items()} if table.separator else cells
        if not (name := row["term"].strip()):
            table.source.report_damaged(line, "the row has no term")
            continue
        match_case = _parse_boolean(row["match_case"]) if row["match_case"] else Term.from_name(name).match_case
        spellings = tuple(filter(str.strip, _parse_list(row["spellings"]))) or (name,)
        _, senses = terms.setdefault(name, (Term(name, spellings, match_case), []))
        if row["name"] or row["concept"] or row["sense_id"]:
            senses.append(
                SenseEntry(
                    id=row["sense_id"],
                    variants=_parse_list(row["variants"]),
                    sources=_parse_list(row["sources"]),
                    attested=_parse_boolean(row["attested"]),
                    name=row["name"],
                    concept=row["concept"],
                    definition=row["definition"],
                    decided_by=row["decided_by"],
                    decided_at=row["decided_at"],
                    run=row["run"],
                    other_concepts=_parse_list(row.get("other_concepts", "")),
                    is_new=_parse_boolean(row.get("new", "")),
                )
            )
    return (TermEntry(term, tuple(senses)) for term, senses in terms.values())


def _format_boolean(value: bool) -> str:
    return "yes" if value else "no"


def _parse_boolean(cell: str) -> bool:
    return cell.strip().lower() in ("yes", "y", "true", "1")


def _format_list(values: Iterable[str]) -> str:
    return "|".join(re.sub(r"[\\|]", r"\\\g<0>", value) for value in values)


def _parse_list(cell: str) -> tuple[str, ...]:
    return tuple(re.sub(r"\\([\\|])", r"\1", value) for value in re.findall(r"(?:\\[\\|]|[^|])+", cell))

"""UMN's Clinical Sense Inventory II: one sense per row, with its names separated by semicolons."""

import re
from collections import Counter
from collections.abc import Iterator
from unicodedata import normalize

from sensewright.formats.tables.columns import ColumnRole, match_columns
from sensewright.formats.tables.table import Table
from sensewright.formats.text import normalize_whitespace
from sensewright.records import SenseEntry, TermEntry
from sensewright.terms import Term

SOURCE = "UMN inventory II"
_COLUMNS = {key: ColumnRole("", key) for key in ("sf", "lf", "metamapcui", "csi", "umlscui")}
_WORD = re.compile(r"[^\W_]+")
# Marks of a thesaurus entry: an inverted phrase, a qualifier, a gloss after a dash.
_CATALOGUE_STYLE = re.compile(r", |\bNOS\b|[\[(]|\s-\s|[<>^]|:")
_LINKING_WORDS = frozenset({"of", "and", "the", "in", "to", "for", "with", "on", "s"})


def is_umn_inventory(table: Table) -> bool:
    return len(match_columns(table.header, _COLUMNS)) == len(_COLUMNS)


def read_entries(table: Table) -> Iterator[TermEntry]:
    table.source.format_label = SOURCE
    terms: dict[str, list[SenseEntry]] = {}
    for line, row in table.iter_records(match_columns(table.header, _COLUMNS)):
        term, names = normalize_whitespace(row["sf"]), _split_cell(row["lf"])
        if not term or not names:
            table.source.report_damaged(line, "the row has no short form or no long form")
            continue
        name = select_preferred_name(term, names)
        metamap_ids, umls_ids = _split_cell(row["metamapcui"].upper()), _split_cell(row["umlscui"].upper())
        concept = next(
            iter([concept_id for concept_id in metamap_ids if concept_id in umls_ids] or umls_ids or metamap_ids), ""
        )
        variants = tuple(variant for variant in names if variant != name)
        attested = normalize("NFKC", row["csi"]).strip() not in ("", "0", "0.0")
        terms.setdefault(term, []).append(SenseEntry(name, concept, variants, "", (SOURCE,), attested))
    return (TermEntry(Term.from_name(term), tuple(senses)) for term, senses in terms.items())


def _split_cell(cell: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(normalize_whitespace, cell.split(";")))))


def select_preferred_name(term: str, names: list[str]) -> str:
    """Return the most readable of `names` for `term`: `mitral stenosis`, not `STENOSIS, MITRAL`."""
    letters = "".join(_WORD.findall(term.lower()))
    words_by_name = {name: tuple(_WORD.findall(name.lower())) for name in names}
    sequence_counts = Counter(words_by_name.values())
    word_set_counts = Counter(map(frozenset, words_by_name.values()))

    def score_name(name: str) -> tuple[int, ...]:
        name_words = words_by_name[name]
        initials = (
            "".join(word[0] for word in name_words),
            "".join(word[0] for word in name_words if word not in _LINKING_WORDS),
        )
        remaining = iter("".join(name_words))
        return (
            letters not in name_words and letters != "".join(name_words),
            not _CATALOGUE_STYLE.search(name),
            letters in initials,
            initials[0][:1] == letters[:1] and all(letter in remaining for letter in letters),
            sequence_counts[name_words],
            word_set_counts[frozenset(name_words)],
            not name.isupper(),
            -sum(word.istitle() for word in name.split()),
            name.count("-") == 1,
            -len(name),
        )

    return max(names, key=score_name)

"""Any table with a column of terms and a column of senses, such as Vanderbilt's or the Meta-Inventory."""

import re
from collections import Counter
from collections.abc import Iterator
from unicodedata import normalize

from sensewright.formats import limits
from sensewright.formats.dates import MISSING_VALUES
from sensewright.formats.options import UnsupportedFileError
from sensewright.formats.tables.columns import NOTE_ROLES, match_columns, normalize_column_name
from sensewright.formats.tables.table import Table
from sensewright.formats.text import normalize_concept_id, normalize_whitespace, split_values
from sensewright.merging import combine_senses
from sensewright.records import SenseEntry, TermEntry
from sensewright.terms import Term

_HEADING_WORD = re.compile(r"(?i)\b(abbr\w*|acronym\w*|terms?|senses?|meanings?|stands for|col(umn)?\W?\w)$")
# The default column names of pandas, R and other tools: 0 and 1, V1 and V2.
_DEFAULT_NAMES = re.compile(r"([a-z_ ]*)[01]\t\1[12]|key\tvalue")
_MAX_TITLE_ROWS = 4


def find_columns(table: Table) -> dict[str, int]:
    matches = match_columns(table.header, table.roles)
    # If another column holds abbreviations, a column named Term holds their senses.
    if "sense" not in matches and "term" in matches and normalize_column_name(table.header[matches["term"]]) == "term":
        other_headers = ["" if normalize_column_name(name) == "term" else name for name in table.header]
        abbreviation_index = match_columns(other_headers, table.roles).get("term")
        term_length = table.compute_mean_length(matches["term"])
        if abbreviation_index is not None and table.compute_mean_length(abbreviation_index) < term_length:
            matches |= {"term": abbreviation_index, "sense": matches["term"]}
    if "sense" not in matches and "definition" in matches:
        matches["sense"] = matches.pop("definition")
    indexes = table.find_nonempty_columns()
    if len(indexes) == 3 and _is_row_numbering(table.get_sample_values(indexes[0])):
        del indexes[0]
    if {"term", "sense"} <= matches.keys() or {"term", "concept"} <= matches.keys():
        return table.resolve_columns(matches)
    if len(indexes) != 2:
        columns = table.resolve_columns(matches)
        if table.has_header and not matches and {"term", "sense"} <= columns.keys():
            table.assume_header(_starts_with_header(table, columns["term"], columns["sense"]))
        return columns
    table.assume_header(False)
    term_index, sense_index = sorted(indexes, key=table.compute_mean_length)
    title_count = _count_title_rows(table, term_index, sense_index)
    for row in table.sample[: max(title_count - 1, 0)]:
        table.source.report_skipped(row.line, "it was taken to be a title")
        del table.sample[0]
    table.assume_header(title_count > 0 or _starts_with_header(table, term_index, sense_index))
    columns = table.resolve_columns({"term": term_index, "sense": sense_index})
    for key in {"term", "sense"} - columns.keys():  # the user selected one; use the remaining column
        columns[key] = next(index for index in indexes if index not in columns.values() or index == indexes[-1])
    return columns


def _count_title_rows(table: Table, term_index: int, sense_index: int) -> int:
    """The number of leading rows, header included, that are phrases in a list of abbreviations."""
    if table.source.options.header_row is not None:
        return 0
    rows = [[*row.cells, *[""] * table.width] for row in table.sample]
    pairs = [(cells[term_index].strip(), cells[sense_index].strip()) for cells in rows]
    is_phrase = [len(term) > 4 and not term.isupper() and not _is_abbreviation(term, sense) for term, sense in pairs]
    count = sum(is_phrase)
    body = pairs[count:]
    if count > _MAX_TITLE_ROWS or not all(is_phrase[:count]) or len(body) <= count + 1:
        return 0
    has_distinct_terms = len({term for term, _ in pairs[:count]}) == count
    is_abbreviation_list = 2 * sum(_is_abbreviation(*pair) for pair in body) > len(body)
    return count if has_distinct_terms and is_abbreviation_list else 0


def _is_row_numbering(values: list[str]) -> bool:
    return len(values) > 1 and any(values == [str(first + offset) for offset in range(len(values))] for first in (0, 1))


def guess_columns(table: Table) -> dict[str, int]:
    """Return `find_columns`, completed by a guess from value lengths, for the user to confirm."""
    columns = find_columns(table)
    text_columns = [
        index
        for index in table.find_nonempty_columns()
        if any(re.search(r"[^\W\d]{2}", value) for value in table.get_sample_values(index))
    ]
    for key, select in (("term", min), ("sense", max)):
        if key not in columns and (
            unused_columns := [index for index in text_columns if index not in columns.values()]
        ):
            columns[key] = select(unused_columns, key=table.compute_mean_length)
    return columns


def _starts_with_header(table: Table, term_index: int, sense_index: int) -> bool:
    """Return whether the first row is a header: known names, or a unique word that abbreviates nothing."""
    cells = [*table.sample[0].cells, *[""] * table.width]
    term, sense = cells[term_index].strip().casefold(), cells[sense_index].strip().casefold()
    selected_names = {name.casefold() for name in table.source.options.columns.values() if not name.isdecimal()}
    if selected_names & {term, sense} - {""} or _DEFAULT_NAMES.fullmatch("\t".join(sorted((term, sense)))):
        return True
    data_rows = [row.cells for row in table.sample[1:] if len(row.cells) > max(term_index, sense_index)]
    terms, senses = ([cells[index].strip().casefold() for cells in data_rows] for index in (term_index, sense_index))
    if _is_abbreviation(term, sense) or term in terms:
        return False
    # SF and LF are also abbreviations, so a short name alone makes no header.
    if (
        match_columns([name for name in (term, sense) if len(name) > 3], table.roles)
        or _HEADING_WORD.search(term)
        or _HEADING_WORD.match(sense)
    ):
        return True
    original_cells = cells[term_index].strip(), cells[sense_index].strip()
    if re.search(r"[\d./]", term) or len(sense.split()) > 3:
        return False
    are_single_words = " " not in term + sense
    if are_single_words and (len(term) == len(sense) or (len(term) > 3 and all(map(str.istitle, original_cells)))):
        return True
    are_terms_upper_case = 2 * sum(row[term_index].isupper() for row in data_rows) > len(data_rows)
    is_atypical = len(term) > 4 or (are_single_words and are_terms_upper_case and not original_cells[0].isupper())
    return is_atypical and 2 * sum(map(_is_abbreviation, terms, senses)) > len(terms)


def _is_abbreviation(term: str, sense: str) -> bool:
    remaining = iter(sense.casefold())
    return all(letter in remaining for letter in term.casefold() if letter.isalpha()) and not term.isdigit()


def read_entries(table: Table) -> Iterator[TermEntry]:
    source, columns = table.source, find_columns(table)
    is_note_table = (
        not match_columns(table.header, table.roles) and len(match_columns(table.sample[0].cells, NOTE_ROLES)) > 1
    )
    if table.width < 2 or (is_note_table and not source.options.columns):
        raise UnsupportedFileError(
            source.format_message(table.sample[0].line, "this is not a table of terms and senses")
        )
    if table.is_glossary and source.is_member:  # a README may have such lines too
        cause = "these lines may not be terms and senses, so import the file by itself if they are"
        raise UnsupportedFileError(source.format_message(None, cause))
    table.require_columns(columns | ({"sense": 0} if "concept" in columns else {}))
    if table.has_header and not match_columns(table.header, table.roles) and not source.options.columns:
        source.report_skipped(table.sample[0].line, "it was taken to be the header")
    senses: dict[str, dict[str, list[SenseEntry]]] = {}
    spellings: dict[str, Counter[str]] = {}
    for line, cells in table.iter_records(columns, is_optional=lambda key: key not in ("term", "sense")):
        row = dict.fromkeys(table.roles, "") | {key: normalize_whitespace(cell) for key, cell in cells.items()}
        sense = _parse_sense(row, source.stem)
        if len(row["term"]) > limits.MAX_TERM_LENGTH or len(sense.name) > limits.MAX_NAME_LENGTH:
            lengths = f"{limits.MAX_TERM_LENGTH} and {limits.MAX_NAME_LENGTH:,} characters"
            source.report_damaged(line, f"the term or the sense is too long, as the limits are {lengths}")
        elif not row["term"]:
            source.report_damaged(line, "the row has no term")
        else:
            name = row["term"]
            spellings.setdefault(name, Counter()).update(_parse_spellings(row["spellings"]))
            if not sense.label:
                source.report.empty += 1
            elif not _add_sense(senses.setdefault(name, {}).setdefault(sense.label.casefold(), []), sense):
                source.report.duplicates += 1
    for name, spelling_counts in spellings.items():
        term_senses = tuple(sense for same_name_senses in senses.get(name, {}).values() for sense in same_name_senses)
        yield TermEntry(_build_term(name, spelling_counts), term_senses)


def _parse_sense(row: dict[str, str], file_name: str) -> SenseEntry:
    concepts = [part for part in split_values(row["concept"]) if part.lower() not in MISSING_VALUES]
    return SenseEntry(
        name=row["sense"],
        concept="|".join(map(normalize_concept_id, concepts)),
        variants=split_values(row["variants"]),
        definition=row["definition"],
        sources=split_values(row["source"]) or (file_name,),
        attested=_is_positive_number(row["frequency"]),
    )


def _is_positive_number(cell: str) -> bool:
    """Accepts digits of any script, digit grouping, an exponent and a percent sign."""
    match = re.fullmatch(r"\+?([\d.,'’ ]+)([eE][-+]?\d+|%)?", normalize("NFKC", cell[:40]))
    return match is not None and any(int(digit) for digit in match[1] if digit.isdecimal())


def _add_sense(same_name_senses: list[SenseEntry], sense: SenseEntry) -> bool:
    """Append `sense`, or merge it into a duplicate and return False. Different concept ids are not merged."""
    for index, existing in enumerate(same_name_senses):
        if not existing.concept or not sense.concept or existing.concept == sense.concept:
            same_name_senses[index] = combine_senses(existing, sense)
            return False
    same_name_senses.append(sense)
    return True


def _parse_spellings(cell: str) -> Counter[str]:
    """Return the count of each spelling in `cell`, which may be in Vanderbilt's notation: `Disp_7|DISP_1`."""
    counts: Counter[str] = Counter()
    for part in split_values(cell):
        match = re.fullmatch(r"(.+)_(\d{1,9})", part)
        counts[match[1] if match else part] += int(match[2]) if match else 1
    return counts


def _build_term(name: str, spelling_counts: Counter[str]) -> Term:
    """Return the term `name`, case-sensitive if no attested spelling is lower case (`all` seen as ALL)."""
    if spelling_counts and not any(spelling.islower() for spelling in spelling_counts):
        return Term(name, tuple(spelling_counts), match_case=True)
    spellings = dict.fromkeys([name, *spelling_counts])
    if name.isupper() and not any(spelling.islower() for spelling in spellings):
        return Term(name, tuple(spellings), match_case=True)
    distinct = tuple({spelling.lower(): spelling for spelling in reversed(spellings)}.values())[::-1]
    # Keep an attested upper-case spelling, so that a merge matches this term with an upper-case one.
    capitals = [name.upper()] if name.upper() in spelling_counts else []
    return Term(name, tuple(dict.fromkeys((*distinct, *capitals))), match_case=False)

"""Selects the column or field that identifies the patient, or raises `PatientColumnNeeded` to ask for it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from sensewright.formats.options import ColumnsNeeded, PatientColumnNeeded, ReadOptions, ReadReport
from sensewright.formats.source import Source
from sensewright.formats.tables.columns import MAX_COLUMN_NAME_LENGTH, NOTE_ROLES, normalize_column_name
from sensewright.formats.tables.patient_headers import HeaderKind, classify_header

T = TypeVar("T")

# In a shuffled extract of a million patients, 5,000 records repeat about 12 of them.
SAMPLE_RECORDS = 5_000
SAMPLE_CHARACTERS = 20_000_000
_MAX_OFFERED_COLUMNS = 12
_STANDARD_NAMES = NOTE_ROLES["patient"].names.split()
_LITERATURE_NAMES = frozenset({"pmid", "pubmedid", "pmcid", "doi", "journal", "issn", "abstract", "authors"})
_PERSON_NAME = re.compile(r"[^\W\d_]{2,}(?:[-'’.,^ ]{1,2}[^\W\d_]+){0,3}?[,^ ]{1,2}[^\W\d_]{2,}(?: \w\.?)?")
_ID_VALUE = re.compile(r"(?!\d{4}-\d\d-\d\d|(?:19|20)\d\d[01]\d[0-3]\d$)(?=.*\d)(?!\d{1,4}$)[\w-]{4,64}")


@dataclass(frozen=True)
class ColumnSample:
    """The columns of a table, or the fields of records that have the same fields."""

    names: Sequence[str]  # a column with no usable name has its number, from 1
    used_indexes: Collection[int]  # the indexes of the columns that have another role
    get_values: Callable[[int], list[str]]  # a column's values in the first records, blanks included
    is_table: bool = False


def select_patient_column(sample: ColumnSample, source: Source) -> int | None:
    """Return the index of the patient column in `sample`, or None if there is none.

    Raises `PatientColumnNeeded` if a column may identify patients and `source.options` does not decide it.
    """
    options = source.options
    if options.columns.get("patient") == "" and not options.patient_columns:
        return None
    if (selected_index := _find_selected_column(sample, source)) is not None:
        return selected_index
    rejected = {index for index, name in enumerate(sample.names) if name in options.non_patient_columns}
    id_columns = [index for index in find_id_columns(sample) if index not in rejected]
    if len(id_columns) > 1:
        nonempty_columns = [index for index in id_columns if any(sample.get_values(index))] or id_columns[:1]
        if options.ask_patient_column and not _are_interchangeable(sample, nonempty_columns):
            raise _build_question(sample, nonempty_columns, source, "more than one column may be the patient id")
        id_columns = nonempty_columns
        for index in id_columns[1:]:
            source.report.unused_patient_columns[sample.names[index]] = sample.names[id_columns[0]]
    if options.ask_patient_column and not (id_columns and any(sample.get_values(id_columns[0]))):
        candidates = find_possible_columns(sample)
        cause = "no patient id was found, but a column may identify patients"
        if not (candidates or id_columns or _is_literature(sample)) and sample.is_table:
            # Another table of this import has a patient column that only the user could recognise.
            names = _get_selected_names(options)
            candidates = [index for index in range(len(sample.names)) if names and index not in sample.used_indexes]
            cause = f"there is no column {_quote_names(names, ' or ')}, but another may identify patients"
        if candidates := [index for index in candidates if index not in rejected]:
            raise _build_question(sample, [*id_columns, *candidates], source, cause)
    return id_columns[0] if id_columns else None


def find_id_columns(sample: ColumnSample) -> list[int]:
    """Return the indexes of the patient id columns, those with a standard name first."""
    indexes = [
        index
        for index, name in enumerate(sample.names)
        if classify_header(name) is HeaderKind.PATIENT_ID and not _is_patient_name(sample, index)
    ]
    ranks = {name: rank for rank, name in enumerate(_STANDARD_NAMES)}
    return sorted(indexes, key=lambda index: ranks.get(normalize_column_name(sample.names[index]), len(ranks)))


def find_possible_columns(sample: ColumnSample) -> list[int]:
    """Return the indexes of the columns that are no patient id by name, but may identify patients."""
    is_literature = _is_literature(sample)

    def is_possible(index: int) -> bool:
        kind = classify_header(sample.names[index])
        if kind is HeaderKind.PATIENT_ID:
            return _is_patient_name(sample, index)
        if kind is HeaderKind.UNRELATED or index in sample.used_indexes:
            return False
        if is_literature and not normalize_column_name(sample.names[index]).startswith("pat"):
            return False
        values = list(filter(None, sample.get_values(index)))
        if kind is HeaderKind.PATIENT_DETAIL:
            return bool(values)
        if kind is HeaderKind.POSSIBLE_NAME and _has_person_names(sample, index):
            return True
        distinct = set(values)
        if len(distinct) == len(values):
            return False
        if kind is HeaderKind.UNKNOWN:
            return len(distinct) > 1 and all(map(_ID_VALUE.fullmatch, distinct))
        return _is_majority(distinct, lambda value: re.fullmatch(r"(?=.*\d)[^\s.:/]{1,64}", value)) or (
            kind is HeaderKind.OTHER_ID and normalize_column_name(sample.names[index]).endswith(("id", "key", "hash"))
        )

    return list(filter(is_possible, range(len(sample.names))))


def check_selected_columns(report: ReadReport) -> None:
    """Raise `ColumnsNeeded` if the user named a patient column that none of the files has."""
    if missing := [name for name, is_present in report.selected_patient_columns.items() if not is_present]:
        raise ColumnsNeeded(f"No file has the patient column {_quote_names(missing, ' or ')}.")


def read_batches(records: Iterable[T], get_size: Callable[[T], int]) -> Iterator[list[T]]:
    """Yield `records` in lists of at most `SAMPLE_RECORDS`, and about `SAMPLE_CHARACTERS` by `get_size`."""
    batch: list[T] = []
    size = 0
    for record in records:
        batch.append(record)
        size += get_size(record)
        if len(batch) == SAMPLE_RECORDS or size > SAMPLE_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def read_patients(
    records: Sequence[Mapping[str, T]],
    source: Source,
    get_used_fields: Callable[[tuple[str, ...]], Collection[str | None]],
    format_value: Callable[[T], str],
) -> list[str]:
    """Return the patient of each of `records`. Records with the same fields share a patient field.

    `get_used_fields` returns those of a record's fields that have another role.
    """
    layouts: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, record in enumerate(records):
        layouts[tuple(record)].append(position)
    patients = [""] * len(records)
    for fields, positions in layouts.items():
        names = [name for name in fields if len(name) < MAX_COLUMN_NAME_LENGTH]
        used_fields = get_used_fields(fields)

        def get_values(index: int, names: list[str] = names, positions: list[int] = positions) -> list[str]:
            return [format_value(records[position][names[index]]) for position in positions]

        used_indexes = {index for index, name in enumerate(names) if name in used_fields}
        if (index := select_patient_column(ColumnSample(names, used_indexes, get_values), source)) is not None:
            source.columns.setdefault("patient", names[index])
            for position, patient in zip(positions, get_values(index), strict=True):
                patients[position] = patient
    return patients


def _get_selected_names(options: ReadOptions) -> list[str]:
    return list(filter(None, [options.columns.get("patient"), *options.patient_columns]))


def _find_selected_column(sample: ColumnSample, source: Source) -> int | None:
    """Return the index of the first of the user's patient columns that `sample` has."""
    matches = []
    for name in _get_selected_names(source.options):
        indexes = [index for index, column in enumerate(sample.names) if column == name.strip()] or [
            index
            for index, column in enumerate(sample.names)
            if normalize_column_name(column) == normalize_column_name(name) != ""
        ]
        if sample.is_table and name.isdecimal() and 1 <= int(name[:9]) <= len(sample.names):
            indexes.append(int(name[:9]) - 1)
        matches += indexes
        is_present_by_name = source.report.selected_patient_columns
        is_present_by_name[name] = is_present_by_name.get(name, False) or bool(indexes)
    return matches[0] if matches else None


def _are_interchangeable(sample: ColumnSample, indexes: list[int]) -> bool:
    """Return whether the first column has a standard name, and the others group the records as it does."""
    if len(indexes) == 1:
        return True
    columns = [sample.get_values(index) for index in indexes]
    group_count = len(set(zip(*columns, strict=True)))
    is_standard = normalize_column_name(sample.names[indexes[0]]) in _STANDARD_NAMES
    return is_standard and len(set(columns[0])) == group_count == max(len(set(column)) for column in columns[1:])


def _is_literature(sample: ColumnSample) -> bool:
    return not _LITERATURE_NAMES.isdisjoint(map(normalize_column_name, sample.names))


def _is_patient_name(sample: ColumnSample, index: int) -> bool:
    """Return whether a column called only "patient" contains names and not ids."""
    return normalize_column_name(sample.names[index]) == "patient" and _has_person_names(sample, index)


def _has_person_names(sample: ColumnSample, index: int) -> bool:
    values = set(sample.get_values(index)) - {""}
    # A subject line or a title has words in lower case, such as "Follow up visit".
    return _is_majority(
        values,
        lambda value: (
            len(value) < MAX_COLUMN_NAME_LENGTH and _PERSON_NAME.fullmatch(value) and not value.split()[-1][0].islower()
        ),
    )


def _is_majority(values: Collection[str], predicate: Callable[[str], object]) -> bool:
    return 2 * sum(bool(predicate(value)) for value in values) > len(values)


def _quote_names(names: Iterable[str], separator: str) -> str:
    return separator.join(f"'{name}'" for name in names)


def _build_question(sample: ColumnSample, indexes: list[int], source: Source, cause: str) -> PatientColumnNeeded:
    names = [sample.names[index] for index in indexes[:_MAX_OFFERED_COLUMNS]]
    message = source.format_message(None, f"{cause}: {_quote_names(names, ', ')}")
    return PatientColumnNeeded(message, names, is_table=sample.is_table)

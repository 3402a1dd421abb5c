"""Reads a vocabulary: UMLS RRF, MeSH XML, or a table of ids and names."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path

import msgspec

from sensewright.formats.catalogue import build_no_records_error, read_files
from sensewright.formats.options import DEFAULT_READ_OPTIONS, ReadOptions, ReadReport
from sensewright.records import Concept


def read_vocabulary(
    paths: Sequence[Path], options: ReadOptions = DEFAULT_READ_OPTIONS, report: ReadReport | None = None
) -> Iterator[Concept]:
    """Yield each concept in `paths` once, merged across files and sorted by id, in constant memory."""
    report = report or ReadReport()
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(Concept).decode
    concept_count = 0
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("CREATE TABLE mention (id, concept)")
        for _, file_report, concepts in read_files(paths, "vocabulary", options, report):
            for concept in concepts:
                database.execute("INSERT INTO mention VALUES (?, ?)", (concept.id, encode(concept)))
                file_report.documents += 1
        rows = database.execute("SELECT id, concept FROM mention ORDER BY id, rowid")
        for concept_id, group in groupby(rows, key=lambda row: row[0]):
            mentions = [decode(concept) for _, concept in group]
            if names := _merge_unique([(mention.name, *mention.synonyms) for mention in mentions]):
                concept_count += 1
                yield Concept(
                    concept_id,
                    names[0],
                    names[1:],
                    definition=next((mention.definition for mention in mentions if mention.definition), ""),
                    types=_merge_unique([mention.types for mention in mentions]),
                    other_ids=_merge_unique([mention.other_ids for mention in mentions]),
                )
    if not concept_count:
        raise build_no_records_error(paths, "concept with a name", report)


def _merge_unique(groups: list[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value for group in groups for value in group if value))

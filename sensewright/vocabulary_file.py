"""A vocabulary as one SQLite file, written once and then searched by id, name or words."""

import json
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import msgspec

from sensewright.errors import UserError, check_version
from sensewright.merging import normalize_sense_name
from sensewright.records import Concept

VERSION = 1
_MAX_QUERY_WORDS = 12
_MIN_PREFIX_LENGTH = 3  # a shorter prefix matches too many words for a fast search


def write_vocabulary(concepts: Iterable[Concept], path: Path) -> int:
    """Write `concepts` to a new SQLite file at `path`, and return their number."""
    concept_count = 0
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"""
            PRAGMA journal_mode = OFF;
            PRAGMA user_version = {VERSION};
            CREATE TABLE concept (number INTEGER PRIMARY KEY, record BLOB);
            CREATE TABLE id (id TEXT, concept INTEGER);
            CREATE TABLE name (key TEXT, concept INTEGER);
            CREATE TEMP TABLE unsorted (key TEXT, concept INTEGER, is_synonym INTEGER);
            CREATE VIRTUAL TABLE words USING fts5 (key, content = name, detail = none, columnsize = 0);
        """)
        for concept_count, concept in enumerate(concepts, 1):
            ids = {id.upper() for id in (concept.id, *concept.other_ids)}
            keys = dict.fromkeys(map(normalize_sense_name, (concept.name, *concept.synonyms)))
            database.execute("INSERT INTO concept VALUES (?, ?)", (concept_count, msgspec.json.encode(concept)))
            database.executemany("INSERT INTO id VALUES (?, ?)", ((id, concept_count) for id in ids))
            database.executemany(
                "INSERT INTO unsorted VALUES (?, ?, ?)",
                ((key, concept_count, index > 0) for index, key in enumerate(keys)),
            )
        # Names are stored shortest first, so a search can stop at its first hits and need not rank them all.
        database.executescript("""
            INSERT INTO name SELECT key, concept FROM unsorted ORDER BY length(key), is_synonym;
            CREATE INDEX by_id ON id (id);
            CREATE INDEX by_key ON name (key);
            INSERT INTO words (words) VALUES ('rebuild');
        """)
    return concept_count


class VocabularyFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise UserError("A vocabulary's file is missing from the data directory, so import it again.")
        self._database = sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)
        try:
            check_version("this vocabulary", self._database.execute("PRAGMA user_version").fetchone()[0], VERSION)
        except UserError:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    def find_by_id(self, id: str) -> list[Concept]:
        return self._load_concepts("SELECT concept FROM id WHERE id = ? LIMIT 20", id.strip().upper())

    def find_by_name(self, name: str) -> list[Concept]:
        """Return the concepts with `name` as name or synonym, ignoring case and punctuation."""
        return self._load_concepts("SELECT concept FROM name WHERE key = ? LIMIT 20", normalize_sense_name(name))

    def search_names(self, search_text: str) -> list[Concept]:
        """Return the concepts with a name in which each word of `search_text` is a prefix, shortest first."""
        words = re.findall(r"[^\W_]+", normalize_sense_name(search_text))[:_MAX_QUERY_WORDS]
        query = " ".join(f'"{word}"{"*" * (len(word) >= _MIN_PREFIX_LENGTH)}' for word in words)
        subquery = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid LIMIT 100"
        return self._load_concepts(f"SELECT concept FROM name WHERE rowid IN ({subquery})", query) if words else []

    def _load_concepts(self, sql: str, parameter: str) -> list[Concept]:
        row_ids = list(dict.fromkeys(row_id for (row_id,) in self._database.execute(sql, (parameter,))))
        records = self._database.execute(
            "SELECT record FROM json_each(?) AS ids JOIN concept ON number = value ORDER BY ids.key",
            (json.dumps(row_ids),),
        )
        return [msgspec.json.decode(record, type=Concept) for (record,) in records]

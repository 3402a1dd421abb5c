"""Temporary tables that hold an import's rows until a few SQL statements copy them into the inventory.

SQLite has one write lock for all projects. Writing a temporary table does not take it, no other connection
or backup can read such a table, and it disappears with its connection.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count, islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections
from django.db.models import DateTimeField, JSONField, Model
from django.utils import timezone

from inventory.models import Context, Project, Sense, SenseChange, Term

# A row's term name, its sense's number (0 for a term), and its values by attribute name.
StagedRow = tuple[str, int, Mapping[str, Any]]
_BATCH_SIZE = 500
MAX_STALE_TERMS = 100  # the most terms that are staged again while the write lock is held


class StaleImportError(Exception):
    """More than `MAX_STALE_TERMS` terms, or a vocabulary, changed after staging. Stage the import again."""


class StagingTable:
    """A temporary copy of `model`'s columns, without those of `omitted_fields`. A missing value is NULL."""

    def __init__(self, name: str, model: type[Model], *omitted_fields: str) -> None:
        self.name, self.target = name, model._meta.db_table
        self.fields = [field for field in model._meta.concrete_fields if field.name not in omitted_fields]
        self.columns = [f'"{field.column}"' for field in self.fields]

    def create_table(self) -> None:
        self.drop_table()
        definitions = ", ".join(
            f"{column} {field.db_type(connection)} CHECK ({field.db_check(connection) or 'TRUE'})"
            for column, field in zip(self.columns, self.fields, strict=True)
        )
        _execute_sql(
            f"CREATE TEMPORARY TABLE {self.name} "
            f"(ordinal integer PRIMARY KEY, term_name text, sense_number integer, {definitions})"
        )

    def drop_table(self) -> None:
        _execute_sql(f"DROP TABLE IF EXISTS {self.name}")

    def insert_rows(self, rows: Iterable[StagedRow]) -> None:
        """Fill the empty table with `rows`."""
        database = connections[DEFAULT_DB_ALIAS]  # the `connection` proxy is slow for millions of calls
        placeholders = f"({', '.join(['%s'] * (len(self.fields) + 3))})"
        # Text, integers and booleans need no conversion.
        adapters = {
            field.attname: field.get_db_prep_save if isinstance(field, JSONField | DateTimeField) else None
            for field in self.fields
        }
        numbered_rows = zip(count(), rows)
        while batch := list(islice(numbered_rows, _BATCH_SIZE)):
            parameters: list[Any] = []
            for ordinal, (term_name, sense_number, values) in batch:
                parameters += (ordinal, term_name, sense_number)
                for name, adapt in adapters.items():
                    value = values.get(name)
                    parameters.append(adapt(value, database) if adapt else value)
            _execute_sql(f"INSERT INTO {self.name} VALUES {', '.join([placeholders] * len(batch))}", *parameters)

    def delete_terms(self, term_names: Collection[str]) -> None:
        if term_names:
            placeholders = ", ".join(["%s"] * len(term_names))
            _execute_sql(f"DELETE FROM {self.name} WHERE term_name IN ({placeholders})", *term_names)

    def copy_to_target(self, project: Project, **foreign_keys: str) -> int:
        """Insert the rows in order, and return their count. `foreign_keys` gives a column its SQL value."""
        values = [*(f"staged.{column}" for column in self.columns), *foreign_keys.values()]
        # CROSS JOIN keeps the staged rows in SQLite's outer loop, so that ORDER BY needs no sort.
        tables, conditions = f"{self.name} staged", "staged.project_id = %s"
        if foreign_keys:
            tables += f" CROSS JOIN {Term._meta.db_table} term"
            conditions = "term.project_id = %s AND term.name = staged.term_name"
        if "sense_id" in foreign_keys:
            tables += f" CROSS JOIN {Sense._meta.db_table} sense"
            conditions += " AND sense.term_id = term.id AND sense.number = staged.sense_number"
        return _execute_sql(
            f"INSERT INTO {self.target} ({', '.join([*self.columns, *foreign_keys])}) "
            f"SELECT {', '.join(values)} FROM {tables} WHERE {conditions} ORDER BY staged.ordinal",
            project.pk,
        )

    def update_target(self) -> None:
        """Write each value that is not NULL to the target's row of the same id."""
        columns = [column for column in self.columns if column != '"id"']
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(f'COUNT({column})' for column in columns)} FROM {self.name}")
            value_counts = cursor.fetchone()
        # The cost of the UPDATE grows with each assigned column, so those with no value are left out.
        assignments = ", ".join(
            f"{column} = COALESCE(staged.{column}, {self.target}.{column})"
            for column, value_count in zip(columns, value_counts, strict=True)
            if value_count
        )
        if not assignments:
            return
        _execute_sql(
            f"UPDATE {self.target} SET {assignments} FROM {self.name} staged WHERE {self.target}.id = staged.id"
        )


NEW_TERMS = StagingTable("staged_new_terms", Term, "id")
TERM_UPDATES = StagingTable("staged_term_updates", Term, "project", "name", "key")
NEW_SENSES = StagingTable("staged_new_senses", Sense, "id", "term")
SENSE_UPDATES = StagingTable("staged_sense_updates", Sense, "term", "number", "merged_into")
NEW_CHANGES = StagingTable("staged_new_changes", SenseChange, "id", "term", "sense")
NEW_CONTEXTS = StagingTable("staged_new_contexts", Context, "id", "sense")
_TABLES = (NEW_TERMS, TERM_UPDATES, NEW_SENSES, SENSE_UPDATES, NEW_CHANGES, NEW_CONTEXTS)


@contextmanager
def open_staging_tables() -> Iterator[None]:
    """Configure the connection for the transaction that applies staged rows, and drop the tables after it."""
    _set_cache_size(200_000)  # so that the transaction writes each page once, at COMMIT
    try:
        # A no-op on PostgreSQL. Every foreign key of a copied row comes from a join with its parent row.
        with connection.constraint_checks_disabled():
            yield
    finally:
        with suppress(DatabaseError):  # an error in the block is the one to report
            _set_cache_size(2000)
            for table in _TABLES:
                table.drop_table()


def reset_staging_tables() -> None:
    for table in _TABLES:
        table.create_table()


def stage_changes(changes: Iterable[tuple[Sense, SenseChange]]) -> None:
    timestamp = {"made_at": timezone.now()}
    NEW_CHANGES.insert_rows((sense.term.name, sense.number, vars(change) | timestamp) for sense, change in changes)


def find_changed_terms(project: Project, last_change_id: int, field_name: str) -> set[str]:
    """Return the field `field_name` of each term of `project` with a change after `last_change_id`."""
    # The project is compared here, so that SQLite reads only the new range of primary keys.
    rows = SenseChange.objects.filter(pk__gt=last_change_id).values_list("term__project", f"term__{field_name}")
    return {value for project_id, value in rows.distinct() if project_id == project.pk}


def copy_staged_rows(project: Project, excluded_terms: Collection[str] = ()) -> tuple[int, int, int]:
    """Apply the rows of all terms but `excluded_terms`. Return the new term, sense and context counts."""
    for table in _TABLES:
        table.delete_terms(excluded_terms)
    with _configure_bulk_copy():
        TERM_UPDATES.update_target()
        SENSE_UPDATES.update_target()
        term_count = NEW_TERMS.copy_to_target(project)
        sense_count = NEW_SENSES.copy_to_target(project, term_id="term.id")
        NEW_CHANGES.copy_to_target(project, term_id="term.id", sense_id="sense.id")
        return term_count, sense_count, NEW_CONTEXTS.copy_to_target(project, sense_id="sense.id")


@contextmanager
def _configure_bulk_copy() -> Iterator[None]:
    if connection.vendor == "sqlite":
        _execute_sql("PRAGMA ignore_check_constraints = ON")  # the staging tables have checked every value
        try:
            yield
        finally:
            _execute_sql("PRAGMA ignore_check_constraints = OFF")
    else:
        # PostgreSQL has no statistics on the new rows, and could choose a join of quadratic cost.
        _execute_sql("SET LOCAL enable_nestloop = off")
        yield
        _execute_sql("SET LOCAL enable_nestloop = DEFAULT")


def _set_cache_size(kibibytes: int) -> None:
    if connection.vendor == "sqlite":
        _execute_sql(f"PRAGMA cache_size = -{kibibytes}")


def _execute_sql(sql: str, *parameters: Any) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return int(cursor.rowcount)

"""Serializing tables as JSON Lines. Historical models are used, so any earlier version can be read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import msgspec
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

Migration = tuple[str, str]  # an app, and a migration's name
STORED_APPS = ("curator", "inventory")
BATCH_SIZE = 2000


def get_stored_models(migrations: Iterable[Migration]) -> dict[str, type[Model]]:
    """Return the models to back up, by label. Sessions and failed sign-ins must not survive a restore."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label in STORED_APPS or model._meta.label_lower == "auth.user"
    }


@contextmanager
def open_snapshot_transaction() -> Iterator[None]:
    """Open a read transaction that sees one consistent snapshot and does not block writers."""
    begin = "BEGIN DEFERRED" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def write_table(model: type[Model], file: IO[bytes]) -> None:
    for row in model._base_manager.order_by("pk").values().iterator(BATCH_SIZE):
        file.write(msgspec.json.encode(row) + b"\n")


def read_table(model: Any, lines: Iterable[bytes]) -> None:
    """Insert `lines` as rows of `model`. The caller holds a transaction, which defers foreign key checks."""
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now = field.auto_now_add = False  # the historical model is a temporary copy
    rows = (
        model(**{name: fields[name].to_python(value) for name, value in msgspec.json.decode(line).items()})
        for line in lines
    )
    while batch := list(islice(rows, BATCH_SIZE)):
        model._base_manager.bulk_create(batch)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)

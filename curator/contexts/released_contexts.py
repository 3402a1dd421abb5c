"""The imported contexts that releases can refer to, including those of deleted terms."""

from collections.abc import Iterator
from itertools import chain

from django.db.models import QuerySet

from curator.models import RetainedContext
from inventory.actor import Actor
from inventory.models import Term
from inventory.queries.senses import CONTEXT_FIELDS, list_project_contexts
from inventory.release_format import CONTEXT_KEY_FIELDS, load_release_references

_RETAINED_KEY_FIELDS = ("context_id", *CONTEXT_KEY_FIELDS[1:])


def list_retained_contexts(actor: Actor) -> QuerySet[RetainedContext]:
    return RetainedContext.objects.filter(project=actor.project)


def iter_context_rows(actor: Actor, *fields: str) -> Iterator[tuple]:
    """Yield the values of `CONTEXT_KEY_FIELDS`, followed by those of `fields`, for each context."""
    return chain(
        list_project_contexts(actor).values_list(*CONTEXT_KEY_FIELDS, *fields).iterator(),
        list_retained_contexts(actor).values_list(*_RETAINED_KEY_FIELDS, *fields).iterator(),
    )


def retain_released_contexts(actor: Actor, term: Term) -> None:
    """Copy the imported contexts of `term` that a release refers to, so that they outlast the term."""
    rows = list_project_contexts(actor).filter(sense__term=term).values("pk", "sense_id", *CONTEXT_FIELDS)
    rows_by_key = {tuple(row[name] for name in CONTEXT_KEY_FIELDS): row for row in rows}
    retained = []
    for release in actor.project.releases.defer("content").iterator(1):
        if not rows_by_key:
            break
        for sense in load_release_references(release).senses.values():
            retained += [dict(rows_by_key.pop(key)) for key in sense.imported if key in rows_by_key]
    RetainedContext.objects.bulk_create(
        RetainedContext(project=actor.project, context_id=row.pop("pk"), **row) for row in retained
    )

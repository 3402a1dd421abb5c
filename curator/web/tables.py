from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import NamedTuple

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from inventory.actor import Actor
from sensewright.formats.spreadsheet import write_csv


class Table(NamedTuple):
    """A report in the form in which it is downloaded as CSV."""

    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


def build_csv_response(actor: Actor, table: Table) -> HttpResponse:
    name, header, rows = table
    file = BytesIO()
    write_csv(header, ([round(cell, 4) if isinstance(cell, float) else cell for cell in row] for row in rows), file)
    disposition = content_disposition_header(True, f"{slugify(f'{actor.project.name} {name}')}.csv")
    return HttpResponse(file.getvalue(), "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})

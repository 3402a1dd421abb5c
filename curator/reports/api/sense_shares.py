from typing import Any

from django.http import HttpResponse
from ninja import Field, Schema

from curator.reports.sense_shares import build_shares_table, count_sense_occurrences
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId
from curator.web.lookups import get_term
from curator.web.tables import build_csv_response
from inventory.actor import Actor
from inventory.queries.senses import list_active_senses

operation = OperationRouter("ranking")


class SenseTally(Schema):
    corpus: str
    year: str
    sense_id: int | None = Field(description="Null for the occurrences that have no sense yet.")
    checked: bool = Field(description="By a person; otherwise an accepted card assigned them.")
    occurrences: int


@operation("GET /terms/{term_id}/shares", list[SenseTally])
def list_sense_shares(actor: Actor, term_id: DatabaseId) -> list[dict[str, Any]]:
    """Every occurrence of the term, counted by corpus, year and sense."""
    return [
        entry._asdict() | {"sense_id": entry.sense or None}
        for entry in count_sense_occurrences(actor, get_term(actor, term_id))
    ]


@operation("GET /terms/{term_id}/shares/csv", bytes)
def download_sense_shares(actor: Actor, term_id: DatabaseId) -> HttpResponse:
    term = get_term(actor, term_id)
    senses_by_id = list_active_senses(actor).filter(term=term).in_bulk()
    return build_csv_response(actor, build_shares_table(term, count_sense_occurrences(actor, term), senses_by_id))

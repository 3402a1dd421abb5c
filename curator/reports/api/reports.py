"""API operations for the enhancement, data set and run comparison reports."""

from typing import Any

from django.http import HttpResponse
from ninja import Field, Schema

from curator.reports.data_sets import build_data_sets_table, compute_data_set_statistics
from curator.reports.enhancement import build_enhancement_table
from curator.reports.run_comparison import build_comparison_table, count_shared_occurrences, list_card_rows
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId
from curator.web.lookups import get_optional_run, get_term_run
from curator.web.tables import build_csv_response
from inventory import models
from inventory.actor import Actor
from inventory.queries.data_sets import TermSize, compute_term_sizes
from inventory.queries.enhancement import Enhancement, TermEnhancement, compute_enhancement
from sensewright.errors import UserError

operation = OperationRouter("reports")


class EnhancementOut(Schema):
    mean_overlap: float | None
    terms_that_gained: int
    new_senses: int
    unfinished: int = Field(validation_alias="unfinished_term_count")
    unreviewed: int


class NamedSense(Schema):
    id: int
    label: str


class TermEnhancementOut(Schema):
    term: str = Field(validation_alias="term.name")
    existing: list[NamedSense]
    overlapping: list[NamedSense]
    new: list[NamedSense]
    unclear: int
    overlap: float | None
    open_cards: int


class DataSet(Schema):
    name: str
    figures: dict[str, float]


class TwoRuns(Schema):
    shared: list[list[int]] = Field(description="Occurrences, by the positions of a left and a right card.")


@operation("GET /reports/enhancement", EnhancementOut)
def get_enhancement(actor: Actor, run: DatabaseId | None = None) -> Enhancement:
    return compute_enhancement(actor, get_optional_run(actor, run))


@operation("GET /reports/enhancement/terms", list[TermEnhancementOut])
def list_enhanced_terms(actor: Actor, run: DatabaseId | None = None) -> list[TermEnhancement]:
    return get_enhancement(actor, run).terms


@operation("GET /reports/enhancement/csv", bytes)
def download_enhancement(actor: Actor, run: DatabaseId | None = None) -> HttpResponse:
    selected_run = get_optional_run(actor, run)
    return build_csv_response(actor, build_enhancement_table(compute_enhancement(actor, selected_run), selected_run))


@operation("GET /reports/data-sets", list[DataSet])
def list_data_sets(actor: Actor) -> list[dict[str, Any]]:
    """The sizes of the inventory and of each corpus."""
    return [
        {"name": name, "figures": statistics}
        for name, statistics in compute_data_set_statistics(actor, compute_term_sizes(actor))
    ]


@operation("GET /reports/data-sets/csv", bytes)
def download_data_sets(actor: Actor) -> HttpResponse:
    return build_csv_response(
        actor, build_data_sets_table(compute_data_set_statistics(actor, compute_term_sizes(actor)))
    )


@operation("GET /reports/term-sizes", list[TermSize])
def list_term_sizes(actor: Actor) -> list[TermSize]:
    """Each term's senses and labelled contexts."""
    return compute_term_sizes(actor)


@operation("GET /reports/two-runs", TwoRuns)
def compare_runs(actor: Actor, left: DatabaseId, right: DatabaseId) -> dict[str, Any]:
    """How two term runs divide the same occurrences, before people's edits."""
    shared_counts = count_shared_occurrences(*_get_term_run_pair(actor, left, right))
    if shared_counts is None:
        raise UserError("Choose two term runs of the same corpus.")
    return {"shared": shared_counts.tolist()}


@operation("GET /reports/two-runs/csv", bytes)
def download_comparison(actor: Actor, left: DatabaseId, right: DatabaseId) -> HttpResponse:
    """Each card of two term runs, with its verdict and its closest card in the other."""
    sides = _get_term_run_pair(actor, left, right)
    rows = [(side, list_card_rows(actor, side)) for side in sides]
    return build_csv_response(actor, build_comparison_table(rows, count_shared_occurrences(*sides)))


def _get_term_run_pair(actor: Actor, left: int, right: int) -> list[models.TermRun]:
    sides = [get_term_run(actor, term_run_id) for term_run_id in (left, right)]
    are_found = all(side.status == models.TermRun.Status.FOUND for side in sides)
    if not are_found or sides[0].term_id != sides[1].term_id:
        raise UserError("Choose two term runs that found the same term.")
    return sides

"""All of a term's occurrences, and their map."""

from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Schema

from curator.contexts.concordance import Concordance
from curator.contexts.term_concordance import ConcordanceFilters, TermConcordance, build_term_concordance
from curator.models import Job
from curator.senses import occurrence_maps
from curator.senses.occurrence_maps import find_map_job, load_map
from curator.web.api_operations import OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, RequestBody, Text
from curator.web.lookups import get_term, get_term_run
from induction.index import Snippet
from inventory.actor import Actor
from inventory.queries.runs import list_project_candidates
from sensewright.errors import UserError

operation = OperationRouter("concordance")


class OccurrenceSearch(RequestBody):
    q: Text = Field("", max_length=200, description="Words near the term.")
    sort: Literal["", "left", "right"] = ""
    year: DatabaseId | None = None
    corpus_id: DatabaseId | None = None
    card_id: DatabaseId | None = None


class OccurrenceOut(Schema):
    corpus_id: int = Field(validation_alias="corpus.id")
    document: int
    start: int
    snippet: Snippet
    year: int = Field(description="0 if the document has no date.")
    card: str


class MapPoint(Schema):
    occurrence: int
    card_position: int
    x: float
    y: float


@operation("POST /terms/{term_id}/occurrences", list[OccurrenceOut])
def list_occurrences(actor: Actor, term_id: DatabaseId, body: OccurrenceSearch) -> TermConcordance:
    """Read-only. The method is POST so that `q` appears in no URL or log."""
    term, card = get_term(actor, term_id), None
    if body.card_id is not None:
        card = get_object_or_404(list_project_candidates(actor), term_run__term=term, pk=body.card_id)
    return build_term_concordance(
        actor, term, ConcordanceFilters(body.q.strip(), body.sort, body.year, card), body.corpus_id
    )


@operation("POST /term-runs/{term_run_id}/map", JobOut)
def start_map(actor: Actor, term_run_id: DatabaseId) -> Job:
    term_run = get_term_run(actor, term_run_id)
    if not term_run.occurrences:
        raise UserError("This run has no occurrences of the term to map.")
    existing_job = load_map(term_run) and find_map_job(actor, term_run)
    return existing_job or occurrence_maps.start_map_job(actor, term_run)


@operation("GET /term-runs/{term_run_id}/map", list[MapPoint])
def list_map_points(actor: Actor, term_run_id: DatabaseId) -> list[dict[str, Any]]:
    """The list is empty until the map job has finished."""
    term_run = get_term_run(actor, term_run_id)
    if not (stored_map := load_map(term_run)):
        return []
    occurrences, coordinates = stored_map
    positions = Concordance.load_for_actor(actor, term_run).assignments.candidate[occurrences]
    rows = zip(occurrences.tolist(), positions.tolist(), coordinates.tolist(), strict=True)
    return [
        {"occurrence": number, "card_position": position, "x": x, "y": y}
        for number, position, (x, y) in rows
        if position >= 0
    ]

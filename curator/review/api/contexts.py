"""A card's contexts, and the documents that they come from."""

from dataclasses import asdict
from functools import partial
from typing import Any, Literal

import numpy as np
from ninja import Field, Schema

from curator.contexts.concordance import Concordance
from curator.contexts.documents import open_document
from curator.review.api.review import get_candidate
from curator.review.views.contexts import CONTEXT_SELECTORS, LINES_PER_CARD
from curator.web.api_operations import LazySequence, OperationRouter
from curator.web.api_schemas import DatabaseId
from curator.web.lookups import get_corpus
from inventory.actor import Actor
from sensewright.records import Document

operation = OperationRouter("contexts")


class CardContext(Schema):
    occurrence: int = Field(description="The occurrence's index in the term run.")
    document: int = Field(description="The document's number in the corpus.")
    start: int
    end: int
    left: str
    hit: str
    right: str
    p: float
    is_checked: bool = Field(description="Whether a user moved it to this card.")


class DocumentOut(Schema):
    id: str
    text: str
    date: str
    kind: str


@operation("GET /cards/{card_id}/contexts", list[CardContext])
def list_card_contexts(
    actor: Actor, card_id: DatabaseId, sample: Literal["all", "typical", "random", "borderline"] = "all"
) -> LazySequence:
    """List all the card's contexts by descending probability, or the `sample` that its page shows."""
    card = get_candidate(actor, card_id)
    concordance = Concordance.load_for_actor(actor, card.term_run)
    selector = CONTEXT_SELECTORS.get(sample)
    indexes = selector(concordance, card, LINES_PER_CARD) if selector else concordance.select_by_probability(card)
    return LazySequence(indexes, partial(_serialize_contexts, concordance))


@operation("GET /corpora/{corpus_id}/documents/{document}", DocumentOut)
def get_document(actor: Actor, corpus_id: DatabaseId, document: DatabaseId) -> Document:
    """Return a document. The access is recorded in the project's activity log."""
    return open_document(actor, get_corpus(actor, corpus_id), document)


def _serialize_contexts(concordance: Concordance, indexes: np.ndarray) -> list[dict[str, Any]]:
    assignments = concordance.assignments
    columns = assignments.document, assignments.start, assignments.end
    spans = np.column_stack([column[indexes] for column in columns]).tolist()
    return [
        asdict(line) | {"document": document, "start": start, "end": end}
        for line, (document, start, end) in zip(concordance.read_lines(indexes), spans, strict=True)
    ]

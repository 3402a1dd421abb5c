"""Ranking a corpus's documents by similarity to a sense or a passage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curator.contexts.sense_contexts import load_contexts_by_sense
from curator.jobs import queue
from curator.jobs.registry import Step
from curator.models import Job
from curator.web.tables import Table
from induction.homonyms.ranking import DocumentSpace
from induction.index import Index, find_occurrences
from inventory.actions.activity import record_activity
from inventory.actor import Actor
from inventory.models import Corpus, Role, Sense
from sensewright.errors import UserError
from sensewright.snippets import split_window
from sensewright.terms import Term

MAX_RANKED_DOCUMENTS = 1000
MAX_PASSAGE_LENGTH = 200_000
_MAX_CONTEXTS_PER_CARD, _MAX_CONTEXTS_PER_SENSE = 100, 300
_EXCERPT_LENGTH, _EXCERPT_LEFT_WIDTH = 280, 110


@dataclass(frozen=True)
class Ranking:
    """Document numbers and scores. Text is loaded only for the displayed page."""

    index: Index
    top_documents: list[tuple[int, float]]  # (document number, score)
    term: Term | None = None
    context_count: int = 0  # contexts in the query; if 0, the sense's name and definition are used
    competing_sense_count: int = 0  # other senses whose best cosine is subtracted from the score


@dataclass(frozen=True)
class Excerpt:
    number: int
    score: float
    id: str
    about: str
    left: str
    hit: str
    right: str


def is_prepared(corpus: Corpus) -> bool:
    return DocumentSpace(Index(corpus.directory)).is_prepared


def get_latest_preparation(actor: Actor, corpus: Corpus) -> Job | None:
    return queue.list_project_jobs(actor).filter(step=Step.PREPARE_RANKING, params__corpus=corpus.pk).first()


def start_preparation(actor: Actor, corpus: Corpus) -> Job:
    actor.require_role(Role.ADMIN)
    return queue.get_or_start_job(
        actor, Step.PREPARE_RANKING, f"Preparing {corpus.name} for ranking", {"corpus": corpus.pk}
    )


def rank_by_passage(corpus: Corpus, passage: str) -> Ranking:
    if not passage.strip():
        raise UserError("Paste a passage to compare the documents with.")
    if len(passage) > MAX_PASSAGE_LENGTH:
        raise UserError(f"A passage may have up to {MAX_PASSAGE_LENGTH:,} characters, got {len(passage):,}.")
    space = _open_document_space(corpus)
    query = space.embed_texts([passage])
    if not query.any():
        raise UserError("None of this passage's content words is common enough in the corpus, so paste more.")
    return Ranking(space.index, space.rank_documents(query, MAX_RANKED_DOCUMENTS))


def rank_by_sense(actor: Actor, corpus: Corpus, sense: Sense, *, with_term: bool = True) -> Ranking:
    """Rank by `sense`. With `with_term`, rank only the term's documents, relative to its other senses."""
    space, term = _open_document_space(corpus), sense.term.rule
    texts_by_sense = {
        sense_id: [context.text for context in contexts[:: len(contexts) // _MAX_CONTEXTS_PER_SENSE + 1]]
        for sense_id, contexts in load_contexts_by_sense(actor, _MAX_CONTEXTS_PER_CARD, sense.term).items()
    }
    sense_texts = texts_by_sense.pop(sense.pk, [])
    query = space.embed_texts(sense_texts or [" ".join([sense.name, *sense.variants, sense.definition])])
    if not query.any():
        raise UserError("This corpus has too few of the words that describe this sense, so accept a card for it first.")
    if not with_term:
        return Ranking(space.index, space.rank_documents(query, MAX_RANKED_DOCUMENTS), term, len(sense_texts))
    competing_queries = [vector for vector in map(space.embed_texts, texts_by_sense.values()) if vector.any()]
    candidates = np.unique(find_occurrences(space.index, term).document)
    return Ranking(
        space.index,
        space.rank_documents(query, MAX_RANKED_DOCUMENTS, candidates, competing_queries),
        term,
        len(sense_texts),
        len(competing_queries),
    )


def export_ranking(actor: Actor, ranking: Ranking) -> Table:
    """Build the CSV table. Document ids identify notes, so only admins get them, and that is recorded."""
    document_numbers = [number for number, _ in ranking.top_documents]
    if actor.is_admin:
        record_activity(actor, "exported", f"the ids of {len(document_numbers):,} ranked documents")
    identifiers = ranking.index.read_column("id", document_numbers) if actor.is_admin else document_numbers
    rows = [(rank + 1, identifiers[rank], score) for rank, (_, score) in enumerate(ranking.top_documents)]
    return Table("ranked documents", ("rank", "document" if actor.is_admin else "number_in_corpus", "score"), rows)


def build_excerpts(ranking: Ranking, scored_documents: Sequence[tuple[int, float]]) -> list[Excerpt]:
    """Return an excerpt of each document around the term's first match, or else from its start."""
    excerpts = []
    for (number, score), document in zip(
        scored_documents,
        ranking.index.read_documents([document_number for document_number, _ in scored_documents]),
        strict=True,
    ):
        match = ranking.term.pattern.search(document.text) if ranking.term else None
        start, end = match.span() if match else (0, 0)
        right_width = _EXCERPT_LENGTH - min(start, _EXCERPT_LEFT_WIDTH)
        left, hit, right = split_window(document.text, start, end, _EXCERPT_LEFT_WIDTH, right_width)
        left = "…" * (start > _EXCERPT_LEFT_WIDTH) + left
        right += "…" * (end + right_width < len(document.text))
        description = f"{document.kind} {document.date}".strip()
        excerpts.append(Excerpt(number, score, document.id, description, left, hit, right))
    return excerpts


def _open_document_space(corpus: Corpus) -> DocumentSpace:
    space = DocumentSpace(Index(corpus.directory))
    if not space.is_prepared:
        raise UserError(f"An admin must first prepare {corpus.name} for ranking.")
    return space

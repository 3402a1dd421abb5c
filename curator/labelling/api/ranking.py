"""API operations that rank documents by a sense or a passage."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from curator.labelling import ranking
from curator.models import Job
from curator.web.api_operations import LazySequence, OperationRouter
from curator.web.api_schemas import DatabaseId, JobOut, RequestBody
from curator.web.lookups import get_corpus
from curator.web.tables import build_csv_response
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.senses import list_active_senses

operation = OperationRouter("ranking")


class Passage(RequestBody):
    passage: str


@operation("POST /corpora/{corpus_id}/prepare-ranking", JobOut, Role.ADMIN)
def prepare_ranking(actor: Actor, corpus_id: DatabaseId) -> Job:
    return ranking.start_preparation(actor, get_corpus(actor, corpus_id))


@operation("GET /corpora/{corpus_id}/ranking", list[ranking.Excerpt])
def rank_by_sense(actor: Actor, corpus_id: DatabaseId, sense_id: DatabaseId, with_term: bool = True) -> LazySequence:
    return _paginate_excerpts(_compute_sense_ranking(actor, corpus_id, sense_id, with_term))


@operation("POST /corpora/{corpus_id}/ranking", list[ranking.Excerpt])
def rank_by_passage(actor: Actor, corpus_id: DatabaseId, body: Passage) -> LazySequence:
    """The passage is neither stored nor logged."""
    return _paginate_excerpts(ranking.rank_by_passage(get_corpus(actor, corpus_id), body.passage))


@operation("GET /corpora/{corpus_id}/ranking/csv", bytes)
def download_ranking_by_sense(
    actor: Actor, corpus_id: DatabaseId, sense_id: DatabaseId, with_term: bool = True
) -> HttpResponse:
    """An admin gets the documents' ids, which is recorded. Others get their numbers in the corpus."""
    return build_csv_response(
        actor, ranking.export_ranking(actor, _compute_sense_ranking(actor, corpus_id, sense_id, with_term))
    )


@operation("POST /corpora/{corpus_id}/ranking/csv", bytes)
def download_ranking_by_passage(actor: Actor, corpus_id: DatabaseId, body: Passage) -> HttpResponse:
    result = ranking.rank_by_passage(get_corpus(actor, corpus_id), body.passage)
    return build_csv_response(actor, ranking.export_ranking(actor, result))


def _compute_sense_ranking(actor: Actor, corpus_id: int, sense_id: int, with_term: bool) -> ranking.Ranking:
    corpus, sense = get_corpus(actor, corpus_id), get_object_or_404(list_active_senses(actor), pk=sense_id)
    return ranking.rank_by_sense(actor, corpus, sense, with_term=with_term)


def _paginate_excerpts(result: ranking.Ranking) -> LazySequence:
    return LazySequence(result.top_documents, lambda page_items: ranking.build_excerpts(result, page_items))

"""Pages that rank documents. A passage is sent by POST, so it is in no URL, and it is not stored."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.views.decorators.http import require_POST

from curator.contexts.document_page import render_document
from curator.contexts.documents import open_document
from curator.labelling import ranking
from curator.web.access import project_view, redirect_to_referrer
from curator.web.tables import build_csv_response
from inventory.actor import Actor
from inventory.models import Role
from inventory.queries.corpora import list_project_corpora
from inventory.queries.senses import list_active_senses
from inventory.queries.terms import list_project_terms
from sensewright.errors import UserError

_PAGE_SIZE = 25


@project_view()
def rank_documents(request: HttpRequest, actor: Actor, sense_id: int | None = None) -> HttpResponse:
    sense = (
        None if sense_id is None else get_object_or_404(list_active_senses(actor).select_related("term"), pk=sense_id)
    )
    parameters = request.POST if request.method == "POST" else request.GET
    corpora_by_id = {str(corpus.pk): corpus for corpus in list_project_corpora(actor)}
    corpus = corpora_by_id.get(parameters.get("corpus", "")) or next(iter(corpora_by_id.values()), None)
    passage, with_term = request.POST.get("passage", ""), parameters.get("among") != "all"
    context: dict[str, Any] = {"sense": sense, "corpus": corpus, "corpora": corpora_by_id.values()}
    context |= {"passage": passage, "with_term": with_term}
    if corpus and not ranking.is_prepared(corpus):
        context |= {"needs_preparation": True, "job": ranking.get_latest_preparation(actor, corpus)}
    elif corpus and (sense or request.method == "POST"):
        try:
            if sense:
                result = ranking.rank_by_sense(actor, corpus, sense, with_term=with_term)
            else:
                result = ranking.rank_by_passage(corpus, passage)
        except UserError as error:
            context["error"] = str(error)
        else:
            if "csv" in parameters:
                return build_csv_response(actor, ranking.export_ranking(actor, result))
            page = Paginator(result.top_documents, _PAGE_SIZE).get_page(parameters.get("page"))
            context |= {"ranking": result, "page": page, "excerpts": ranking.build_excerpts(result, list(page))}
    return render(request, "labelling/ranking/page.html", context)


@project_view(Role.ADMIN)
@require_POST
def prepare_ranking(request: HttpRequest, actor: Actor, corpus_id: int) -> HttpResponse:
    ranking.start_preparation(actor, get_object_or_404(list_project_corpora(actor), pk=corpus_id))
    return redirect_to_referrer(request, actor.project.pk)


@project_view()
def show_ranked_document(
    request: HttpRequest, actor: Actor, corpus_id: int, document: int, term_id: int | None = None
) -> HttpResponse:
    corpus = get_object_or_404(list_project_corpora(actor), pk=corpus_id)
    term = None if term_id is None else get_object_or_404(list_project_terms(actor), pk=term_id)
    opened_document = open_document(actor, corpus, document)
    matches = term.rule.pattern.finditer(opened_document.text) if term else ()
    spans = [(*match.span(), match_index == 0) for match_index, match in enumerate(matches)]
    return render_document(request, opened_document, spans)


urlpatterns = [
    path("documents/", rank_documents, name="rank-by-passage"),
    path("senses/<int:sense_id>/documents/", rank_documents, name="rank-by-sense"),
    path("corpora/<int:corpus_id>/prepare-ranking/", prepare_ranking, name="prepare-ranking"),
    path("corpora/<int:corpus_id>/documents/<int:document>/", show_ranked_document, name="ranked-document"),
    path(
        "corpora/<int:corpus_id>/documents/<int:document>/<int:term_id>/", show_ranked_document, name="ranked-document"
    ),
]

"""A card's contexts, and the document that each comes from."""

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path

from curator.contexts.concordance import Concordance
from curator.contexts.document_page import render_document
from curator.contexts.documents import open_document
from curator.contexts.term_concordance import find_dated_occurrences
from curator.web.access import project_view
from curator.web.pagination import get_page
from induction.index import Index, Occurrences
from induction.results import Assignments
from inventory.actor import Actor
from inventory.models import Corpus
from inventory.queries.corpora import list_project_corpora
from inventory.queries.runs import list_project_candidates, list_project_term_runs
from inventory.queries.terms import list_project_terms

LINES_PER_CARD = 12
CONTEXT_SELECTORS = {
    "typical": Concordance.select_typical,
    "random": Concordance.select_random,
    "borderline": Concordance.select_borderline,
}


@project_view()
def show_card_contexts(request: HttpRequest, actor: Actor, candidate_id: int) -> HttpResponse:
    card = get_object_or_404(list_project_candidates(actor), pk=candidate_id)
    concordance = Concordance.load_for_actor(actor, card.term_run)
    sample = request.GET.get("sample", "all")
    page = None
    if sample in CONTEXT_SELECTORS:
        indexes = CONTEXT_SELECTORS[sample](concordance, card, LINES_PER_CARD)
    else:
        page = get_page(request, concordance.select_by_probability(card))
        indexes = np.asarray(page.object_list)
    context = {"card": card, "lines": concordance.read_lines(indexes), "page": page}
    return render(request, "review/lines.html", context)


@project_view()
def show_run_document(request: HttpRequest, actor: Actor, term_run_id: int, occurrence: int) -> HttpResponse:
    term_run = get_object_or_404(list_project_term_runs(actor), pk=term_run_id)
    if not term_run.occurrences:
        raise Http404
    occurrences = Concordance(term_run).assignments
    if occurrence >= len(occurrences.document):
        raise Http404
    number, start = int(occurrences.document[occurrence]), int(occurrences.start[occurrence])
    return _render_occurrence_document(request, actor, term_run.run.corpus, occurrences, number, start)


@project_view()
def show_term_document(
    request: HttpRequest, actor: Actor, term_id: int, corpus_id: int, number: int, start: int
) -> HttpResponse:
    term = get_object_or_404(list_project_terms(actor), pk=term_id)
    corpus = get_object_or_404(list_project_corpora(actor), pk=corpus_id)
    occurrences, _ = find_dated_occurrences(Index(corpus.directory), term.rule)
    return _render_occurrence_document(request, actor, corpus, occurrences, number, start)


def _render_occurrence_document(
    request: HttpRequest,
    actor: Actor,
    corpus: Corpus,
    occurrences: Assignments | Occurrences,
    number: int,
    selected_start: int,
) -> HttpResponse:
    indexes = np.flatnonzero(occurrences.document == number)
    if not len(indexes):
        raise Http404
    starts, ends = occurrences.start[indexes].tolist(), occurrences.end[indexes].tolist()
    spans = [(start, end, start == selected_start) for start, end in zip(starts, ends, strict=True)]
    return render_document(request, open_document(actor, corpus, number), spans)


urlpatterns = [
    path("cards/<int:candidate_id>/contexts/", show_card_contexts, name="card-contexts"),
    path("review/<int:term_run_id>/occurrences/<int:occurrence>/", show_run_document, name="document"),
    path(
        "terms/<int:term_id>/corpora/<int:corpus_id>/documents/<int:number>/<int:start>/",
        show_term_document,
        name="term-document",
    ),
]

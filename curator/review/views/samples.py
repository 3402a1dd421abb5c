"""Spot checks and audits. `static/sample.js` navigates a sample's contexts."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.views.decorators.http import require_POST

from curator.contexts.concordance import Concordance
from curator.contexts.sense_contexts import read_referenced_contexts
from curator.contexts.term_concordance import build_card_titles
from curator.review import sampling
from curator.web.access import parse_int_parameter, project_view
from curator.web.pagination import get_page
from curator.web.queued_requests import Token, parse_body, queued_view
from inventory.actions.checks import answer_check, delete_sample
from inventory.actor import Actor
from inventory.models import Answer, Candidate, Decision, Role, Sample
from inventory.occurrence_references import OccurrenceReference
from inventory.queries.checks import (
    compute_audit_result,
    compute_major_threshold,
    compute_spot_check_result,
    list_visible_samples,
)
from inventory.queries.corpora import list_project_corpora
from inventory.queries.runs import list_project_candidates
from inventory.queries.senses import list_senses_by_usage
from inventory.queries.terms import list_project_terms
from sensewright.errors import UserError


@dataclass(frozen=True)
class AnswerInput:
    check: int
    answer: str = ""
    sense: int | None = None
    token: Token = ""


@project_view()
def show_spot_checks(request: HttpRequest, actor: Actor, candidate_id: int) -> HttpResponse:
    card = get_object_or_404(list_project_candidates(actor), pk=candidate_id)
    if request.method == "POST":
        try:
            threshold = float(request.POST.get("threshold", ""))
        except ValueError:
            raise UserError("The threshold is a probability, from 0 to 1.") from None
        return redirect("sample", actor.project.pk, sampling.start_spot_check(actor, card, threshold).pk)
    sizes = sampling.count_by_threshold(actor, card)
    context = {
        "term": card.term_run.term,
        "card": card,
        "title": _get_card_title(actor, card),
        "populations": sizes,
        "threshold": next((threshold for threshold, size in sizes.items() if size >= sampling.SPOT_CHECK_SIZE), 0),
        "page": get_page(request, _list_samples_with_counts(actor).filter(candidate=card)),
    }
    return render(request, "review/samples/spot_check.html", context)


@project_view()
def show_term_samples(request: HttpRequest, actor: Actor, term_id: int) -> HttpResponse:
    term = get_object_or_404(list_project_terms(actor), pk=term_id)
    if request.method == "POST":
        actor.require_role(Role.ANNOTATOR)
        corpus = get_object_or_404(list_project_corpora(actor), pk=parse_int_parameter(request.POST, "corpus"))
        sample = sampling.start_audit(actor, term, corpus, parse_int_parameter(request.POST, "size") or 0)
        return redirect("sample", actor.project.pk, sample.pk)
    context = {
        "term": term,
        "corpora": list_project_corpora(actor),
        "page": get_page(request, _list_samples_with_counts(actor).filter(term=term)),
    }
    return render(request, "review/samples/audits.html", context)


@project_view()
def show_sample(request: HttpRequest, actor: Actor, sample_id: int) -> HttpResponse:
    sample = get_object_or_404(list_visible_samples(actor), pk=sample_id)
    checks = {
        OccurrenceReference(sample.corpus_id, check.document, check.start, check.end): check
        for check in sample.checks.all()
    }
    passages = read_referenced_contexts(actor, checks)
    context = {
        **_build_result_context(actor, sample),
        "term": sample.term,
        "title": _get_card_title(actor, sample.candidate) if sample.candidate else "",
        "checks": [(check, passages[reference]) for reference, check in checks.items() if reference in passages],
        "answers": _list_answers(sample),
        "senses": list_senses_by_usage(actor).filter(term=sample.term),
        "can_label": actor.can_review and sample.author == actor.user,
    }
    return render(request, "review/samples/sample.html", context)


@queued_view(Role.ANNOTATOR)
def submit_answer(request: HttpRequest, actor: Actor, sample_id: int) -> HttpResponse:
    sample = get_object_or_404(list_visible_samples(actor), pk=sample_id)
    body = parse_body(request, AnswerInput)
    answer_check(actor, get_object_or_404(sample.checks, pk=body.check), body.answer, body.sense, body.token)
    return build_answer_response(request, actor, sample)


def build_answer_response(request: HttpRequest, actor: Actor, sample: Sample) -> JsonResponse:
    """Return the estimates of `sample` as HTML."""
    context = _build_result_context(actor, sample)
    return JsonResponse({"result": render_to_string("review/samples/result.html", context, request)})


@project_view(Role.ANNOTATOR)
@require_POST
def discard_sample(request: HttpRequest, actor: Actor, sample_id: int) -> HttpResponse:
    sample = get_object_or_404(list_visible_samples(actor), pk=sample_id)
    delete_sample(actor, sample)
    return redirect("term-samples", actor.project.pk, sample.term_id)


def _list_answers(sample: Sample) -> list[dict[str, Any]]:
    """Return the answers to `sample` that are not undone, oldest first. The last answer to a check applies."""
    decisions = Decision.objects.filter(sample_check__sample=sample, undone_by=None).select_related("sense")
    return [
        {"token": decision.key, "check": decision.sample_check_id, "label": _get_answer_label(decision)}
        for decision in decisions.order_by("pk")
    ]


def _get_answer_label(decision: Decision) -> str:
    if decision.outcome == Answer.SENSE:
        return decision.sense.label if decision.sense else Answer.MISSING.label
    return Answer(decision.outcome).label if decision.outcome else ""


def _list_samples_with_counts(actor: Actor) -> QuerySet[Sample]:
    return list_visible_samples(actor).annotate(
        size=Count("checks"), labelled=Count("checks", filter=~Q(checks__answer=""))
    )


def _get_card_title(actor: Actor, card: Candidate) -> str:
    return build_card_titles(actor, Concordance.load_for_actor(actor, card.term_run)).get(
        card, "a card that has been merged"
    )


def _build_result_context(actor: Actor, sample: Sample) -> dict[str, Any]:
    if sample.candidate_id:
        return {
            "sample": sample,
            "spot_check": compute_spot_check_result(sample),
            "major_threshold": compute_major_threshold(sample),
        }
    return {"sample": sample, "audit": compute_audit_result(actor, sample)}


urlpatterns = [
    path("cards/<int:candidate_id>/spot-check/", show_spot_checks, name="spot-check"),
    path("terms/<int:term_id>/samples/", show_term_samples, name="term-samples"),
    path("samples/<int:sample_id>/", show_sample, name="sample"),
    path("samples/<int:sample_id>/answer/", submit_answer, name="answer-check"),
    path("samples/<int:sample_id>/discard/", discard_sample, name="discard-sample"),
]

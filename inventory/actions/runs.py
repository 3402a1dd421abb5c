from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max

from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actions.terms import save_terms
from inventory.actor import Actor
from inventory.models import Candidate, Corpus, Labelling, Run, TermRun
from sensewright import terms
from sensewright.errors import UserError

MAX_TERMS_PER_RUN = 50_000


@transaction.atomic
def create_run(
    actor: Actor,
    corpus: Corpus,
    rules: Sequence[terms.Term],
    settings: dict[str, Any],
    labelling: Labelling | None = None,
) -> Run:
    if not rules:
        raise UserError("A run needs at least one term.")
    if len(rules) > MAX_TERMS_PER_RUN:
        raise UserError(f"A run can have at most {MAX_TERMS_PER_RUN:,} terms, not {len(rules):,}.")
    terms_by_id = {term.pk: term for term in save_terms(actor, rules)}
    number = actor.project.runs.aggregate(last=Max("number", default=0))["last"] + 1
    run = actor.project.runs.create(
        number=number, corpus=corpus, settings=settings, created_by=actor.user, labelling=labelling
    )
    TermRun.objects.bulk_create(
        TermRun(
            run=run, term=term, spellings=term.spellings, match_case=term.match_case, reviewers=actor.project.reviewers
        )
        for term in terms_by_id.values()
    )
    return run


@transaction.atomic
def record_term_result(term_run: TermRun, status: str, occurrences: int, candidates: Sequence[Candidate]) -> None:
    """Store the result for `term_run`, unless an earlier attempt already has."""
    lock_project(term_run.run.project)
    card_count = sum(not candidate.leftover for candidate in candidates)
    pending = TermRun.objects.filter(pk=term_run.pk, status=TermRun.Status.PENDING)
    if pending.update(status=status, occurrences=occurrences, cards=card_count, open_cards=card_count):
        Candidate.objects.bulk_create(candidates)
        term = term_run.term
        if term.term_runs.count() > 1 or term.decisions.exists():
            project_decisions(term.project, term, update_coverage=True)

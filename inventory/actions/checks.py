"""Drawing a sample of occurrences, and labelling it."""

from collections.abc import Sequence

from django.db import transaction

from inventory.actions.decisions import append_decision, is_duplicate
from inventory.actions.projection import project_decisions
from inventory.actions.projects import lock_project
from inventory.actor import Actor
from inventory.models import Answer, Candidate, Check, Decision, Role, Sample
from inventory.queries.senses import get_term_sense, list_accepted_resolutions
from sensewright.errors import UserError

SPOT_CHECK_ANSWERS = (Answer.RIGHT, Answer.WRONG)
AUDIT_ANSWERS = (Answer.SENSE, Answer.MISSING, Answer.NOT_A_SENSE, Answer.UNCLEAR)


@transaction.atomic
def record_sample(actor: Actor, sample: Sample, spans: Sequence[Sequence[int]]) -> Sample:
    """Save `sample` with one check for each (document, start, end) in `spans`, which are in random order."""
    actor.require_role(Role.ANNOTATOR)
    sample.author = actor.authenticated_user
    sample.save()
    Check.objects.bulk_create(
        Check(sample=sample, document=document, start=start, end=end) for document, start, end in spans
    )
    return sample


@transaction.atomic
def answer_check(actor: Actor, check: Check, answer: str, sense_id: int | None = None, key: str = "") -> None:
    """Log `answer` for `check` with the idempotency `key`. An empty `answer` clears it."""
    actor.require_role(Role.ANNOTATOR)
    sample = check.sample
    if sample.author_id != actor.authenticated_user.pk:
        raise UserError("A sample is labelled by the person who drew it.")
    if answer and answer not in (SPOT_CHECK_ANSWERS if sample.candidate_id else AUDIT_ANSWERS):
        raise UserError(f"The answer '{answer}' is not valid for this kind of sample.")
    lock_project(actor.project)
    if is_duplicate(actor, key, sample_check=check):
        return
    sense = None
    if answer == Answer.SENSE:
        sense = get_term_sense(actor, sample.term_id, sense_id)
    elif answer and sample.candidate_id:
        card = Candidate.objects.get(pk=sample.candidate_id)
        resolutions = list_accepted_resolutions(actor)
        resolution = resolutions.filter(
            candidate=card.pk if hasattr(card, "resolution") else card.covering_card_id or 0
        ).first()
        sense = resolution.sense if resolution else None
    append_decision(actor, sample.term, Decision.Type.ANSWER, key, sample_check=check, outcome=answer, sense=sense)
    store_current_answer(check)
    project_decisions(actor.project, sample.term, update_coverage=True)


def store_current_answer(check: Check) -> None:
    """Copy the latest answer in the log that is not undone to `check`."""
    decision = check.decisions.filter(undone_by=None).order_by("pk").last()
    if decision and decision.outcome:
        check.answer, check.sense_id, check.answered_at = decision.outcome, decision.sense_id, decision.effective_at
    else:
        check.answer, check.sense_id, check.answered_at = "", None, None
    check.save(update_fields=["answer", "sense", "answered_at"])


@transaction.atomic
def delete_sample(actor: Actor, sample: Sample) -> None:
    """Hide `sample`, and stop its answers from labelling occurrences."""
    actor.require_role(Role.ANNOTATOR if sample.author_id == actor.authenticated_user.pk else Role.ADJUDICATOR)
    lock_project(actor.project)
    append_decision(actor, sample.term, Decision.Type.DISCARD, sample=sample)
    Sample.objects.filter(pk=sample.pk).update(is_discarded=True)
    project_decisions(actor.project, sample.term, update_coverage=True)

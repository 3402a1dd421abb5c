"""Spot checks and audits, and the estimates computed from their answers."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from math import ceil

from django.db.models import Exists, OuterRef, Q, QuerySet

from inventory.actor import Actor
from inventory.estimates import Estimate, estimate_count
from inventory.models import Answer, Check, Sample, Sense
from inventory.queries.senses import get_canonical_sense_ids, list_active_senses

MAX_MAJOR_THRESHOLD, MIN_MAJOR_THRESHOLD = 100, 10


def list_visible_samples(actor: Actor) -> QuerySet[Sample]:
    """Return the samples, newest first. Other users' spot checks are hidden while their verdicts are."""
    is_complete = Q(candidate__disputed=True) | Q(candidate__resolution__isnull=False)
    is_complete |= Q(candidate__covering_card__isnull=False) | Q(candidate__merged=True)
    is_shared = Q(candidate=None) | Q(candidate__term_run__reviewers=1) | is_complete
    samples = Sample.objects.filter(is_shared | Q(author=actor.user), term__project=actor.project, is_discarded=False)
    samples = samples.exclude(candidate__edit__is_undone=True)
    return samples.select_related("term", "corpus", "candidate", "author").order_by("-pk")


def list_answered_checks(actor: Actor) -> QuerySet[Check]:
    # With IN, the database lists all the project's samples even if the caller selects one term.
    is_visible = Exists(list_visible_samples(actor).filter(pk=OuterRef("sample")))
    checks = Check.objects.filter(is_visible, sample__term__project=actor.project).exclude(answer="")
    return checks.select_related("sample__candidate").order_by("answered_at", "pk")


@dataclass(frozen=True)
class SpotCheck:
    precision: Estimate
    is_major: bool | None  # None while the interval contains the threshold


@dataclass(frozen=True)
class Audit:
    senses: list[tuple[Sense, Estimate]]  # the senses in the sample, most frequent first
    unseen_sense_count: int  # known senses that are not in the sample
    unseen_estimate: Estimate  # applies to each unseen sense
    missing: Estimate
    not_a_sense: Estimate
    unclear: Estimate


def compute_spot_check_result(sample: Sample) -> SpotCheck | None:
    answers = Counter(sample.checks.exclude(answer="").values_list("answer", flat=True))
    if not answers:
        return None
    precision = estimate_count(answers[Answer.RIGHT], answers.total(), sample.population)
    threshold = compute_major_threshold(sample)
    return SpotCheck(
        precision, True if precision.lower_bound >= threshold else False if precision.upper_bound < threshold else None
    )


def compute_major_threshold(sample: Sample) -> int:
    """Return the count that makes a sense major: 100, after the paper, or a tenth of a rarer term's uses."""
    return min(MAX_MAJOR_THRESHOLD, max(MIN_MAJOR_THRESHOLD, ceil(sample.occurrences / 10)))


def compute_audit_result(actor: Actor, sample: Sample) -> Audit | None:
    """Return the estimates of `sample`. Labels follow merges, and a retired sense counts as missing."""
    canonical_ids, counts = get_canonical_sense_ids(actor, sample.term), Counter[int | str]()
    for answer, sense_id in sample.checks.exclude(answer="").values_list("answer", "sense"):
        counts[canonical_ids.get(sense_id, Answer.MISSING) if answer == Answer.SENSE else answer] += 1
    if not counts:
        return None
    estimate_hits = cache(lambda hits: estimate_count(hits, counts.total(), sample.population))
    senses = sorted(list_active_senses(actor).filter(term=sample.term), key=lambda sense: -counts[sense.pk])
    sense_estimates = [(sense, estimate_hits(counts[sense.pk])) for sense in senses if counts[sense.pk]]
    other_estimates = (estimate_hits(counts[answer]) for answer in (Answer.MISSING, Answer.NOT_A_SENSE, Answer.UNCLEAR))
    return Audit(sense_estimates, len(senses) - len(sense_estimates), estimate_hits(0), *other_estimates)

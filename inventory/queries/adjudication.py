"""Queries for adjudicators, restricted to cards that have all their verdicts."""

import hashlib
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from inventory.actor import Actor
from inventory.models import Candidate, Kind, Resolution, Role, Verdict
from inventory.queries.runs import list_project_candidates


@dataclass(frozen=True)
class VerdictOption:
    verdict: Verdict
    kind: Kind  # the outcome if it is upheld
    name: str


@dataclass(frozen=True)
class Case:
    opinions: list[VerdictOption]
    resolution: Resolution | None
    fingerprint: str


def list_complete_cases(actor: Actor) -> QuerySet[Candidate]:
    actor.require_role(Role.ADJUDICATOR)
    return list_project_candidates(actor).filter(Q(disputed=True) | Q(resolution__isnull=False)).order_by("pk")


def list_disputes(actor: Actor) -> QuerySet[Candidate]:
    return list_project_candidates(actor).filter(disputed=True).order_by("pk")


def list_name_conflicts(actor: Actor) -> QuerySet[Candidate]:
    """Return the cards resolved as a new sense that the reviewers named differently."""
    return list_complete_cases(actor).filter(resolution__names_differ=True, resolution__kind=Kind.NEW)


def list_adjudicated_cases(actor: Actor) -> QuerySet[Candidate]:
    return list_complete_cases(actor).filter(resolution__adjudicated=True).order_by("-resolution__decided_at")


def find_next_case(actor: Actor, after: Candidate | None = None) -> Candidate | None:
    """Return the next dispute after `after`, wrapping around, or else the next name conflict."""
    for cases in (list_disputes(actor), list_name_conflicts(actor)):
        other_cases = cases.exclude(pk=after.pk) if after else cases
        if case := (after and other_cases.filter(pk__gt=after.pk).first()) or other_cases.first():
            return case
    return None


def load_case(actor: Actor, card: Candidate) -> Case:
    """Return the verdicts and resolution of `card`, which must be in `list_complete_cases(actor)`."""
    actor.require_role(Role.ADJUDICATOR)
    resolution = Resolution.objects.filter(candidate=card).select_related("sense", "decided_by").first()
    verdicts = card.verdicts.select_related("user", "current_sense").order_by("user__username")
    options = [
        VerdictOption(verdict, Kind(verdict.current_kind), _get_option_name(verdict))
        for verdict in (verdicts if card.disputed or resolution else ())
    ]
    return Case(options, resolution, compute_fingerprint(card))


def compute_fingerprint(card: Candidate) -> str:
    """Return a hash that changes with any verdict or ruling on `card`."""
    tokens = list(card.verdicts.order_by("given_at", "pk").values_list("token", flat=True))
    decided_at = Resolution.objects.filter(candidate=card).values_list("decided_at", flat=True).first()
    return hashlib.sha256(repr([tokens, decided_at]).encode()).hexdigest()[:20]


def _get_option_name(verdict: Verdict) -> str:
    return verdict.current_sense.label if verdict.current_sense and verdict.current_kind != Kind.NEW else verdict.name

"""Storing what a term's decision log implies: verdicts, resolutions, sense statuses and card counts.

Nothing else writes these. They are recomputed from the whole log, which is why an undo restores them exactly.
Callers lock the project.
"""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db.models import Count, Exists, Model, OuterRef, Q, QuerySet

from inventory.actions.review_senses import ReviewSenseWriter
from inventory.models import BlindRating, Candidate, Kind, Project, Resolution, Term, TermRun, Verdict
from inventory.models.verdicts import CONTEXT_ADDING_KINDS
from inventory.queries.review import IS_REVIEWABLE, NEEDS_DECISION
from inventory.replay import CardState, TermReplay
from inventory.sense_registry import SenseRegistry
from inventory.signals import coverage_outdated
from sensewright.merging import normalize_sense_name

Row = TypeVar("Row", bound=Model)


def project_decisions(project: Project, term: Term, author: str = "", *, update_coverage: bool = False) -> None:
    """Bring the stored state of `term` up to date with its log. `author` is for the senses' history.

    `update_coverage` is for callers that have changed occurrences or their labels, which this cannot detect.
    """
    registry = SenseRegistry(term)
    replay, sense_writer = TermReplay(term, registry), ReviewSenseWriter(project, term, registry, author)
    replay.resolve_cards(sense_writer.accept_sense)
    update_coverage |= sense_writer.update_statuses(replay)
    states = list(replay.states.values())
    _freeze_ratings(replay)
    verdicts = Verdict.with_void.filter(candidate__term_run__term=term)
    _synchronize_rows(verdicts, ("candidate_id", "user_id"), _build_verdict_rows(replay))
    resolutions = Resolution.objects.filter(candidate__term_run__term=term)
    rows = (_build_resolution_row(state) for state in states if state.deciding)
    written, removed = _synchronize_rows(resolutions, ("candidate_id",), rows)
    changed_ids = {row.candidate_id for row in written}
    for state in states:
        is_disputed = state.is_complete and not state.deciding
        if state.card.disputed != is_disputed:
            Candidate.objects.filter(pk=state.card.pk).update(disputed=is_disputed)
            changed_ids.add(state.card.pk)
            update_coverage |= not state.is_complete
    changed_cards = Candidate.objects.filter(pk__in=changed_ids)
    changed_cards.update(coverage=Candidate.Coverage.NONE, covering_card=None)
    if update_coverage or removed or _may_cover_other_cards(term, changed_cards):
        coverage_outdated.send(Term, term=term)
    update_card_counts(term.term_runs.all())


def _may_cover_other_cards(term: Term, cards: QuerySet[Candidate]) -> bool:
    """Return False if `cards` are in their newest runs, so that the usual verdict reads no occurrences."""
    newer_runs = term.term_runs.filter(run__corpus=OuterRef("term_run__run__corpus"), pk__gt=OuterRef("term_run"))
    # A spot check's answers take the card's sense, also for contexts that have since moved to another card.
    has_moved_checks = Q(spot_checks__isnull=False, term_run__edits__isnull=False)
    return cards.filter(Exists(newer_runs) | Q(term_run__run__deleted_at__isnull=False) | has_moved_checks).exists()


def update_card_counts(term_runs: QuerySet[TermRun]) -> None:
    """Store the number of reviewable cards, and of undecided ones, on each of `term_runs`."""
    stored_counts = {pk: counts for pk, *counts in term_runs.values_list("pk", "cards", "open_cards")}
    cards = Candidate.objects.filter(IS_REVIEWABLE, term_run__in=term_runs).order_by().values_list("term_run")
    rows = cards.annotate(card_count=Count("pk"), open_count=Count("pk", filter=NEEDS_DECISION))
    current_counts = {pk: counts for pk, *counts in rows}
    for pk, counts in stored_counts.items():
        card_count, open_count = current_counts.get(pk, [0, 0])
        if counts != [card_count, open_count]:
            TermRun.objects.filter(pk=pk).update(cards=card_count, open_cards=open_count)


def _freeze_ratings(replay: TermReplay) -> None:
    for state in replay.states.values():
        verdicts = state.verdicts
        is_blind = len(verdicts) > 1 and all(verdict.is_blind for verdict in verdicts)
        is_rated = state.card.is_rated or all(verdict.is_carried for verdict in verdicts)  # type: ignore[attr-defined]
        if not (state.is_complete and is_blind) or is_rated:
            continue
        for verdict in verdicts:
            # Agreeing verdicts share one category, even if only one of them proposed the name.
            rated = verdicts[0] if state.deciding and not state.ruling else verdict
            kind = replay.get_current_kind(rated)
            sense = None if kind == Kind.NEW else replay.find_sense(rated)
            category = f"{kind}:{sense.pk if sense else ''}"
            BlindRating.objects.create(card=state.card, user=verdict.author, category=category)


def _build_verdict_rows(replay: TermReplay) -> Iterable[dict[str, Any]]:
    first_card_ids: dict[tuple[int, int, str], int] = {}  # by term run, author and proposed name
    verdicts = [
        (verdict, state) for state in replay.states.values() for verdict in state.verdicts + state.void_verdicts
    ]
    for verdict, state in sorted(verdicts, key=lambda pair: (pair[0].outcome == Kind.PARTLY, pair[0].effective_at)):
        card, is_void = state.card, verdict in state.void_verdicts
        kind, name, sense = verdict.outcome, verdict.name, replay.find_sense(verdict)
        if sense and sense.withdrawn:  # only this user still sees it, as a proposal
            name, sense = name or sense.label, None
        explicit_sense, first_card_id = sense if verdict.sense_id else None, card.pk
        if name and not (explicit_sense or is_void):
            proposal = (card.term_run_id, verdict.author_id, normalize_sense_name(name))
            first_card_id = first_card_ids.setdefault(proposal, card.pk)
            if kind in CONTEXT_ADDING_KINDS:
                kind = Kind.NEW if first_card_id == card.pk else Kind.WHOLLY
        yield {
            "candidate_id": card.pk,
            "user_id": verdict.author_id,
            "decision_id": verdict.pk,
            "kind": kind,
            "sense_id": explicit_sense and explicit_sense.pk,
            "name": name,
            "proposal_id": None if first_card_id == card.pk else first_card_id,
            "current_kind": replay.get_current_kind(verdict),
            "current_sense_id": sense and sense.pk,
            "comment": verdict.comment,
            "seconds": verdict.seconds,
            "carried": verdict.is_carried,
            "token": verdict.key,
            "given_at": verdict.created_at,
            "is_void": is_void,
        }


def _build_resolution_row(state: CardState) -> dict[str, Any]:
    last_decision = state.deciding[-1]
    names = {normalize_sense_name(decision.name) for decision in state.deciding if decision.name}
    return {
        "candidate_id": state.card.pk,
        "kind": state.kind,
        "sense_id": state.sense and state.sense.pk,
        "decided_by_id": last_decision.author_id,
        "decided_at": last_decision.created_at,
        "effective_at": state.effective_at,
        "token": "ruled" if state.ruling else last_decision.key,
        "adjudicated": bool(state.ruling),
        "reason": state.ruling.comment if state.ruling else "",
        "names_differ": state.kind == Kind.NEW and len(names) > 1,
        "carried": all(decision.is_carried for decision in state.deciding),
    }


def _synchronize_rows(
    stored: QuerySet[Row], key_fields: tuple[str, ...], expected: Iterable[dict[str, Any]]
) -> tuple[list[Row], list[Row]]:
    """Make `stored` equal to `expected`, matched by `key_fields`. Return the written and the deleted rows."""
    remaining = {tuple(getattr(row, name) for name in key_fields): row for row in stored}
    written = []
    for values in expected:
        row = remaining.pop(tuple(values[name] for name in key_fields), None)
        if row is None or any(getattr(row, name) != value for name, value in values.items()):
            written.append(stored.model(pk=row and row.pk, **values))
            written[-1].save()
    for row in remaining.values():
        row.delete()
    return written, list(remaining.values())

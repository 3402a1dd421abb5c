"""The review state that is visible to one user."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, Q, QuerySet

from inventory.actor import Actor
from inventory.models import Candidate, Kind, Resolution, TermRun, Verdict

_IS_COMPLETE = Q(disputed=True) | Q(resolution__isnull=False)
_IS_CURRENT = Q(term_run__run__corpus__deleted_at=None, size__gt=0) & ~Q(coverage=Candidate.Coverage.SUPERSEDED)
# A card that is superseded, or whose contexts were all deleted, counts only if it has all its verdicts.
IS_REVIEWABLE = Q(leftover=False, merged=False) & (_IS_CURRENT | _IS_COMPLETE)
NEEDS_DECISION = Q(resolution=None) & (Q(coverage=Candidate.Coverage.NONE) | Q(disputed=True))
IS_UNDECIDED = IS_REVIEWABLE & NEEDS_DECISION
IS_COVERED = IS_REVIEWABLE & Q(resolution=None, disputed=False, coverage=Candidate.Coverage.DECIDED)
DISPUTED = "disputed"


@dataclass(frozen=True)
class VerdictStatus:
    """A card's verdict or resolution, as one user sees it."""

    kind: str  # a `Kind`, `DISPUTED` or a `Candidate.Coverage`
    sense: int | None  # a sense id or, for a proposal, the negated id of its first card
    name: str
    by: str
    token: str
    comment: str = ""
    carried: bool = False  # decisions on other cards cover its occurrences
    locked: str = ""  # the reason that the user cannot judge the card, or empty


def load_verdict_statuses(actor: Actor, term_run: TermRun) -> dict[int, VerdictStatus]:
    """Return the statuses by card id. Cards that are still open to `actor` are omitted.

    In blind review, only a ruling overrides the actor's own verdict.
    """
    is_blind, statuses = term_run.reviewers > 1, {}
    user_verdicts = Verdict.objects.filter(candidate__term_run=term_run, user=actor.user_id or 0)
    verdicts = {verdict.candidate_id: verdict for verdict in user_verdicts.select_related("user", "current_sense")}
    term_resolutions = Resolution.objects.filter(candidate__term_run__term=term_run.term_id)
    resolutions = {row.candidate_id: row for row in term_resolutions.select_related("sense", "decided_by")}
    cards = term_run.candidates.filter(merged=False).values_list("pk", "disputed", "coverage", "covering_card")
    for card_id, is_disputed, coverage, covering_card_id in cards:
        resolution, verdict = resolutions.get(card_id), verdicts.get(card_id)
        if resolution and (resolution.adjudicated or not (is_blind and verdict)):
            statuses[card_id] = _build_resolution_status(resolution, verdict, is_blind)
        elif verdict:
            statuses[card_id] = _build_verdict_status(verdict)
        elif covering_resolution := resolutions.get(covering_card_id or 0) if not is_disputed else None:
            status = _build_resolution_status(covering_resolution, None, is_blind)
            kind = Kind.WHOLLY if status.kind == Kind.NEW else status.kind
            statuses[card_id] = replace(status, kind=kind, token="", carried=True, locked="")
        elif is_disputed or covering_card_id:
            statuses[card_id] = VerdictStatus(DISPUTED, None, "", "", "", locked="This card is with an adjudicator.")
        elif coverage:
            statuses[card_id] = VerdictStatus(coverage, None, "", "", "")
    return statuses


def load_statuses_and_proposals(actor: Actor, term_run: TermRun) -> tuple[dict[int, VerdictStatus], dict[int, str]]:
    """Return the statuses, and the names of the actor's proposals by `VerdictStatus.sense`."""
    statuses = load_verdict_statuses(actor, term_run)
    return statuses, {
        -card_id: status.name
        for card_id, status in sorted(statuses.items())
        if status.kind == Kind.NEW and status.sense == -card_id
    }


def list_pending_user_verdicts(actor: Actor) -> QuerySet[Verdict]:
    verdicts = Verdict.objects.filter(user=actor.user_id or 0, candidate__term_run__run__project=actor.project)
    return verdicts.filter(candidate__resolution=None, candidate__coverage=Candidate.Coverage.NONE)


def list_visible_verdicts(actor: Actor) -> QuerySet[Verdict]:
    """Return the actor's verdicts, and those on cards that have all their verdicts. Admins see no more."""
    is_complete = Q(candidate__disputed=True) | Q(candidate__resolution__isnull=False)
    verdicts = Verdict.with_void.filter(candidate__term_run__run__project=actor.project)
    return verdicts.filter(Q(user=actor.user) | is_complete | Q(is_void=True, decision__is_blind=False))


def is_blind_review_pending(term_run: TermRun) -> bool:
    return term_run.reviewers > 1 and term_run.candidates.filter(IS_UNDECIDED, disputed=False).exists()


def list_open_cards(actor: Actor) -> QuerySet[Candidate]:
    """Return the cards that need a verdict and have none from `actor`."""
    user_verdicts = Verdict.objects.filter(candidate=OuterRef("pk"), user=actor.user_id or 0)
    cards = Candidate.objects.filter(IS_UNDECIDED, ~Exists(user_verdicts), disputed=False)
    return cards.filter(term_run__run__project=actor.project)


def mask_suggestions(actor: Actor, cards: Iterable[Candidate]) -> list[Candidate]:
    """Clear the suggestion fields of `cards` if the project hides them. Do not save the returned cards."""
    masked_cards = list(cards)
    for card in masked_cards if actor.project.hide_suggestions else ():
        card.name, card.name_source, card.name_support = "", "", 0
        card.matches, card.likely_new, card.twin_of = [], None, None
    return masked_cards


def _build_resolution_status(resolution: Resolution, user_verdict: Verdict | None, is_blind: bool) -> VerdictStatus:
    lock_reason = "This card has been settled by its reviewers." if is_blind else ""
    return VerdictStatus(
        kind=resolution.kind,
        sense=resolution.sense_id,
        name=resolution.sense.label if resolution.sense else "",
        by="its reviewers" if is_blind and not resolution.adjudicated else resolution.decided_by.username,
        token=resolution.token,
        comment=user_verdict.comment if user_verdict else "",
        carried=resolution.carried,
        locked="An adjudicator has decided this card." if resolution.adjudicated else lock_reason,
    )


def _build_verdict_status(verdict: Verdict) -> VerdictStatus:
    sense = verdict.current_sense
    proposal_id = -(verdict.proposal_id or verdict.candidate_id) if verdict.name else None
    return VerdictStatus(
        kind=verdict.kind,
        sense=sense.pk if sense else proposal_id,
        name=sense.label if sense and not (verdict.name and sense.depends_on_verdicts) else verdict.name,
        by=verdict.user.username,
        token=verdict.token,
        comment=verdict.comment,
        carried=verdict.carried,
    )

"""Inter-annotator agreement on the cards that several users reviewed blind."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations

from inventory.actor import Actor
from inventory.agreement import compute_cohens_kappa, compute_krippendorffs_alpha
from inventory.models import BlindRating, Resolution, Run
from inventory.queries.review import list_visible_verdicts


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    cards: int
    observed: float
    kappa: float | None


@dataclass(frozen=True)
class Agreement:
    """Two verdicts agree if they have the same kind and refer to the same sense."""

    cards: int
    observed: float | None  # the share of cards on which all agreed
    alpha: float | None
    alpha_of_kinds: float | None  # ignores the sense
    pairs: tuple[Pair, ...]

    @property
    def kappa(self) -> float | None:
        """The mean over reviewer pairs, weighted by their number of shared cards."""
        weighted = [(pair.kappa, pair.cards) for pair in self.pairs if pair.kappa is not None]
        return (
            sum(kappa * weight for kappa, weight in weighted) / sum(weight for _, weight in weighted)
            if weighted
            else None
        )


@dataclass(frozen=True)
class ReviewStatement:
    """The reviewers, adjudicators and agreement that a release reports."""

    reviewers: tuple[str, ...]
    adjudicators: tuple[str, ...]
    cards: int  # reviewed blind by several users; the measures below cover these
    observed: float | None
    kappa: float | None
    alpha: float | None


def compute_agreement(actor: Actor, run: Run | None = None) -> Agreement:
    rows = BlindRating.objects.filter(card__term_run__run__project=actor.project)
    rows = rows.filter(card__term_run__run=run) if run else rows
    ratings_by_card: dict[int, dict[str, str]] = defaultdict(dict)
    for card_id, username, rating in rows.order_by("pk").values_list("card", "user__username", "category").iterator():
        ratings_by_card[card_id][username] = rating
    rating_pairs = defaultdict(list)
    for ratings in ratings_by_card.values():
        for first, second in combinations(sorted(ratings), 2):
            rating_pairs[first, second].append((ratings[first], ratings[second]))
    units = [list(ratings.values()) for ratings in ratings_by_card.values() if len(ratings) > 1]
    return Agreement(
        cards=len(units),
        observed=Counter(len(set(unit)) for unit in units)[1] / len(units) if units else None,
        alpha=compute_krippendorffs_alpha(units),
        alpha_of_kinds=compute_krippendorffs_alpha([rating.partition(":")[0] for rating in unit] for unit in units),
        pairs=tuple(
            Pair(*usernames, len(pairs), sum(a == b for a, b in pairs) / len(pairs), compute_cohens_kappa(pairs))
            for usernames, pairs in sorted(rating_pairs.items())
        ),
    )


def build_review_statement(actor: Actor) -> ReviewStatement:
    verdicts = list_visible_verdicts(actor).filter(candidate__resolution__isnull=False, is_void=False)
    rulings = Resolution.objects.filter(candidate__term_run__run__project=actor.project, adjudicated=True)
    agreement = compute_agreement(actor)
    return ReviewStatement(
        reviewers=tuple(sorted(verdicts.values_list("user__username", flat=True).distinct())),
        adjudicators=tuple(sorted(rulings.values_list("decided_by__username", flat=True).distinct())),
        cards=agreement.cards,
        observed=agreement.observed,
        kappa=agreement.kappa,
        alpha=agreement.alpha,
    )

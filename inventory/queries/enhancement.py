"""The effect of resolutions on the inventory: Table 5 of Dong and Wang."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

from django.db.models import Q

from inventory.actor import Actor
from inventory.models import Candidate, Kind, Run, Sense, Term
from inventory.models.verdicts import CONTEXT_ADDING_KINDS
from inventory.queries.review import IS_COVERED
from inventory.queries.runs import list_project_term_runs
from inventory.queries.senses import list_active_senses
from inventory.queries.terms import list_project_terms


@dataclass(frozen=True)
class TermEnhancement:
    term: Term
    existing: list[Sense]  # the active senses that are not `Sense.is_new`
    overlapping: list[Sense]  # the existing senses that some card matches, wholly or partly
    new: list[Sense]
    unclear: int
    open_cards: int

    @property
    def unmatched(self) -> list[Sense]:
        return [sense for sense in self.existing if sense not in self.overlapping]

    @property
    def overlap(self) -> float | None:
        return len(self.overlapping) / len(self.existing) if self.existing else None


@dataclass(frozen=True)
class Enhancement:
    terms: list[TermEnhancement]  # terms with a resolution
    unreviewed: int

    @property
    def mean_overlap(self) -> float | None:
        overlaps = [term.overlap for term in self.terms if term.overlap is not None]
        return fmean(overlaps) if overlaps else None

    @property
    def terms_that_gained(self) -> int:
        return sum(bool(term.new) for term in self.terms)

    @property
    def new_senses(self) -> int:
        return sum(len(term.new) for term in self.terms)

    @property
    def unfinished_term_count(self) -> int:
        return sum(bool(term.open_cards) for term in self.terms)


def compute_enhancement(actor: Actor, run: Run | None = None) -> Enhancement:
    """Compute the table for `run`, or all runs. A new sense is new in each run that finds it."""
    term_runs = list_project_term_runs(actor).filter(run=run) if run else list_project_term_runs(actor)
    cards = Candidate.objects.filter(term_run__in=term_runs, merged=False).order_by()
    resolved_cards = cards.exclude(resolution=None)
    covered_cards = cards.filter(IS_COVERED, covering_card__resolution__isnull=False)
    outcomes, started_corpora = defaultdict(list), set()
    for queryset, path in ((resolved_cards, "resolution"), (covered_cards, "covering_card__resolution")):
        for term_id, corpus_id, kind, sense_id in queryset.values_list(
            "term_run__term", "term_run__run__corpus", f"{path}__kind", f"{path}__sense"
        ):
            started_corpora.add((term_id, corpus_id))
            if run or queryset is resolved_cards:  # over all runs, the covering card has been counted
                outcomes[term_id].append((kind, sense_id))

    reviewed_terms = list_project_terms(actor).filter(
        Q(pk__in=resolved_cards.values("term_run__term")) | Q(pk__in=covered_cards.values("term_run__term"))
    )
    senses_by_term = defaultdict(list)
    senses = list_active_senses(actor).filter(term__in=reviewed_terms)
    for sense in senses.defer("profile", "variants", "sources", "definition", "other_concepts", "unedited"):
        senses_by_term[sense.term_id].append(sense)
    open_cards: Counter[int] = Counter()
    for term_id, corpus_id, count in term_runs.filter(open_cards__gt=0).values_list(
        "term", "run__corpus", "open_cards"
    ):
        if (term_id, corpus_id) in started_corpora:  # a review that has not started is not unfinished
            open_cards[term_id] += count

    rows = []
    for term in reviewed_terms:
        matched_ids = {sense_id for _, sense_id in outcomes[term.pk]}
        accepted_ids = {sense_id for kind, sense_id in outcomes[term.pk] if kind in CONTEXT_ADDING_KINDS}
        existing = [sense for sense in senses_by_term[term.pk] if not sense.is_new]
        rows.append(
            TermEnhancement(
                term=term,
                existing=existing,
                overlapping=[sense for sense in existing if sense.pk in matched_ids],
                new=[
                    sense for sense in senses_by_term[term.pk] if sense.is_new and (not run or sense.pk in accepted_ids)
                ],
                unclear=sum(kind == Kind.UNCLEAR for kind, _ in outcomes[term.pk]),
                open_cards=open_cards[term.pk],
            )
        )
    return Enhancement(rows, (term_runs if run else list_project_terms(actor)).count() - len(rows))

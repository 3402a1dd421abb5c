"""The sizes of a project's inventory and corpora: Table 1 of Dong and Wang."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q

from inventory.actor import Actor
from inventory.models import Corpus, TermRun
from inventory.queries.corpora import list_project_corpora
from inventory.queries.runs import list_active_term_runs
from inventory.queries.terms import list_project_terms


@dataclass(frozen=True)
class TermSize:
    name: str
    senses: int
    contexts: int


def compute_term_sizes(actor: Actor) -> list[TermSize]:
    is_active, is_merged = Q(senses__retired=False), Q(senses__merged_into__isnull=False)
    terms = list_project_terms(actor).annotate(
        sense_count=Count("senses", distinct=True, filter=is_active),
        context_count=Count("senses__contexts", filter=is_active | is_merged),
    )
    return [TermSize(*row) for row in terms.values_list("name", "sense_count", "context_count")]


def count_occurrences_by_corpus(actor: Actor) -> list[tuple[Corpus, list[int]]]:
    """Return each corpus with the occurrence count of each term, from the latest run that covered it."""
    counts: dict[int, dict[int, int]] = defaultdict(dict)
    term_runs = list_active_term_runs(actor).exclude(status=TermRun.Status.PENDING)
    for corpus_id, term_id, occurrences in term_runs.values_list("run__corpus", "term", "occurrences"):
        counts[corpus_id][term_id] = occurrences
    return [(corpus, list(counts[corpus.pk].values())) for corpus in list_project_corpora(actor)]

"""Removing deleted documents from spot checks and audits.

The remaining checks are a random sample of the remaining population, so estimates stay valid once both are reduced.
"""

import numpy as np

from curator.contexts.concordance import Concordance
from curator.deletion.services import DeletionTarget
from induction.index import Index, find_occurrences
from inventory.actions.erasure import shrink_sample
from inventory.actor import Actor
from inventory.models import Sample


def count_remaining_populations(target: DeletionTarget) -> dict[Sample, int]:
    """Return each sample's population without `target`. Call it before the documents leave the index."""
    index, numbers = Index(target.corpus.directory), target.get_numbers()
    return {
        sample: int(np.isin(_find_population_documents(sample, index), numbers, invert=True).sum())
        for sample in Sample.objects.filter(corpus=target.corpus)
    }


def update_samples(actor: Actor, target: DeletionTarget, populations: dict[Sample, int]) -> None:
    """Delete the checks in the documents of `target`, and store `populations`. Run counts must be up to date."""
    numbers = target.get_numbers()
    for sample, population in populations.items():
        checks = np.array(sample.checks.values_list("pk", "document"), np.int64).reshape(-1, 2)
        deleted_check_ids = checks[np.isin(checks[:, 1], numbers), 0].tolist()
        shrink_sample(actor, sample, deleted_check_ids, population)


def _find_population_documents(sample: Sample, index: Index) -> np.ndarray:
    """Return the document number of each remaining occurrence that `sample` was drawn from."""
    if (card := sample.candidate) is None:
        # Documents that were imported after the draw have the highest numbers.
        return np.sort(find_occurrences(index, sample.term.rule).document)[: sample.population]
    edits = card.term_run.edits.filter(made_at__lte=sample.drawn_at).order_by("pk")
    assignments = Concordance(card.term_run, edits, index).assignments
    is_eligible = (assignments.candidate == card.position) & (assignments.p >= np.float32(sample.threshold))
    return assignments.document[is_eligible]

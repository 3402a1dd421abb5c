"""Updating the stored counts of a corpus's runs after a deletion."""

import numpy as np
from django.db import transaction

from curator.contexts.concordance import Concordance, is_document_deleted
from induction.index import Index
from inventory.actions.erasure import save_counts
from inventory.actor import Actor
from inventory.models import Corpus
from inventory.moves import unpack_moves
from inventory.queries.runs import list_project_term_runs
from sensewright.progress import ProgressCallback


def update_run_counts(actor: Actor, corpus: Corpus, index: Index, progress: ProgressCallback) -> None:
    """Count each term's and card's occurrences in the documents that `index` still holds."""
    corpus_term_runs = list(list_project_term_runs(actor).filter(run__corpus=corpus, occurrences__gt=0))
    for run_index, term_run in enumerate(corpus_term_runs):
        progress("Updating counts", run_index, len(corpus_term_runs))
        original = Concordance(term_run, index=index).assignments
        live_mask = ~is_document_deleted(index, original.document)
        if live_mask.sum() == term_run.occurrences:
            continue
        with transaction.atomic():
            edited = Concordance(term_run, term_run.edits.order_by("pk"), index).assignments
            cards = list(term_run.candidates.select_related("edit"))
            for card in cards:
                positions = original.candidate
                if card.edit:
                    moves = unpack_moves(card.edit.moves)
                    positions = moves["position"][live_mask[moves["occurrence"]]]
                # A size of 0 closes the card, so contexts that were moved to it count if no other is left.
                card.size = int(np.sum(positions == card.position) or np.sum(edited.candidate == card.position))
            save_counts(actor, term_run, int(live_mask.sum()), cards)

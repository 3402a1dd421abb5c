"""Compares how two runs partition the occurrences of a term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from curator.web.tables import Table
from induction.index import pack_occurrence_keys
from induction.pipeline.result_store import load_assignments
from inventory.actor import Actor
from inventory.models import Candidate, Kind, TermRun
from inventory.queries.review import DISPUTED, load_verdict_statuses, mask_suggestions

_HEADER = (
    *("term", "run", "card", "name", "occurrences", "share", "profile", "verdict"),
    *("closest_card_in_other_run", "occurrences_shared_with_it"),
)
_VERDICT_LABELS = {**dict(Kind.choices), **dict(Candidate.Coverage.choices), DISPUTED: "Disputed"}


@dataclass(frozen=True)
class CardRow:
    card: Candidate
    name: str
    verdict: str


def count_shared_occurrences(left: TermRun, right: TermRun) -> np.ndarray | None:
    """Return the contingency table, with shape (left cards, right cards), or None if the corpora differ."""
    if left.run.corpus_id != right.run.corpus_id:
        return None
    assignments = [load_assignments(term_run.assignments_file) for term_run in (left, right)]
    keys = [pack_occurrence_keys(side.document, side.start) for side in assignments]
    _, left_indices, right_indices = np.intersect1d(keys[0], keys[1], return_indices=True)
    shared_counts = np.zeros([side.candidates.filter(edit=None).count() for side in (left, right)], dtype=int)
    np.add.at(shared_counts, (assignments[0].candidate[left_indices], assignments[1].candidate[right_indices]), 1)
    return shared_counts


def list_card_rows(actor: Actor, term_run: TermRun) -> list[CardRow]:
    """Return a row for each card that the method produced, excluding those created by edits."""
    statuses, rows = load_verdict_statuses(actor, term_run), []
    for card in mask_suggestions(actor, term_run.candidates.filter(edit=None)):
        status = statuses.get(card.pk)
        name = status.name if status and status.kind != Kind.PARTLY else ""
        name = "Fits no sense" if card.leftover else name or card.name or " ".join(card.profile[:3])
        rows.append(CardRow(card, name, _VERDICT_LABELS[status.kind] if status else ""))
    return rows


def build_comparison_table(sides: list[tuple[TermRun, list[CardRow]]], shared_counts: np.ndarray | None) -> Table:
    (left, _), (right, _) = sides
    return Table(
        f"{left.term.name} runs {left.run.number} {right.run.number}", _HEADER, _iter_table_rows(sides, shared_counts)
    )


def _iter_table_rows(
    sides: list[tuple[TermRun, list[CardRow]]], shared_counts: np.ndarray | None
) -> Iterator[Sequence[object]]:
    for axis, (term_run, rows) in enumerate(sides):
        for row in rows:
            card = row.card
            counts = np.zeros(1) if shared_counts is None else shared_counts.take(card.position, axis=axis)
            closest_cells = (int(counts.argmax()) + 1, int(counts.max())) if counts.any() else (None, None)
            card_cells = (card.position + 1, row.name, card.size, card.share, " ".join(card.profile), row.verdict)
            yield term_run.term.name, term_run.run.label, *card_cells, *closest_cells

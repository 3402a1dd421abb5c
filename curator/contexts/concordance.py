"""A term run's occurrences: the assignments file with card edits applied."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from induction.index import Index, Occurrences, find_occurrences, pack_occurrence_keys, resolve_documents
from induction.pipeline.result_store import load_assignments
from inventory.actor import Actor
from inventory.models import Candidate, CardEdit, TermRun
from inventory.moves import NO_CARD_POSITION, unpack_moves
from inventory.occurrence_references import OccurrenceReference
from inventory.queries.card_edits import list_visible_edits

LINE_WIDTH = 130


@dataclass(frozen=True)
class ConcordanceLine:
    occurrence: int  # index into the assignments
    left: str
    hit: str
    right: str
    p: float
    is_checked: bool  # a user has moved it to its card


class Concordance:
    """The `select_` methods return indexes into `assignments`. Without `edits`, it is the method's output."""

    def __init__(self, term_run: TermRun, edits: Iterable[CardEdit] = (), index: Index | None = None) -> None:
        self.term_run, self.edits = term_run, list(edits)
        self.index = index or Index(term_run.run.corpus.directory)
        self.assignments = assignments = load_assignments(term_run.assignments_file)
        self.moved_at: dict[int, datetime] = {}  # by occurrence index
        self.struck: dict[int, tuple[int, datetime]] = {}  # (card position, time) by occurrence index
        for edit in self.edits:
            self._apply_edit(edit)
        assignments.document[:] = resolve_documents(
            self.index, assignments.document, assignments.start, assignments.end
        )
        assignments.candidate[is_document_deleted(self.index, assignments.document)] = NO_CARD_POSITION

    @classmethod
    def load_for_actor(cls, actor: Actor, term_run: TermRun, index: Index | None = None) -> "Concordance":
        return cls(term_run, list_visible_edits(actor).filter(term_run=term_run), index)

    def list_cards(self) -> list[Candidate]:
        """Return the current cards in display order. Their `size` reflects edits and must not be saved."""
        cards = list(self.term_run.candidates.all())
        sizes = np.bincount(self.assignments.candidate + 1, minlength=cards[-1].position + 2)[1:]
        return _arrange_cards(cards, self.edits, {card.pk: int(sizes[card.position]) for card in cards})

    def get_keys(self, indexes: np.ndarray | slice) -> np.ndarray:
        """Return keys that identify the occurrences at `indexes` in any run on this corpus."""
        return pack_occurrence_keys(self.assignments.document[indexes], self.assignments.start[indexes])

    def build_reference(self, index: int) -> OccurrenceReference:
        assignments = self.assignments
        document, start, end = (
            int(array[index]) for array in (assignments.document, assignments.start, assignments.end)
        )
        return OccurrenceReference(self.term_run.run.corpus_id, document, start, end)

    def select_members(self, card: Candidate) -> np.ndarray:
        return np.flatnonzero(self.assignments.candidate == card.position)

    def select_by_probability(self, card: Candidate) -> np.ndarray:
        members = self.select_members(card)
        return members[np.argsort(-self.assignments.p[members], kind="stable")]

    def select_typical(self, card: Candidate, count: int) -> np.ndarray:
        return self.select_across_documents(self.select_by_probability(card), count)

    def select_borderline(self, card: Candidate, count: int) -> np.ndarray:
        return self.select_across_documents(self.select_by_probability(card)[::-1], count)

    def select_random(self, card: Candidate, count: int) -> np.ndarray:
        members = self.select_members(card)
        return np.random.default_rng().choice(members, min(count, len(members)), replace=False)

    def read_lines(self, indexes: np.ndarray) -> list[ConcordanceLine]:
        assignments = self.assignments
        snippets = self.index.read_snippets(
            assignments.document[indexes], assignments.start[indexes], assignments.end[indexes], LINE_WIDTH
        )
        return [
            ConcordanceLine(
                occurrence,
                snippet.left,
                snippet.hit,
                snippet.right,
                float(assignments.p[occurrence]),
                occurrence in self.moved_at,
            )
            for occurrence, snippet in zip(indexes.tolist(), snippets, strict=True)
        ]

    def select_across_documents(self, indexes: np.ndarray, count: int) -> np.ndarray:
        """Select `count` of `indexes`, distinct documents first, so that one cannot fill a card."""
        head = indexes[: 50 * count]
        is_repeat = np.ones(len(head), dtype=bool)
        is_repeat[np.unique(self.assignments.document[head], return_index=True)[1]] = False
        return head[np.sort(np.argsort(is_repeat, kind="stable")[:count])]

    def _apply_edit(self, edit: CardEdit) -> None:
        assignments, source_position = self.assignments, edit.source.position
        if edit.kind == CardEdit.Kind.MERGE and edit.target:
            assignments.candidate[assignments.candidate == source_position] = edit.target.position
            for occurrence, (position, struck_at) in self.struck.items():
                if position == source_position:
                    self.struck[occurrence] = edit.target.position, struck_at
            return
        moves = unpack_moves(edit.moves)
        assignments.candidate[moves["occurrence"]] = moves["position"]
        assignments.p[moves["occurrence"]] = moves["p"]
        if edit.kind == CardEdit.Kind.MOVE:
            self.moved_at.update(dict.fromkeys(moves["occurrence"].tolist(), edit.made_at))
        elif edit.kind == CardEdit.Kind.STRIKE:
            self.struck.update(dict.fromkeys(moves["occurrence"].tolist(), (source_position, edit.made_at)))


def list_current_cards(actor: Actor, term_run: TermRun) -> list[Candidate]:
    """Like `Concordance.list_cards`, but reads the assignments only if an edit or removal can have changed a size."""
    corpus, edits = term_run.run.corpus, list(list_visible_edits(actor).filter(term_run=term_run))
    index = Index(corpus.directory)
    if edits or corpus.documents != index.document_count:
        return Concordance(term_run, edits, index).list_cards()
    return _arrange_cards(list(term_run.candidates.all()), edits, {})


def _arrange_cards(cards: list[Candidate], edits: list[CardEdit], sizes: dict[int, int]) -> list[Candidate]:
    """Return the visible `cards` in display order. `sizes`, by card id, replace the stored sizes."""
    edits_by_id = {edit.pk: edit for edit in edits}
    # Hide the cards that a deletion has emptied, unless they have a verdict.
    empty_ids = {card.pk for card in cards if not card.size and not card.verdicts.exists()}
    # A card that an edit created sorts directly after its source card.
    sort_keys: dict[int, tuple[int, ...]] = {}
    for card in cards:
        card.size = sizes.get(card.pk, card.size)
        if card.edit_id is None:
            sort_keys[card.pk] = (card.position,)
        elif card.edit_id in edits_by_id:
            card.edit = edits_by_id[card.edit_id]
            sort_keys[card.pk] = (*sort_keys.get(card.edit.source_id, ()), card.position)
    visible_cards = [card for card in cards if card.pk in sort_keys and not card.merged]
    visible_cards = [card for card in visible_cards if card.pk not in empty_ids] or visible_cards
    positions = {card.position for card in visible_cards}
    for card in visible_cards:
        card.twin_of = card.twin_of if card.twin_of in positions else None
    return sorted(visible_cards, key=lambda card: (card.leftover, sort_keys[card.pk]))


def is_document_deleted(index: Index, documents: np.ndarray) -> np.ndarray:
    """Return a mask of the deleted `documents`, which keep their numbers but have no tokens."""
    return index.document_bounds[documents] == index.document_bounds[documents + 1]


def find_index_occurrences(concordance: Concordance, indexes: np.ndarray) -> Occurrences:
    """Return the occurrences at `indexes` with token positions, which the assignments file lacks."""
    occurrences = find_occurrences(concordance.index, concordance.term_run.rule)
    keys = pack_occurrence_keys(occurrences.document, occurrences.start)
    return occurrences[keys.searchsorted(concordance.get_keys(indexes))]

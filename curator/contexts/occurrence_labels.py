"""People's labels on single occurrences: sample answers, and moved or struck contexts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

import numpy as np

from curator.contexts.concordance import Concordance, is_document_deleted
from induction.index import Index, pack_occurrence_keys, resolve_documents
from inventory.models import Answer, Candidate, CardEdit, Check
from inventory.occurrence_references import OccurrenceReference

NO_SENSE = 0


class Effect(Enum):
    ASSIGN = auto()  # the occurrence has the sense, which may be `NO_SENSE`
    EXCLUDE = auto()  # it does not have the sense
    CLEAR = auto()  # its earlier label no longer applies


class Label(NamedTuple):
    created_at: datetime
    reference: OccurrenceReference
    effect: Effect
    sense: int = NO_SENSE


@dataclass
class OccurrenceLabels:
    """The labels that apply in one corpus. Occurrences are keys from `pack_occurrence_keys`."""

    senses: dict[int, tuple[OccurrenceReference, int]] = field(default_factory=dict)
    excluded: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # by sense id

    def apply_label(self, label: Label) -> None:
        key = int(pack_occurrence_keys(np.array(label.reference.document), np.array(label.reference.start)))
        if label.effect == Effect.ASSIGN:
            self.senses[key] = label.reference, label.sense
            self.excluded[label.sense].discard(key)
        elif label.effect == Effect.CLEAR or self.senses.get(key) == (label.reference, label.sense):
            self.senses.pop(key, None)
        if label.effect == Effect.EXCLUDE:
            self.excluded[label.sense].add(key)


def collect_labels(
    checks: list[Check],
    concordances: Mapping[int, Concordance],
    card_senses: Mapping[int, int],
    canonical_ids: Mapping[int, int],
    open_index: Callable[[int], Index],
) -> dict[int, OccurrenceLabels]:
    """Apply one term's labels in order of time, and return the result by corpus id.

    `card_senses` has the sense id of each resolved card. A label whose sense is not in `canonical_ids` is ignored.
    """
    edits = [edit for concordance in concordances.values() for edit in concordance.edits]
    merge_targets = {edit.source_id: edit.target for edit in edits if edit.kind == CardEdit.Kind.MERGE}

    def find_card_sense(card: Candidate | None) -> int | None:
        """Return the sense of `card`, or of the card that it was merged into or that covers it."""
        if card is None:
            return None
        if card.pk in merge_targets:
            return find_card_sense(merge_targets[card.pk])
        return card_senses.get(card.pk, card_senses.get(card.covering_card_id or 0))

    labels = [*_relocate_labels(_iter_answer_labels(checks, canonical_ids, find_card_sense), open_index)]
    for concordance in concordances.values():
        labels += _iter_edit_labels(concordance, find_card_sense)
    labels_by_corpus: dict[int, OccurrenceLabels] = defaultdict(OccurrenceLabels)
    for label in sorted(labels, key=lambda label: label[:2]):
        if not is_document_deleted(open_index(label.reference.corpus), np.array(label.reference.document)):
            labels_by_corpus[label.reference.corpus].apply_label(label)
    return dict(labels_by_corpus)


CardSenseFinder = Callable[[Candidate | None], int | None]


def _iter_answer_labels(
    checks: list[Check], canonical_ids: Mapping[int, int], find_card_sense: CardSenseFinder
) -> Iterator[Label]:
    for check in checks:
        assert check.answered_at
        reference = OccurrenceReference(check.sample.corpus_id, check.document, check.start, check.end)
        if check.answer in (Answer.MISSING, Answer.NOT_A_SENSE):
            yield Label(check.answered_at, reference, Effect.ASSIGN)
        elif (
            sense_id := canonical_ids.get(check.sense_id) if check.sense_id else find_card_sense(check.sample.candidate)
        ):
            effect = Effect.EXCLUDE if check.answer == Answer.WRONG else Effect.ASSIGN
            yield Label(check.answered_at, reference, effect, sense_id)


def _iter_edit_labels(concordance: Concordance, find_card_sense: CardSenseFinder) -> Iterator[Label]:
    """A moved context has the sense of its present card, and a struck one does not have its card's."""
    if not concordance.edits:
        return
    senses = {card.position: find_card_sense(card) for card in concordance.term_run.candidates.all()}
    for occurrence, moved_at in concordance.moved_at.items():
        sense_id = senses.get(int(concordance.assignments.candidate[occurrence]))
        effect = Effect.CLEAR if sense_id is None else Effect.ASSIGN
        yield Label(moved_at, concordance.build_reference(occurrence), effect, sense_id or NO_SENSE)
    for occurrence, (position, struck_at) in concordance.struck.items():
        if (sense_id := senses[position]) is not None:
            yield Label(struck_at, concordance.build_reference(occurrence), Effect.EXCLUDE, sense_id)


def _relocate_labels(labels: Iterable[Label], open_index: Callable[[int], Index]) -> Iterator[Label]:
    """Move `labels` to a PubMed record's current edition, where their context is unchanged."""
    for corpus_id, group in groupby(
        sorted(labels, key=lambda label: label.reference), lambda label: label.reference.corpus
    ):
        corpus_labels = list(group)
        _, documents, starts, ends, _ = zip(*(label.reference for label in corpus_labels), strict=True)
        current_documents = resolve_documents(open_index(corpus_id), documents, starts, ends).tolist()
        for label, document in zip(corpus_labels, current_documents, strict=True):
            yield label._replace(reference=label.reference._replace(document=document))

"""Counting the occurrences that the cards of several runs share, so that a verdict need not read them."""

from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from curator.contexts.sense_occurrences import ProjectDecisions
from induction.storage.atomic_write import write_atomically
from inventory.models import TermRun
from inventory.moves import NO_CARD_POSITION

NOT_IN_RUN = NO_CARD_POSITION - 1


class CardOverlaps(NamedTuple):
    """Groups of occurrences that are on the same card in each run, and are all labelled or all unlabelled."""

    positions: np.ndarray  # (runs, groups): a card position, `NO_CARD_POSITION` or `NOT_IN_RUN`
    is_labelled: np.ndarray
    counts: np.ndarray


def load_card_overlaps(decisions: ProjectDecisions, term_runs: list[TermRun], labelled_keys: list[int]) -> CardOverlaps:
    """Return the overlaps of `term_runs`, which have one term and corpus. The index generation caches them."""
    term_id, index = term_runs[0].term_id, decisions.open_index(term_runs[0].run.corpus_id)
    inputs = (
        [(term_run.pk, term_run.run.created_at) for term_run in term_runs],
        [(edit.pk, edit.made_at) for edit in decisions.edits[term_id]],
        sorted(labelled_keys),
    )
    digest = sha256(repr(inputs).encode()).hexdigest()
    path = index.manifest.get_cache_directory(index.directory) / f"card-overlaps-{term_id}.npz"
    with suppress(OSError, EOFError, ValueError, BadZipFile), np.load(path) as arrays:  # absent or truncated
        if arrays["digest"] == digest:
            return CardOverlaps(*(arrays[name] for name in CardOverlaps._fields))
    overlaps = _count_overlaps(decisions, term_runs, labelled_keys)
    with suppress(OSError):  # a newer generation may have removed the directory
        path.parent.mkdir(exist_ok=True)
        with write_atomically(path, lock_temporary_file=False) as temporary_path, temporary_path.open("wb") as file:
            np.savez(file, digest=digest, **overlaps._asdict())
    return overlaps


def _count_overlaps(decisions: ProjectDecisions, term_runs: list[TermRun], labelled_keys: list[int]) -> CardOverlaps:
    runs = [
        (concordance.get_keys(slice(None)), concordance.assignments.candidate)
        for concordance in map(decisions.load_concordance, term_runs)
    ]
    all_keys = np.unique(np.concatenate([keys for keys, _ in runs]))
    positions = np.full((len(runs), len(all_keys)), NOT_IN_RUN, np.int32)
    is_labelled = np.isin(all_keys, labelled_keys)
    groups = is_labelled.astype(np.int64)
    for row, (keys, card_positions) in zip(positions, runs, strict=True):
        row[all_keys.searchsorted(keys)] = card_positions
        _, first_indexes, groups, counts = np.unique(
            groups << 32 | (row - NOT_IN_RUN), return_index=True, return_inverse=True, return_counts=True
        )
    return CardOverlaps(positions[:, first_indexes], is_labelled[first_indexes], counts)

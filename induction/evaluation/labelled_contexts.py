"""Assigning an inventory's labelled contexts to induced candidates, to measure their agreement."""

from collections.abc import Sequence

import numpy as np

from induction.features.mutual_information import extract_window_words
from induction.features.profile_words import get_profile_rows
from induction.features.sense_probability import predict_senses
from induction.index import Index, Occurrences
from induction.index.windows import get_window_words as corpus_window_words
from induction.methods import InductionResult
from induction.methods.dong_wang.profile_assignment import get_content_rows
from induction.workspace import Workspace
from sensewright.records import LabelledContext, TermEntry

_FINGERPRINT_WINDOW = 6


class LabelledContexts:
    """A context found in the corpus keeps the method's assignment. Any other is assigned by p(y|x)."""

    def __init__(self, index: Index, entry: TermEntry, occurrences: Occurrences) -> None:
        self.term = entry.term
        self.sense_indices = np.repeat(np.arange(len(entry.senses)), [len(sense.contexts) for sense in entry.senses])
        contexts = [context for sense in entry.senses for context in sense.contexts]

        context_fingerprints = _compute_fingerprints(_get_window_word_ids(index, contexts, _FINGERPRINT_WINDOW))
        corpus_fingerprints = _compute_fingerprints(corpus_window_words(index, occurrences, _FINGERPRINT_WINDOW))
        order = np.argsort(corpus_fingerprints, kind="stable")
        self._occurrence_indices = order[
            np.searchsorted(corpus_fingerprints[order], context_fingerprints).clip(max=len(order) - 1)
        ]
        self.is_in_corpus = (corpus_fingerprints[self._occurrence_indices] == context_fingerprints) & (
            context_fingerprints > 0
        )
        self._external_contexts = [contexts[index] for index in np.flatnonzero(~self.is_in_corpus)]
        self._windows_by_width: dict[int, np.ndarray] = {}

    def assign_candidates(self, workspace: Workspace, induced: InductionResult) -> tuple[np.ndarray, np.ndarray]:
        """Return each context's candidate index, or -1, and its probability."""
        candidates = np.where(self.is_in_corpus, induced.candidate_indices[self._occurrence_indices], -1)
        probabilities = np.where(self.is_in_corpus, induced.probabilities[self._occurrence_indices], 0)
        profiles = get_profile_rows(workspace, [card.profile for card in induced.candidates])
        profiled_indices = [index for index, profile in enumerate(profiles) if len(profile)]
        if self._external_contexts and profiled_indices:
            width = workspace.settings.window
            if width not in self._windows_by_width:
                self._windows_by_width[width] = _get_window_word_ids(workspace.index, self._external_contexts, width)
            contexts = get_content_rows(workspace, self.term, self._windows_by_width[width])
            best_profiles, probabilities[~self.is_in_corpus] = predict_senses(
                contexts, [profiles[index] for index in profiled_indices], workspace.vector_matrix
            )
            candidates[~self.is_in_corpus] = np.array([*profiled_indices, -1])[best_profiles]
        return candidates, probabilities


def _get_window_word_ids(index: Index, contexts: Sequence[LabelledContext], width: int) -> np.ndarray:
    """Return each context's window, with shape (contexts, 2 * width), padded with -1."""
    windows = [extract_window_words(context, width) for context in contexts]
    has_word = np.arange(2 * width) < np.array([len(window) for window in windows])[:, None]
    word_ids = np.full(has_word.shape, -1)
    word_ids[has_word] = index.get_word_ids([word for window in windows for word in window])
    return word_ids


def _compute_fingerprints(windows: np.ndarray) -> np.ndarray:
    """Hash each row of `windows`, independently of word order and -1 padding."""
    return ((windows + 1).astype(np.uint64) ** np.uint64(7)).sum(axis=1)

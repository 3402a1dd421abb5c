"""The assignment step shared by the methods of Dong and Wang: from profiles to candidates by p(y|x)."""

from collections.abc import Sequence

import numpy as np

from induction.features.profile_words import get_row_words, get_term_rows
from induction.features.sense_probability import predict_senses
from induction.index import Occurrences
from induction.index.windows import get_window_words
from induction.methods import InductionResult
from induction.results import Candidate, InsufficientDataError
from induction.workspace import Workspace
from sensewright.terms import Term

_DEFAULT_K = 5
_BATCH_SIZE = 50_000


def get_sense_count(workspace: Workspace) -> int:
    return workspace.settings.k or _DEFAULT_K


def get_content_rows(workspace: Workspace, term: Term, word_ids: np.ndarray) -> np.ndarray:
    """Map `word_ids` to vector rows, with -1 for stop words, words of `term` and words without a vector."""
    rows = workspace.vector_rows[word_ids]
    return np.where(workspace.is_content_word[word_ids] & ~np.isin(rows, get_term_rows(workspace, term)), rows, -1)


def get_context_rows(workspace: Workspace, occurrences: Occurrences) -> np.ndarray:
    """Return the content rows of each occurrence's window, with shape (occurrences, 2 * window)."""
    width = workspace.settings.window
    rows = np.empty((len(occurrences), 2 * width), dtype=np.int32)
    for start in range(0, len(occurrences), _BATCH_SIZE):
        word_ids = get_window_words(workspace.index, occurrences[start : start + _BATCH_SIZE], width)
        rows[start : start + _BATCH_SIZE] = get_content_rows(workspace, occurrences.term, word_ids)
    return rows


def assign_contexts_to_profiles(
    workspace: Workspace, contexts: np.ndarray, profiles: Sequence[np.ndarray]
) -> InductionResult:
    """Assign each of `contexts` to its most probable profile, and order candidates by descending size."""
    profiles = [profile for profile in profiles if len(profile)]
    if not profiles:
        raise InsufficientDataError
    labels, probabilities = predict_senses(contexts, profiles, workspace.vector_matrix)
    sizes = np.bincount(labels[labels >= 0], minlength=len(profiles))
    order = np.argsort(-sizes, kind="stable")
    candidates = [Candidate(int(sizes[index]), get_row_words(workspace, profiles[index])) for index in order]
    used_count = np.count_nonzero(sizes)
    ranks = np.append(np.argsort(order), -1)
    return InductionResult(candidates[:used_count], ranks[labels], probabilities, candidates[used_count:])

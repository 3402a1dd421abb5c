"""Selection of profile words in vector space. Words are represented as rows of the vector matrix."""

from collections.abc import Sequence

import numpy as np

from induction.features.mutual_information import PROFILE_SIZE
from induction.index import split_words
from induction.workspace import Workspace
from sensewright.terms import Term


def find_nearest_profiles(workspace: Workspace, term: Term, centroids: np.ndarray) -> list[np.ndarray]:
    """Return the rows of the `PROFILE_SIZE` nearest words by cosine for each of `centroids` (k, d)."""
    allowed_rows = np.flatnonzero(get_profile_row_mask(workspace, term))
    cosines = centroids.astype(np.float32) @ workspace.vector_matrix.T
    return [select_top_rows(scores, allowed_rows, PROFILE_SIZE) for scores in cosines]


def select_top_rows(scores: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Return the `count` elements of `rows` with the highest `scores`, in descending order."""
    if len(rows) > count:
        rows = np.sort(rows[np.argpartition(-scores[rows], count)[:count]])
    return rows[np.argsort(-scores[rows], kind="stable")]


def get_profile_row_mask(workspace: Workspace, term: Term, limit: int | None = None) -> np.ndarray:
    """Return a mask of the first `limit` rows that a profile may contain, excluding the words of `term`."""
    mask = workspace.is_profile_word[workspace.row_word_ids[:limit]]
    term_rows = get_term_rows(workspace, term)
    mask[term_rows[term_rows < len(mask)]] = False
    return mask


def get_term_rows(workspace: Workspace, term: Term) -> np.ndarray:
    return get_profile_rows(workspace, [split_words(" ".join(term.spellings))])[0]


def get_profile_rows(workspace: Workspace, profiles: Sequence[Sequence[str]]) -> list[np.ndarray]:
    """Return the vector rows of each profile's words, skipping words without a vector."""
    rows = workspace.vector_rows[workspace.index.get_word_ids([word for words in profiles for word in words])]
    rows_by_profile = np.split(rows, np.cumsum([len(words) for words in profiles], dtype=int))[:-1]
    return [profile_rows[profile_rows >= 0] for profile_rows in rows_by_profile]


def get_row_words(workspace: Workspace, rows: np.ndarray) -> tuple[str, ...]:
    return tuple(workspace.index.words.take(workspace.row_word_ids[rows]))

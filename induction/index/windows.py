"""Token windows on each side of a term's occurrences."""

import numpy as np

from induction.index import Index, Occurrences


def compute_window_positions(
    document_bounds: np.ndarray,
    documents: np.ndarray,
    first: np.ndarray,
    stop: np.ndarray,
    widths: tuple[int, int],
    *,
    nearest_first: bool = False,
) -> np.ndarray:
    """Return the positions left of `first` and from `stop` on, or -1 outside each span's document.

    `widths` is (left, right), and the result has shape (spans, left + right). The left window is in text
    order, or reversed with `nearest_first`.
    """
    left_offsets = -1 - np.arange(widths[0]) if nearest_first else np.arange(-widths[0], 0)
    positions = np.hstack([first[:, None] + left_offsets, stop[:, None] + np.arange(widths[1])])
    starts, stops = document_bounds[documents, None], document_bounds[documents + 1, None]
    positions[(positions < starts) | (positions >= stops)] = -1
    return positions


def get_window_positions(index: Index, occurrences: Occurrences, width: int) -> np.ndarray:
    """Return `width` positions on each side of `occurrences`, in text order; -1 outside the document."""
    return compute_window_positions(
        index.document_bounds, occurrences.document, occurrences.first, occurrences.stop, (width, width)
    )


def get_window_words(index: Index, occurrences: Occurrences, width: int) -> np.ndarray:
    """Return the word ids at `get_window_positions`, with shape (occurrences, 2 * width)."""
    return index.get_words_at(get_window_positions(index, occurrences, width))

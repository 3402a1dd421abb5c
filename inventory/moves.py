"""Occurrences that an edit moves between cards, packed as one array because there can be a million."""

import numpy as np

# An occurrence's index in the assignments file, the position of its new card, and its probability there.
MOVE_DTYPE = np.dtype([("occurrence", "<i4"), ("position", "<i4"), ("p", "<f4")])
NO_CARD_POSITION = -1  # the position of a struck occurrence


def pack_moves(occurrences: np.ndarray, positions: np.ndarray | int, probabilities: np.ndarray | float) -> bytes:
    moves = np.empty(len(occurrences), MOVE_DTYPE)
    moves["occurrence"], moves["position"], moves["p"] = occurrences, positions, probabilities
    return moves.tobytes()


def unpack_moves(packed: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(packed, MOVE_DTYPE)

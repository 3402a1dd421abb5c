"""A large string table that is searched without converting it to Python objects."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_KEY_BYTES = 8


class Lexicon:
    """Strings by id."""

    def __init__(self, array: pa.Array) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, number: int | np.integer) -> str:
        return self.array[int(number)].as_py()

    def take(self, ids: Sequence[int] | np.ndarray) -> list[str]:
        return self.array.take(np.asarray(ids, np.int64)).to_pylist()


def compute_sort_keys(strings: pa.Array) -> np.ndarray:
    """Return the first bytes of each string as an integer, for binary search."""
    padding, separator = (pa.scalar(bytes(size), pa.large_binary()) for size in (_KEY_BYTES, 0))
    padded = pc.binary_join_element_wise(strings.cast(pa.large_binary()), padding, separator)
    prefixes = pc.binary_slice(padded, 0, _KEY_BYTES).cast(pa.binary(_KEY_BYTES))
    return np.frombuffer(prefixes.buffers()[1], ">u8", len(prefixes)).astype(np.uint64)


def find_string_ids(strings: pa.Array, keys: np.ndarray, order: np.ndarray, query_strings: Sequence[str]) -> np.ndarray:
    """Return the id of each of `query_strings`, or -1. `keys` are the sort keys of `strings[order]`."""
    queries = pa.array(query_strings, strings.type)
    query_keys = np.unique(compute_sort_keys(queries))
    candidate_ids = order[
        concatenate_ranges(np.searchsorted(keys, query_keys), np.searchsorted(keys, query_keys, "right"))
    ]
    match_indices = pc.index_in(queries, strings.take(candidate_ids)).fill_null(-1).to_numpy()
    return np.append(candidate_ids, np.int64(-1))[match_indices]


def concatenate_ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Concatenate `arange(start, stop)` for each pair of `starts` and `stops`."""
    lengths = stops - starts
    return np.arange(lengths.sum()) + np.repeat(stops - np.cumsum(lengths), lengths)

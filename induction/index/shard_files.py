"""Reads parts of shard files in bounded memory.

A mapped page counts as process memory, and touching one byte can map two megabytes. So arrays stay
mapped only up to a budget, and small scattered ranges, such as single texts, use plain reads.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from induction.index.manifest import CorpusChangedError, Manifest
from induction.storage.array_file import decode_arrays

# Applies separately to small and large arrays. Small ones, such as links, save the most time per byte.
MAX_MAPPED_BYTES = 250_000_000
_SMALL_ARRAY_BYTES = 1_000_000


def get_shard_path(index_directory: Path, name: str, suffix: str) -> Path:
    return index_directory / "shards" / f"{name}.{suffix}"


class _ArrayLocation(NamedTuple):
    offset: int
    size: int
    dtype: np.dtype


class ShardFiles:
    """A string column is exposed as two arrays: its bytes, and `NAME offsets`."""

    def __init__(self, index_directory: Path, manifest: Manifest) -> None:
        self._directory, self._manifest = index_directory, manifest
        self.is_cache_enabled = True
        self.on_read: Callable[[], None] = lambda: None
        self._layouts: dict[tuple[str, str], tuple[str, dict[str, _ArrayLocation]]] = {}
        self._mapped: dict[tuple[str, str, str], np.ndarray] = {}
        self._mapped_bytes = {True: 0, False: 0}
        self._recent: tuple[str, dict[tuple[str, str, str], np.ndarray]] = (
            "",
            {},
        )  # the last shard that exceeded the budget

    def map_array(self, shard_name: str, suffix: str, name: str, use_cache: bool = True) -> np.ndarray:
        """Map the array `name`. Nothing is evicted, because each sequential pass would then miss."""
        self.on_read()
        key = shard_name, suffix, name
        array = self._mapped.get(key)
        if array is None:
            recent_shard, recent = self._recent
            if key in recent:
                return recent[key]
            path, locations = self._get_layout(shard_name, suffix)
            location = locations[name]
            with _detect_corpus_change(), pa.memory_map(path) as file:
                file.seek(location.offset)
                array = np.frombuffer(file.read_buffer(location.size), location.dtype)
            is_small = location.size < _SMALL_ARRAY_BYTES
            if use_cache and self.is_cache_enabled and self._mapped_bytes[is_small] + location.size <= MAX_MAPPED_BYTES:
                self._mapped[key] = array
                self._mapped_bytes[is_small] += location.size
            else:
                self._recent = shard_name, (recent if shard_name == recent_shard else {}) | {key: array}
        return array

    def read_spans(self, shard_name: str, suffix: str, name: str, spans: Iterable[tuple[int, int]]) -> list[bytes]:
        """Return the bytes of `array[start:stop]` for each of `spans`."""
        path, locations = self._get_layout(shard_name, suffix)
        offset, item_size = locations[name].offset, locations[name].dtype.itemsize
        with _detect_corpus_change(), pa.OSFile(path) as file:
            return [file.read_at((stop - start) * item_size, offset + start * item_size) for start, stop in spans]

    def has_array(self, shard_name: str, suffix: str, name: str) -> bool:
        return name in self._get_layout(shard_name, suffix)[1]

    def close(self) -> None:
        self._mapped.clear()
        self._recent = "", {}
        self._mapped_bytes = dict.fromkeys(self._mapped_bytes, 0)

    def _get_layout(self, shard_name: str, suffix: str) -> tuple[str, dict[str, _ArrayLocation]]:
        if (shard_name, suffix) not in self._layouts:
            path = get_shard_path(
                self._directory, shard_name, self._manifest.link_suffix if suffix == "link" else suffix
            )
            with _detect_corpus_change(), pa.memory_map(str(path)) as file:
                content = file.read_buffer()
            locations = {
                name: _ArrayLocation(
                    array.ctypes.data - content.address if array.size else 0, array.nbytes, array.dtype
                )
                for name, array in _iter_numpy_arrays(content, path)
            }
            self._layouts[shard_name, suffix] = str(path), locations
        return self._layouts[shard_name, suffix]


def _iter_numpy_arrays(content: pa.Buffer, path: Path) -> Iterator[tuple[str, np.ndarray]]:
    for name, array in decode_arrays(content, path).items():
        if isinstance(array, np.ndarray):
            yield name, array
        elif array.type == pa.string():
            _, offsets, data = array.buffers()
            yield name, np.frombuffer(data, np.uint8)
            yield f"{name} offsets", np.frombuffer(offsets, np.int32, len(array) + 1)


@contextmanager
def _detect_corpus_change() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise CorpusChangedError from None

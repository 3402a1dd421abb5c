"""Named arrays in one versioned Arrow file, written atomically and read through a memory map."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from induction.storage.atomic_write import write_atomically
from sensewright.errors import check_version

FORMAT_VERSION = 1
# Values are numpy arrays of any shape, or pyarrow arrays (for strings).
Arrays = Mapping[str, Any]


def write_arrays(path: Path, arrays: Arrays) -> None:
    columns, layouts = {}, {}
    for name, array in arrays.items():
        if isinstance(array, pa.ChunkedArray):
            array = array.combine_chunks()
        elif not isinstance(array, pa.Array):
            array = np.asarray(array)
            layouts[name] = (array.dtype.str, array.shape)
            array = pa.array(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
        columns[name] = pa.LargeListArray.from_arrays([0, len(array)], array)
    metadata = {"version": str(FORMAT_VERSION), "layouts": msgspec.json.encode(layouts)}
    batch = pa.RecordBatch.from_pydict(columns, metadata=metadata)
    with (
        write_atomically(path, lock_temporary_file=False) as temporary_path,
        pa.OSFile(str(temporary_path), "wb") as file,
        pa.ipc.new_file(file, batch.schema) as writer,
    ):
        writer.write_batch(batch)


def read_arrays(path: Path, long_lived: bool = False) -> dict[str, Any]:
    """Return read-only arrays. The file stays mapped until the last of them is garbage-collected.

    Windows cannot delete a mapped file, so there `long_lived` arrays are read into memory.
    """
    with (pa.OSFile if long_lived and os.name == "nt" else pa.memory_map)(str(path)) as file:
        return decode_arrays(file.read_buffer(), path)


def decode_arrays(content: pa.Buffer, path: Path) -> dict[str, Any]:
    """Return zero-copy views of the arrays in `content`. `path` is used only in error messages."""
    batch = pa.ipc.open_file(content, options=pa.ipc.IpcReadOptions(use_threads=False)).get_batch(0)
    check_version(path, int(batch.schema.metadata[b"version"]), FORMAT_VERSION)
    arrays = {name: column.values for name, column in zip(batch.schema.names, batch.columns, strict=True)}
    for name, (dtype, shape) in msgspec.json.decode(batch.schema.metadata[b"layouts"]).items():
        arrays[name] = arrays[name].to_numpy().view(dtype).reshape(shape)
    return arrays

"""Returns freed memory to the operating system between stages, so that their peak usage does not add up."""

import ctypes
import sys

import pyarrow as pa


def release_memory() -> None:
    pa.default_memory_pool().release_unused()
    # glibc retains the memory that finished threads have freed, which can be hundreds of megabytes.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

"""Deletes unused index files. Only files with the index's own name patterns are touched."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from induction.index.manifest import Manifest, read_manifest

_NAME_GLOB = "[0-9a-f]" * 16


def discard_shards(index_directory: Path, shard_names: Iterable[str]) -> None:
    """Delete the files of `shard_names`, except those of committed shards."""
    manifest = read_manifest(index_directory)
    committed = {shard.name for shard in manifest.shards} if manifest else set()
    uncommitted = set(shard_names) - committed
    for path in _list_shard_files(index_directory) if uncommitted else ():
        if _get_shard_name(path) in uncommitted:
            path.unlink(missing_ok=True)


def discard_unused_files(index_directory: Path) -> None:
    """Delete all files that the current generation does not use, including those of killed processes."""
    discard_shards(index_directory, map(_get_shard_name, _list_shard_files(index_directory)))
    if manifest := read_manifest(index_directory):
        delete_earlier_generations(index_directory, manifest)


def delete_earlier_generations(index_directory: Path, manifest: Manifest) -> None:
    for cache_directory in index_directory.glob(f"{_NAME_GLOB}.work"):
        if cache_directory != manifest.get_cache_directory(index_directory):
            shutil.rmtree(cache_directory, ignore_errors=True)
    stale_paths = set(index_directory.glob(f"{_NAME_GLOB}.catalogue*")) - {manifest.get_catalogue_path(index_directory)}
    stale_paths |= {
        path
        for path in _list_shard_files(index_directory)
        if ".link" in path.name and manifest.link_suffix not in path.name
    }
    for path in stale_paths:
        with suppress(PermissionError):  # open in a reader on Windows; the next commit retries
            path.unlink(missing_ok=True)


def _list_shard_files(index_directory: Path) -> list[Path]:
    return list(index_directory.glob(f"shards/{_NAME_GLOB}.*"))


def _get_shard_name(path: Path) -> str:
    return path.name.partition(".")[0]

"""The manifest lists the shards of an index. Replacing it atomically commits a generation."""

from pathlib import Path

import msgspec

from induction.storage.atomic_write import fsync_file, write_atomically
from sensewright.errors import UserError, check_version

MANIFEST_VERSION = 1
MANIFEST_FILE_NAME = "sensewright-index.json"


class CorpusChangedError(UserError):
    """Documents were added or removed while a reader depended on the previous generation."""

    def __init__(self, message: str = "The corpus changed during this work, so start it again.") -> None:
        super().__init__(message)


class ShardEntry(msgspec.Struct, frozen=True):
    name: str
    documents: int
    tokens: int


class Manifest(msgspec.Struct, frozen=True):
    generation: str  # changes at every commit
    numbering: str  # changes when word ids are reassigned: at the first commit, and when shards are rewritten
    shards: tuple[ShardEntry, ...]
    source: str = ""  # the builder's fingerprint of the corpus files, to detect a stale index
    version: int = MANIFEST_VERSION

    def get_catalogue_path(self, index_directory: Path) -> Path:
        return index_directory / f"{self.generation}.catalogue"

    def get_cache_directory(self, index_directory: Path) -> Path:
        """Return the directory of arrays derived from this generation, such as word vectors."""
        return index_directory / f"{self.generation}.work"

    @property
    def link_suffix(self) -> str:
        return f"{self.numbering}.link"


class _VersionHeader(msgspec.Struct):
    version: int


def read_manifest(index_directory: Path) -> Manifest | None:
    path = index_directory / MANIFEST_FILE_NAME
    if not path.exists():
        return None
    content = path.read_bytes()
    check_version(index_directory, msgspec.json.decode(content, type=_VersionHeader).version, MANIFEST_VERSION)
    return msgspec.json.decode(content, type=Manifest)


def write_manifest(index_directory: Path, manifest: Manifest) -> None:
    with write_atomically(index_directory / MANIFEST_FILE_NAME) as temporary_path:
        temporary_path.write_bytes(msgspec.json.encode(manifest))
        fsync_file(temporary_path)

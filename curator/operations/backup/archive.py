"""The layout of a backup archive, and reading one."""

import tarfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

import msgspec

from curator.config.backup_register import REGISTER_FILE_NAME
from curator.contexts.deleted_documents import KEY_FILE_NAME
from curator.operations.backup.site_identity import format_row_key
from sensewright.errors import UserError, check_version

ARCHIVE_VERSION = 2
MANIFEST_FILE_NAME = "sensewright-backup.json"
END_MARKER = "end"  # without it, a tar file that is truncated between two members looks complete
# The entries of the data directory that an archive holds under `files/`.
STORED_PATHS = ("corpora", "models", "vectors", "vocabularies", KEY_FILE_NAME, REGISTER_FILE_NAME)
_CREATION_TIME_COLUMNS = {"inventory.project": "created_at", "auth.user": "date_joined"}


@dataclass(frozen=True)
class Manifest:
    """The first member of an archive."""

    version: int
    made_at: datetime
    migrations: list[tuple[str, str]]
    corpora: list[str]  # their keys
    data_directory: str = ""  # since version 2


@dataclass(frozen=True)
class ArchiveHeader:
    manifest: Manifest
    site_keys: set[str]  # see `get_site_keys`


def read_header(file: Path) -> ArchiveHeader:
    """Raise UserError unless `file` is a complete backup in a format that this version reads."""
    try:
        with tarfile.open(file) as archive:
            manifest = msgspec.json.decode(_open_member(archive, MANIFEST_FILE_NAME).read(), type=Manifest)
            check_version(file, manifest.version, ARCHIVE_VERSION)
            archive.getmember(END_MARKER)
            site_keys = {
                format_row_key(row["id"], msgspec.convert(row[column], datetime))
                for label, column in _CREATION_TIME_COLUMNS.items()
                for row in map(msgspec.json.decode, _open_member(archive, f"tables/{label}.jsonl"))
            }
    except OSError as error:
        raise UserError(f"{file} cannot be read: {error.strerror or error}.") from None
    except (tarfile.TarError, EOFError, KeyError, msgspec.DecodeError):
        raise UserError(f"{file} is not a whole Sensewright backup.") from None
    return ArchiveHeader(manifest, site_keys)


def _open_member(archive: tarfile.TarFile, name: str) -> IO[bytes]:
    if (content := archive.extractfile(name)) is None:
        raise KeyError(name)
    return content

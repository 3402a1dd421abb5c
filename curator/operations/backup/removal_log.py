"""The log of deletions, removed members and lowered roles, which `restore` replays.

It is a file in the data directory, mirrored into the directory of each known backup. It holds row keys,
document numbers and keyed digests: no text, patient id, note id, file name or username.
"""

import hmac
import logging
import uuid
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

import msgspec
from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from filelock import FileLock

from curator.config.backup_register import UPGRADE_BACKUP_DIRECTORY, get_backup_directories
from curator.operations.backup.site_identity import get_project_key, get_site_keys, get_user_key
from induction.storage.atomic_write import fsync_file, write_atomically
from inventory.models import Corpus, Project
from sensewright.errors import UserError, check_version

LOG_VERSION = 1
LOG_FILE_NAME = "sensewright-removals.json"
LOG_FILE_PATTERN = "sensewright-removals*.json"

logger = logging.getLogger(__name__)


class Entry(msgspec.Struct, kw_only=True, tag=True):
    project_key: str
    id: uuid.UUID = msgspec.field(default_factory=uuid.uuid4)
    recorded_at: datetime = msgspec.field(default_factory=timezone.now)


class Deletion(Entry):
    corpus_key: uuid.UUID
    # Text checksum by document number, or None for the whole corpus. A restored site assigns the numbers
    # after its backup to other documents, so a number alone does not identify one.
    checksums: dict[int, bytes] | None
    digest_key: bytes  # `digest_key` and `digests` recognise the deleted notes in a later import
    digests: list[bytes]


class ProjectDeletion(Entry):
    pass


class RoleReduction(Entry):
    user_key: str
    role: int | None  # None if the member was removed


class RemovalLog(msgspec.Struct):
    version: int = LOG_VERSION
    id: uuid.UUID = msgspec.field(default_factory=uuid.uuid4)  # differs for each data directory
    started_at: datetime = msgspec.field(default_factory=timezone.now)  # earlier removals are not listed
    updated_at: datetime = msgspec.field(default_factory=timezone.now)
    site_keys: set[str] = set()
    entries: list[Deletion | ProjectDeletion | RoleReduction] = []

    @property
    def deleted_project_keys(self) -> set[str]:
        return {entry.project_key for entry in self.entries if isinstance(entry, ProjectDeletion)}


def record_deletion(
    corpus: Corpus, document_numbers: Sequence[int] | None, digest_key: bytes, digests: Iterable[bytes]
) -> None:
    """Record that `document_numbers` (None for all) are deleted from `corpus`.

    Call it before the documents leave the index. Repeating the call is harmless.
    """
    from induction.index import Index

    checksums = None
    if document_numbers is not None:
        texts = zip(document_numbers, Index(corpus.directory).read_texts(document_numbers), strict=True)
        checksums = {int(number): compute_checksum(digest_key, text) for number, text in texts if text}
    entry = Deletion(
        project_key=get_project_key(corpus.project),
        corpus_key=corpus.key,
        checksums=checksums,
        digest_key=digest_key,
        digests=list(digests),
    )
    update_log([entry])


def record_role_reduction(project: Project, user: User, role: int | None, **_signal_arguments: object) -> None:
    """Record that `user` now has the lower `role` in `project`, or with None is no longer a member."""
    update_log([RoleReduction(project_key=get_project_key(project), user_key=get_user_key(user), role=role)])


def compute_checksum(key: bytes, text: str) -> bytes:
    return hmac.digest(key, text.encode(), "sha256")[:9]


def update_log(entries: Iterable[Deletion | ProjectDeletion | RoleReduction] = ()) -> None:
    """Append `entries` to the site's log, creating it if necessary, and refresh its mirrors."""
    settings.HOME.mkdir(parents=True, exist_ok=True)
    with FileLock(settings.HOME / "removals.lock"):
        log = read_site_log()
        log.entries.extend(entries)
        log.site_keys |= get_site_keys()
        log.updated_at = timezone.now()
        write_log(settings.HOME / LOG_FILE_NAME, log)
        for directory in get_backup_directories():
            if directory == settings.HOME / UPGRADE_BACKUP_DIRECTORY:
                continue  # `restore` finds the log itself from there
            mirror = directory / f"sensewright-removals-{log.id.hex[:12]}.json"
            try:
                write_log(mirror, log)
            except OSError as error:  # a read-only backup volume must not prevent a removal
                logger.warning("The removal log cannot be mirrored to %s: %s.", mirror, error.strerror)


def read_site_log() -> RemovalLog:
    path = settings.HOME / LOG_FILE_NAME
    return read_log(path) if path.exists() else RemovalLog()


def read_log(path: Path) -> RemovalLog:
    try:
        log = msgspec.json.decode(path.read_bytes(), type=RemovalLog)
    except OSError as error:
        raise UserError(f"The removal log {path} cannot be read: {error.strerror}.") from None
    except msgspec.DecodeError:
        raise UserError(f"The removal log {path} is damaged. Replace it with a copy, or move it.") from None
    check_version(f"the removal log {path}", log.version, LOG_VERSION)
    return log


def write_log(path: Path, log: RemovalLog) -> None:
    with write_atomically(path) as draft:
        draft.write_bytes(msgspec.json.encode(log))
        fsync_file(draft)

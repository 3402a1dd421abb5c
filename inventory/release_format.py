"""The stored format of a release: compressed JSON of its inventory and of its contexts' locations."""

import zlib
from dataclasses import replace
from typing import TypeVar
from uuid import UUID

import msgspec

from inventory.models import Release
from inventory.occurrence_references import OccurrenceReference
from sensewright.errors import check_version
from sensewright.records import Inventory

VERSION = 2

Payload = TypeVar("Payload")

# A restored database may reuse a deleted row's primary key, so the key alone does not identify a row.
CONTEXT_KEY_FIELDS = ("pk", "sense_id", "row", "start")  # of a `Context`
ContextKey = tuple[int, int, int, int]


class SenseReferences(msgspec.Struct, frozen=True, rename={"occurrence_references": "found"}):
    imported: list[ContextKey]
    occurrence_references: list[OccurrenceReference]  # checked first, then by probability per card


class CorpusSnapshot(msgspec.Struct, frozen=True):
    document_count: int
    changed_mask: bytes  # one bit for each document: whether an import had already replaced its id or text


class ReleaseReferences(msgspec.Struct, frozen=True):
    senses: dict[str, SenseReferences]  # by id, such as S0000123
    corpora: dict[int, UUID]  # identifies each `OccurrenceReference.corpus`
    # Both fields are absent from the oldest releases.
    snapshots: dict[int, CorpusSnapshot] | None = None  # by `OccurrenceReference.corpus`
    doubtful: list[OccurrenceReference] | None = None  # assigned contexts that are too uncertain to train on


def encode_payload(payload: Inventory | ReleaseReferences) -> bytes:
    return zlib.compress(msgspec.json.encode(payload))


def decode_release_inventory(release: Release) -> Inventory:
    """Return the inventory of `release`, without contexts."""
    inventory = _decode_payload(release, release.content, Inventory)
    if release.version > 1:
        return inventory
    # Version 1 has no `is_new`. Its statement counts each sense with `decided_at` as new.
    terms = (
        replace(
            entry, senses=tuple(replace(sense, is_new=True) if sense.decided_at else sense for sense in entry.senses)
        )
        if any(sense.decided_at for sense in entry.senses)
        else entry
        for entry in inventory.terms
    )
    return replace(inventory, terms=tuple(terms))


def load_release_references(release: Release) -> ReleaseReferences:
    return _decode_payload(release, release.references, ReleaseReferences)


def _decode_payload(release: Release, encoded: bytes | memoryview, payload_type: type[Payload]) -> Payload:
    check_version(f"release {release.number}", release.version, VERSION)
    return msgspec.json.decode(zlib.decompress(encoded), type=payload_type)

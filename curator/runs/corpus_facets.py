"""The note types and date range of a corpus, for the document filters of a run."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from induction.index import Index
from induction.index.manifest import Manifest, read_manifest
from inventory.models import Corpus

MAX_NOTE_TYPES = 200


@dataclass(frozen=True)
class Facets:
    kinds: tuple[tuple[str, int], ...]  # (note type, document count), most frequent first
    first_date: str  # empty if no document has a date
    last_date: str
    undated: int


def get_corpus_facets(corpus: Corpus) -> Facets:
    return _compute_facets(corpus.directory, read_manifest(corpus.directory))


@lru_cache(maxsize=32)
def _compute_facets(index_directory: Path, _manifest: Manifest | None) -> Facets:
    """`_manifest` is only part of the cache key, so that a commit invalidates the entry."""
    index = Index(index_directory)
    type_counts, date_counts = _count_values(index, "kind"), _count_values(index, "date")
    index.close()
    # The note type filter ignores case, so each type is listed once, in its most frequent spelling.
    spellings: dict[str, str] = {}
    merged_counts: Counter[str] = Counter()
    for note_type, count in type_counts.most_common():
        merged_counts[spellings.setdefault(note_type.casefold(), note_type)] += count
    del merged_counts[""]
    undated_count = date_counts.pop("", 0)
    return Facets(
        tuple(merged_counts.most_common(MAX_NOTE_TYPES)),
        min(date_counts, default=""),
        max(date_counts, default=""),
        undated_count,
    )


def _count_values(index: Index, column: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for shard in index.shards:
        counts.update({row["values"]: row["counts"] for row in shard.read_column(column).value_counts().to_pylist()})
    return counts

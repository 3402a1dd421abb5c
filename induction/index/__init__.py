"""The on-disk corpus index: text, tokens and postings. It imports no machine learning library."""

from induction.index.additions import DocumentMatcher, FieldUpdates
from induction.index.build import build_index, remove_documents, update_index
from induction.index.catalogue import commit_shards
from induction.index.cleanup import discard_shards
from induction.index.index import Index, Snippet
from induction.index.occurrences import Occurrences, pack_occurrence_keys
from induction.index.revisions import resolve_documents
from induction.index.search import find_occurrences
from induction.index.shard import Shard
from induction.index.shard_writing import tokenize_shard, update_text_shards, write_text_shards
from induction.index.spellings import count_spellings
from induction.index.tokens import Punctuation, fold_case, split_words

__all__ = [
    "DocumentMatcher",
    "FieldUpdates",
    "Index",
    "Occurrences",
    "Punctuation",
    "Shard",
    "Snippet",
    "build_index",
    "commit_shards",
    "count_spellings",
    "discard_shards",
    "find_occurrences",
    "fold_case",
    "pack_occurrence_keys",
    "remove_documents",
    "resolve_documents",
    "split_words",
    "tokenize_shard",
    "update_index",
    "update_text_shards",
    "write_text_shards",
]

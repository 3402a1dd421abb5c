"""Collects a term's possible long forms from definitions, the inventory and corpus phrases."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log
from weakref import WeakKeyDictionary

import numpy as np

from induction.expansion.corpus_definitions import (
    CorpusDefinitions,
    find_corpus_definitions,
    match_definitions_to_occurrences,
)
from induction.expansion.name_similarity import normalize_long_form, select_preferred_spelling
from induction.expansion.phrase_ranking import ScoredPhrase, is_possible_abbreviation, rank_phrases
from induction.expansion.phrases import MAX_SAMPLED_MENTIONS, PhraseTable, get_phrase_table, sample_ranges_evenly
from induction.index import Index, Occurrences, split_words
from induction.index.lexicon import concatenate_ranges
from induction.workspace import Workspace
from sensewright.records import SenseEntry
from sensewright.terms import Term

_MAX_PHRASES = 300
_MAX_SPELLINGS = 3  # searched per long form
_MAX_SEARCHED_FORMS = 100  # long forms searched in the index, besides the inventory's
_MAX_SEARCH_POSITIONS = 2_000_000  # above this, the search subsamples the corpus
_DEFINED_LOGIT, _ATTESTED_LOGIT, _UNATTESTED_LOGIT = 0.0, 0.0, -2.5


@dataclass(frozen=True)
class LongForm:
    name: str
    definition_count: int  # documents that define the term as this long form
    document_count: int  # documents that mention it
    prior_logit: float  # context-independent log-odds that the term has this sense in the corpus
    known_sense_index: int | None


@dataclass(frozen=True)
class Mentions:
    """A sample of each long form's mentions, sorted by long form. Arrays have shape (mentions,)."""

    long_form_indices: np.ndarray
    document_indices: np.ndarray
    first_positions: np.ndarray  # token positions
    last_positions: np.ndarray


@dataclass(frozen=True)
class Expansions:
    long_forms: tuple[LongForm, ...]  # by descending `prior_logit`
    defined_long_forms: np.ndarray  # (occurrences,): index of the long form that its document defines, or -1
    mentions: Mentions


@dataclass
class _LongFormBuilder:
    """Accumulates the evidence for one long form."""

    spellings: Counter[str] = field(default_factory=Counter)  # from definitions
    defining_documents: set[int] = field(default_factory=set)
    inventory_spellings: list[str] = field(default_factory=list)
    known_sense_index: int | None = None
    phrases: list[ScoredPhrase] = field(default_factory=list)
    prior_logit: float = -np.inf

    def list_spellings(self) -> list[str]:
        return [spelling for spelling, _ in self.spellings.most_common()] + self.inventory_spellings

    def get_preferred_spelling(self) -> str:
        if self.spellings:
            return select_preferred_spelling(self.spellings)
        return (
            self.inventory_spellings[0]
            if self.inventory_spellings
            else " ".join(self.phrases[0].words).replace(" s ", "'s ")
        )


# Cache of size 1 per index: induction and naming expand the same term consecutively.
_evidence_cache: WeakKeyDictionary[Index, tuple[Term, CorpusDefinitions, list[ScoredPhrase]]] = WeakKeyDictionary()


def collect_expansions(
    workspace: Workspace, term: Term, occurrences: Occurrences, known: Sequence[SenseEntry] = ()
) -> Expansions:
    """Return the long forms of `term`. `occurrences` may be any subset of its occurrences.

    A term that is an ordinary word gets only the long forms of the `known` senses.
    """
    index, table = workspace.index, get_phrase_table(workspace)
    definitions, phrases = _get_corpus_evidence(index, table, term)
    builders: dict[str, _LongFormBuilder] = {}
    for document, long_form in zip(definitions.document_indices.tolist(), definitions.long_forms, strict=True):
        builder = builders.setdefault(normalize_long_form(long_form), _LongFormBuilder())
        builder.spellings[long_form] += 1
        builder.defining_documents.add(document)
        builder.prior_logit = _DEFINED_LOGIT + log(len(builder.defining_documents))
    for phrase in phrases:
        builder = builders.setdefault(normalize_long_form(" ".join(phrase.words)), _LongFormBuilder())
        builder.phrases.append(phrase)
        builder.prior_logit = max(builder.prior_logit, phrase.logit)
    _add_known_senses(builders, term, known)

    ranked = dict(sorted(builders.items(), key=lambda item: -item[1].prior_logit))
    document_counts, mentions = _collect_mentions(index, table, list(ranked.values()))
    long_forms = tuple(
        LongForm(
            name=builder.get_preferred_spelling(),
            definition_count=len(builder.defining_documents),
            document_count=max(count, len(builder.defining_documents)),
            prior_logit=builder.prior_logit,
            known_sense_index=builder.known_sense_index,
        )
        for builder, count in zip(ranked.values(), document_counts, strict=True)
    )
    index_by_key = {key: position for position, key in enumerate(ranked)}
    definition_forms = np.array(
        [*(index_by_key[normalize_long_form(long_form)] for long_form in definitions.long_forms), -1], dtype=np.int32
    )
    return Expansions(
        long_forms, definition_forms[match_definitions_to_occurrences(definitions, occurrences)], mentions
    )


def _get_corpus_evidence(index: Index, table: PhraseTable, term: Term) -> tuple[CorpusDefinitions, list[ScoredPhrase]]:
    cached = _evidence_cache.get(index)
    if cached is None or cached[0] != term:
        phrases = rank_phrases(index, table, term, _MAX_PHRASES) if is_possible_abbreviation(term) else []
        cached = _evidence_cache[index] = term, find_corpus_definitions(index, term), phrases
    return cached[1:]


def _add_known_senses(builders: dict[str, _LongFormBuilder], term: Term, known_senses: Sequence[SenseEntry]) -> None:
    """Add the names of `known_senses` to `builders`. A shared name is assigned to the attested sense."""
    term_key = normalize_long_form(term.name)
    # "MS drug" restates an abbreviation, but "common cold" names a sense of a word.
    term_pattern = term.pattern if term.match_case else None
    for sense_index, sense in sorted(enumerate(known_senses), key=lambda item: not item[1].attested):
        for spelling in (sense.name, *sense.variants):
            key = normalize_long_form(spelling)
            if not key or key == term_key or (term_pattern and term_pattern.search(spelling)):
                continue
            builder = builders.setdefault(key, _LongFormBuilder())
            if builder.known_sense_index is None:
                builder.known_sense_index = sense_index
                min_logit = _ATTESTED_LOGIT if sense.attested or sense.contexts else _UNATTESTED_LOGIT
                builder.prior_logit = max(builder.prior_logit + 1, min_logit)
            builder.inventory_spellings.append(spelling)


def _collect_mentions(index: Index, table: PhraseTable, builders: list[_LongFormBuilder]) -> tuple[list[int], Mentions]:
    """Return each long form's document count, and a sample of its mentions."""
    rows = np.array([phrase.table_row for builder in builders for phrase in builder.phrases], dtype=np.int64)
    form_indices = np.array(
        [form_index for form_index, builder in enumerate(builders) for _ in builder.phrases], dtype=np.int64
    )
    starts, ends = table.site_bounds[rows].T
    table_mentions = np.stack(
        [
            np.repeat(form_indices, ends - starts),
            table.sites[concatenate_ranges(starts, ends)].astype(np.int64),
            np.repeat(table.tokens[rows], ends - starts),
        ]
    )
    long_form, positions, lengths = np.hstack([table_mentions, _search_mentions(index, builders)])
    document = index.get_document_numbers(positions)
    order = np.unique(long_form * index.document_count + document, return_index=True)[1]
    counts = np.bincount(long_form[order], minlength=len(builders))
    sample = order[sample_ranges_evenly(np.cumsum(counts) - counts, counts, MAX_SAMPLED_MENTIONS)]
    table_counts = np.bincount(form_indices, table.documents[rows], len(builders))
    document_counts = np.maximum(counts, table_counts).astype(int).tolist()
    return document_counts, Mentions(
        long_form[sample], document[sample], positions[sample], (positions + lengths - 1)[sample]
    )


def _search_mentions(index: Index, builders: list[_LongFormBuilder]) -> np.ndarray:
    """Search for long forms without a phrase table row. Return rows of form index, position and length."""
    queries = [
        (form_index, words)
        for form_index, builder in enumerate(builders)
        if not builder.phrases and (builder.known_sense_index is not None or form_index < _MAX_SEARCHED_FORMS)
        for words in list(dict.fromkeys(tuple(split_words(spelling.lower())) for spelling in builder.list_spellings()))[
            :_MAX_SPELLINGS
        ]
    ]
    if not queries or not index.token_count:
        return np.zeros((3, 0), np.int64)
    form_indices, lengths = np.array([(form_index, len(words)) for form_index, words in queries]).T
    word_ids = index.get_word_ids([word for _, words in queries for word in words])
    starts = np.cumsum(lengths) - lengths
    position_count = np.minimum.reduceat(np.where(word_ids < 0, 0, index.word_counts[word_ids]), starts).sum()
    stride = int(position_count) // _MAX_SEARCH_POSITIONS + 1
    query_indices, positions = index.find_phrases(np.split(word_ids, starts[1:]), shard_stride=stride)
    return np.stack([form_indices[query_indices], positions, lengths[query_indices]])

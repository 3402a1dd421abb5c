"""Ranks the corpus's abbreviations and the inventory's terms by evidence of a missing sense."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import log2, log10, sqrt

import numpy as np

from induction.index import Index, Occurrences, find_occurrences, split_words
from induction.naming import suggest_sense_names
from induction.pipeline.runner import MIN_OCCURRENCES
from induction.survey.abbreviations import find_abbreviations
from induction.survey.missing_sense_evidence import (
    MissingSense,
    MissingSenseEvidence,
    collect_context_evidence,
    collect_definition_evidence,
    filter_missing_senses,
)
from induction.workspace import Workspace
from sensewright.progress import ProgressCallback, ignore_progress
from sensewright.records import SenseEntry, TermEntry
from sensewright.terms import normalize_term_name

_MAX_ABBREVIATIONS = 300
_MAX_INVENTORY_TERMS = 1000
_MAX_CLUSTERED_TERMS = 200  # per kind: inventory terms and other abbreviations
_SUFFICIENT_DEFINITIONS = 20  # with this many defining documents, contexts are not read


@dataclass(frozen=True)
class SurveyedTerm:
    term: str
    occurrences: int
    documents: int
    in_inventory: bool
    known_senses: int
    missing: tuple[MissingSense, ...]  # senses in the corpus that the inventory lacks, most frequent first
    score: float  # meaningful only for ranking
    reason: str


def survey(
    workspace: Workspace, entries: Sequence[TermEntry], progress: ProgressCallback = ignore_progress
) -> list[SurveyedTerm]:
    """Return the most frequent abbreviations and terms of `entries`, by descending score."""
    index = workspace.index
    frequent_entries = _select_frequent_entries(index, entries)
    inventory_keys = {
        normalize_term_name(spelling) for entry in entries for spelling in (entry.term.name, *entry.term.spellings)
    }

    def iter_terms() -> Iterator[tuple[int, Occurrences, TermEntry | None]]:
        for rank, entry in enumerate(frequent_entries):
            yield rank, find_occurrences(index, entry.term), entry
        new_abbreviations = (
            occurrences
            for occurrences in find_abbreviations(index, workspace.is_shareable)
            if normalize_term_name(occurrences.term.name) not in inventory_keys
        )
        for rank, occurrences in enumerate(islice(new_abbreviations, _MAX_ABBREVIATIONS)):
            yield rank, occurrences, None

    surveyed_terms: list[SurveyedTerm] = []
    for rank, occurrences, entry in iter_terms():
        progress("Surveying terms", len(surveyed_terms), len(frequent_entries) + _MAX_ABBREVIATIONS)
        surveyed_terms.append(_survey_term(workspace, occurrences, entry, read_contexts=rank < _MAX_CLUSTERED_TERMS))
    return sorted(surveyed_terms, key=lambda term: (-term.score, term.term))


def _select_frequent_entries(index: Index, entries: Sequence[TermEntry]) -> list[TermEntry]:
    """Rank `entries` by the frequency of each term's rarest word, which needs no phrase search."""
    words = [split_words(entry.term.name) or [""] for entry in entries]
    counts = np.append(index.word_counts, 0)[index.get_word_ids([word for name in words for word in name])]
    starts = np.cumsum([0, *map(len, words)])[:-1]
    order = np.argsort(-np.minimum.reduceat(counts, starts), kind="stable")
    return [entries[entry_index] for entry_index in order[:_MAX_INVENTORY_TERMS]]


def _survey_term(
    workspace: Workspace, occurrences: Occurrences, entry: TermEntry | None, read_contexts: bool
) -> SurveyedTerm:
    document_count = len(np.unique(occurrences.document))
    known_senses = entry.senses if entry else ()
    evidence, score = MissingSenseEvidence(), 0.0
    if len(occurrences) < MIN_OCCURRENCES:
        reason = "Too rare in this corpus to study." if document_count else "Not in this corpus."
    else:
        read_contexts = read_contexts and document_count >= MIN_OCCURRENCES
        named_senses = _fill_sense_names(entry) if entry else ()
        evidence = _collect_evidence(workspace, occurrences, named_senses, read_contexts)
        score = _compute_priority(document_count, evidence, bool(known_senses))
        reason = _format_reason(evidence, bool(known_senses))
    return SurveyedTerm(
        occurrences.term.name,
        len(occurrences),
        document_count,
        entry is not None,
        len(known_senses),
        evidence.missing_senses,
        score,
        reason,
    )


def _fill_sense_names(entry: TermEntry) -> Sequence[SenseEntry]:
    """Suggest names for unnamed senses, so that their long forms are not reported as missing."""
    if all(sense.name for sense in entry.senses):
        return entry.senses
    names = suggest_sense_names(entry)
    return [replace(sense, name=sense.name or name or "") for sense, name in zip(entry.senses, names, strict=True)]


def _collect_evidence(
    workspace: Workspace, occurrences: Occurrences, known_senses: Sequence[SenseEntry], read_contexts: bool
) -> MissingSenseEvidence:
    from_definitions = collect_definition_evidence(workspace, occurrences, known_senses)
    if from_definitions.document_count >= _SUFFICIENT_DEFINITIONS or not read_contexts:
        return from_definitions
    from_contexts = collect_context_evidence(workspace, occurrences, known_senses)
    missing_senses = filter_missing_senses(from_definitions.missing_senses + from_contexts.missing_senses, ())
    return replace(from_contexts, missing_senses=missing_senses)


def _compute_priority(document_count: int, evidence: MissingSenseEvidence, has_senses: bool) -> float:
    """Return log frequency times an evidence score. Without known senses, the first sense is not counted."""
    missing_senses = evidence.missing_senses if has_senses else evidence.missing_senses[1:]
    missing_documents = sum(sense.documents for sense in missing_senses)
    missing_fraction = max(evidence.unmatched_fraction, missing_documents / max(evidence.document_count, 1))
    sense_count = sum(min(sense.documents, 3) / 3 for sense in missing_senses)
    baseline = 0.1 if has_senses else 0.25
    evidence_score = baseline + sqrt(min(missing_fraction, 1)) + 0.5 * log2(1 + sense_count)
    return round(log10(1 + document_count) * evidence_score, 2)


def _format_reason(evidence: MissingSenseEvidence, has_senses: bool) -> str:
    missing_count = len(evidence.missing_senses)
    all_defined = all(sense.source == "defined" for sense in evidence.missing_senses)
    prefix = "The text defines" if all_defined else "Its contexts suggest"
    if not has_senses:
        return f"No known sense. {prefix} {missing_count} meanings." if missing_count > 1 else "No known sense."
    if missing_count:
        noun = "meanings" if missing_count > 1 else "meaning"
        return f"{prefix} {missing_count} {noun} that the inventory lacks."
    if evidence.unmatched_fraction:
        return f"About {evidence.unmatched_fraction:.0%} of its uses are unlike the known senses' contexts."
    return "No sign of a missing sense."

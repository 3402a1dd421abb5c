"""Fast heuristic evidence that a term has a sense which the inventory lacks. A run confirms it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from induction.expansion.corpus_definitions import find_corpus_definitions
from induction.expansion.name_overlap import compute_name_overlap
from induction.expansion.name_similarity import normalize_long_form, select_preferred_spelling
from induction.expansion.person_name_filter import is_shareable_name
from induction.features.context_vectorizer import ContextVectorizer, compute_cosines, read_context_windows
from induction.index import Occurrences
from induction.results import Assignments, Candidate, NameSource, TermResult
from induction.suggestions.names_and_matches import describe_candidates
from induction.workspace import Workspace
from sensewright.records import SenseEntry

_DEFINITION_SAMPLE_SIZE = 200
_MAX_SENSES = 12
_SAME_SENSE_OVERLAP = 0.7  # similar names count as one sense; false negatives are preferred to false positives
_DOCUMENT_SAMPLE_SIZE = 120
_WINDOW = 20
_DOCUMENTS_PER_CLUSTER, _MAX_CLUSTERS = 6, 10
_MIN_DOCUMENTS = 3


@dataclass(frozen=True)
class MissingSense:
    name: str
    documents: int  # estimated from a sample if there are many
    source: NameSource


@dataclass(frozen=True)
class MissingSenseEvidence:
    missing_senses: tuple[MissingSense, ...] = ()  # most frequent first
    document_count: int = 0  # documents that the evidence is drawn from
    unmatched_fraction: float = 0.0  # occurrences that match no known sense's labelled contexts


def collect_definition_evidence(
    workspace: Workspace, occurrences: Occurrences, known_senses: Sequence[SenseEntry]
) -> MissingSenseEvidence:
    """Return the long forms that the corpus defines and `known_senses` lacks."""
    definitions = find_corpus_definitions(workspace.index, occurrences.term, _DEFINITION_SAMPLE_SIZE)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for _, long_form in dict.fromkeys(zip(definitions.document_indices.tolist(), definitions.long_forms, strict=True)):
        spellings[normalize_long_form(long_form)][long_form] += 1
    ranked_spellings = sorted(spellings.values(), key=lambda counts: -counts.total())
    senses = [
        MissingSense(name, round(counts.total() / definitions.sampled_fraction), "defined")
        for counts in ranked_spellings[:_MAX_SENSES]
        if is_shareable_name(workspace, [name := select_preferred_spelling(counts), *counts])
    ]
    document_count = round(sum(counts.total() for counts in ranked_spellings) / definitions.sampled_fraction)
    sampling_weight = round(1 / definitions.sampled_fraction)  # one sampled definition is insufficient
    missing = [sense for sense in filter_missing_senses(senses, known_senses) if sense.documents > sampling_weight]
    return MissingSenseEvidence(tuple(missing), document_count)


def collect_context_evidence(
    workspace: Workspace, occurrences: Occurrences, known_senses: Sequence[SenseEntry]
) -> MissingSenseEvidence:
    """Cluster a sample of `occurrences`, then name and match the clusters like candidates."""
    first_per_document = np.unique(occurrences.document, return_index=True)[1]
    sample = occurrences[first_per_document[:: -(-len(first_per_document) // _DOCUMENT_SAMPLE_SIZE)]]
    labels = _cluster_contexts(workspace, sample)
    assignments = Assignments(sample.document, sample.start, sample.end, labels, np.ones(len(labels)))
    clusters = tuple(Candidate(size) for size in np.bincount(labels).tolist())
    result = TermResult(occurrences.term, "found", clusters, assignments)
    candidates = describe_candidates(workspace, sample, result, known_senses).candidates
    new_candidates = [
        candidate for candidate in candidates if candidate.likely_new and candidate.size >= _MIN_DOCUMENTS
    ]
    senses = [
        MissingSense(candidate.name, round(candidate.size * len(first_per_document) / len(sample)), "spelled-out")
        for candidate in sorted(new_candidates, key=lambda candidate: -candidate.size)
        if candidate.name and candidate.name_source == "spelled-out"
    ]
    all_labelled = bool(known_senses) and all(sense.contexts for sense in known_senses)
    unmatched_fraction = all_labelled * sum(candidate.size for candidate in new_candidates) / len(sample)
    missing_senses = filter_missing_senses(senses, known_senses)
    return MissingSenseEvidence(missing_senses, len(first_per_document), unmatched_fraction)


def filter_missing_senses(
    senses: Sequence[MissingSense], known_senses: Sequence[SenseEntry]
) -> tuple[MissingSense, ...]:
    """Return the `senses` whose names match no known sense, merging those with similar names."""
    known_names = [name for sense in known_senses for name in (sense.name, *sense.variants)]
    merged: list[MissingSense] = []
    for missing_sense in senses:
        overlaps = (compute_name_overlap(missing_sense.name, other.name) for other in merged)
        duplicate = next((i for i, overlap in enumerate(overlaps) if overlap >= _SAME_SENSE_OVERLAP), None)
        if duplicate is not None:
            if merged[duplicate].source == missing_sense.source:
                merged[duplicate] = replace(
                    merged[duplicate], documents=merged[duplicate].documents + missing_sense.documents
                )
        elif not any(compute_name_overlap(missing_sense.name, name) >= _SAME_SENSE_OVERLAP for name in known_names):
            merged.append(missing_sense)
    return tuple(sorted(merged, key=lambda missing_sense: -missing_sense.documents))


def _cluster_contexts(workspace: Workspace, sample: Occurrences) -> np.ndarray:
    count = len(sample)
    vectorizer = ContextVectorizer(workspace, sample.term)
    contexts = read_context_windows(workspace.index, np.arange(count), sample.first, sample.stop, _WINDOW)
    tfidf = vectorizer.vectorize_windows(contexts, count, _WINDOW)
    embeddings = vectorizer.compute_embeddings(tfidf)
    distances = 3 - compute_cosines(tfidf, tfidf) - 0.5 * embeddings @ embeddings.T
    dendrogram = linkage(distances[np.triu_indices(count, 1)], "average")
    return fcluster(dendrogram, min(count // _DOCUMENTS_PER_CLUSTER + 1, _MAX_CLUSTERS), "maxclust") - 1

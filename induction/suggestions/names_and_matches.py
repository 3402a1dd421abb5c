"""Post-processing for every method: adds a suggested name and known-sense matches to each candidate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from induction.expansion import Expansions, collect_expansions
from induction.expansion.phrases import get_phrase_table
from induction.features.context_vectorizer import ContextVectorizer, ContextWindows, read_context_windows
from induction.features.word_space import get_word_space
from induction.index import Index, Occurrences
from induction.naming.candidate_names import name_candidates, select_long_form
from induction.naming.long_form_scoring import NAMING_WINDOW as NAMING_WIDTH
from induction.naming.long_form_scoring import compute_long_form_probabilities
from induction.results import Assignments, TermResult
from induction.suggestions.context_matching import MATCHING_WINDOW as MATCHING_WIDTH
from induction.suggestions.context_matching import compute_context_scores
from induction.suggestions.matching import match_candidates, reject_conflicting_matches
from induction.suggestions.name_matching import compute_name_scores
from induction.workspace import Workspace
from sensewright.progress import ProgressCallback
from sensewright.records import SenseEntry, TermEntry

# (window width, maximum contexts per candidate, maximum contexts per document)
NAMING_SAMPLE_LIMITS = (NAMING_WIDTH, 100, 3)
MATCHING_SAMPLE_LIMITS = (MATCHING_WIDTH, 50, 1)


def build_shared_data(workspace: Workspace, progress: ProgressCallback) -> None:
    progress("Listing phrases", 0, 0)
    get_phrase_table(workspace)
    get_word_space(workspace)


def describe_candidates(
    workspace: Workspace, occurrences: Occurrences, result: TermResult, known_senses: Sequence[SenseEntry]
) -> TermResult:
    index, assignments, candidate_count = workspace.index, result.assignments, len(result.candidates)
    expansions = collect_expansions(workspace, result.term, occurrences, known_senses)
    vectorizer = ContextVectorizer(workspace, result.term)
    document_counts, definition_counts = count_documents(assignments, candidate_count, expansions)
    probabilities = np.zeros((candidate_count, 0))
    if expansions.long_forms:
        contexts = sample_candidate_contexts(index, occurrences, assignments, *NAMING_SAMPLE_LIMITS)
        probabilities = compute_long_form_probabilities(
            vectorizer, contexts, document_counts, definition_counts, expansions
        )
    selections = [select_long_form(row, expansions.long_forms) for row in probabilities]
    candidates = name_candidates(workspace, result.candidates, expansions, selections, definition_counts, known_senses)

    context_scores = np.zeros((candidate_count, len(known_senses)))
    if labelled_senses := [sense_index for sense_index, sense in enumerate(known_senses) if sense.contexts]:
        contexts = sample_candidate_contexts(index, occurrences, assignments, *MATCHING_SAMPLE_LIMITS)
        senses = [known_senses[sense_index] for sense_index in labelled_senses]
        context_scores[:, labelled_senses] = compute_context_scores(vectorizer, contexts, candidate_count, senses)
    name_scores = compute_name_scores(probabilities, expansions.long_forms, known_senses)
    name_probabilities = [probability for _, probability in selections]
    candidates = match_candidates(candidates, known_senses, context_scores, name_scores, name_probabilities)
    entry = TermEntry(result.term, tuple(known_senses))
    return replace(result, candidates=tuple(reject_conflicting_matches(candidates, entry)))


def sample_candidate_contexts(
    index: Index,
    occurrences: Occurrences,
    assignments: Assignments,
    width: int,
    max_contexts: int,
    max_per_document: int,
) -> ContextWindows:
    """Return windows around each candidate's most probable occurrences, which reviewers see first."""
    order = np.argsort(assignments.candidate, kind="stable")
    order = order[_rank_within_groups(_encode_candidate_documents(assignments)[order]) < max_per_document]
    order = order[np.lexsort((-assignments.p[order], assignments.candidate[order]))]
    order = order[_rank_within_groups(assignments.candidate[order]) < max_contexts]
    return read_context_windows(
        index, assignments.candidate[order], occurrences.first[order], occurrences.stop[order], width
    )


def count_documents(
    assignments: Assignments, candidate_count: int, expansions: Expansions
) -> tuple[np.ndarray, np.ndarray]:
    """Return each candidate's document count, and its count of documents that define each long form."""
    unique_indices = np.unique(_encode_candidate_documents(assignments), return_index=True)[1]
    definition_counts = np.zeros((candidate_count, len(expansions.long_forms) + 1), np.int64)
    cells = assignments.candidate[unique_indices], expansions.defined_long_forms[unique_indices]
    np.add.at(definition_counts, cells, 1)
    return definition_counts.sum(axis=1), definition_counts[:, :-1]


def _encode_candidate_documents(assignments: Assignments) -> np.ndarray:
    return assignments.candidate.astype(np.int64) << 32 | assignments.document


def _rank_within_groups(sorted_values: np.ndarray) -> np.ndarray:
    return np.arange(len(sorted_values)) - sorted_values.searchsorted(sorted_values)

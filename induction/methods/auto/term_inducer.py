"""Runs the default method on one term: sampling, clustering, candidate selection and assignment."""

from functools import cached_property

import numpy as np

from induction.expansion import collect_expansions
from induction.expansion.phrase_ranking import is_possible_abbreviation
from induction.features.word_space import get_word_space
from induction.index import Occurrences
from induction.methods import InductionResult
from induction.methods.auto.assignment import OccurrenceAssigner, iter_batch_slices
from induction.methods.auto.candidate_selection import MAX_CANDIDATES, select_candidates
from induction.methods.auto.clustering import cluster_passages
from induction.methods.auto.feature_views import FeatureViewBuilder
from induction.methods.auto.long_forms import (
    LongFormPrototypes,
    build_long_form_prototypes,
    build_long_form_view,
    fit_long_form_model,
)
from induction.methods.auto.passages import (
    find_duplicate_contexts,
    find_uppercase_contexts,
    group_into_passages,
    is_mostly_ordinary_word,
)
from induction.methods.auto.profiles import build_precise_profiles
from induction.methods.auto.sample import PassageSample
from induction.methods.auto.weights import Weights
from induction.results import Candidate, InsufficientDataError
from induction.workspace import Workspace

# In passages. A term that exceeds the sum of the two sample sizes is sampled in two passes.
RANDOM_SAMPLE_SIZE, OUTLIER_SAMPLE_SIZE, MAX_SEARCHED_PASSAGES = 600, 500, 100_000
_MAX_OCCURRENCES_PER_PASSAGE = 12  # used for clustering


class TermInducer:
    """Subsets of occurrences are sorted arrays of indices into `occurrences`."""

    def __init__(self, workspace: Workspace, occurrences: Occurrences, weights: Weights) -> None:
        self.workspace, self.occurrences, self.weights = workspace, occurrences, weights
        index, term, word_space = workspace.index, occurrences.term, get_word_space(workspace)
        forms = index.get_forms_at(occurrences.first[:: len(occurrences) // 200 + 1])
        lowercase_fraction = np.mean([form.islower() for form in index.forms.take(forms)])
        self.is_abbreviation = is_possible_abbreviation(term) and bool(lowercase_fraction < 0.5)
        self.view_builder = FeatureViewBuilder.from_term(workspace, term, is_possible_abbreviation(term))
        self.expansions = collect_expansions(workspace, term, occurrences)
        self.passage_indices = group_into_passages(index, occurrences).passage_indices
        self.is_ordinary_word = np.zeros(len(occurrences), bool)
        if is_mostly_ordinary_word(index, word_space, term):
            for batch in iter_batch_slices(len(occurrences)):
                self.is_ordinary_word[batch] = find_uppercase_contexts(index, word_space, occurrences[batch])
            self.is_ordinary_word &= self.expansions.defined_long_forms < 0

    def induce_senses(self) -> InductionResult:
        clusters = cluster_passages(self.build_sample(self.select_clustering_occurrences()), self.weights)
        selection = select_candidates(clusters, self.weights, self.workspace.settings.k or MAX_CANDIDATES)
        if not len(selection.cluster_indices):
            raise InsufficientDataError
        assigner = OccurrenceAssigner(self.view_builder, clusters, selection.cluster_indices, self.weights)
        labels, probabilities = assigner.assign_occurrences(self.occurrences, self.expansions.defined_long_forms)
        labels[self.is_ordinary_word], probabilities[self.is_ordinary_word] = -1, 1

        is_used = np.isin(np.arange(len(selection.cluster_indices)), labels)
        new_indices = np.append(np.where(is_used, np.cumsum(is_used) - 1, -1), -1)
        profiles = build_precise_profiles(
            self.workspace, self.view_builder, clusters, selection.cluster_indices[is_used]
        )
        duplicates = new_indices[selection.duplicate_of[is_used]].tolist()
        candidates = [
            Candidate(0, profile, twin_of=duplicate if duplicate >= 0 else None)
            for profile, duplicate in zip(profiles, duplicates, strict=True)
        ]
        return InductionResult(candidates, new_indices[labels], probabilities)

    def list_eligible_occurrences(self) -> np.ndarray:
        """Return the occurrences that are neither duplicates nor ordinary words in uppercase text."""
        rank_in_passage = np.arange(len(self.passage_indices)) - self.passage_indices.searchsorted(self.passage_indices)
        eligible = np.flatnonzero(~self.is_ordinary_word & (rank_in_passage < _MAX_OCCURRENCES_PER_PASSAGE))
        eligible = self.select_random_passages(eligible, MAX_SEARCHED_PASSAGES)
        index, word_space = self.workspace.index, self.view_builder.word_space
        return eligible[~find_duplicate_contexts(index, word_space, self.occurrences[eligible])]

    def select_random_passages(self, subset: np.ndarray, passage_count: int) -> np.ndarray:
        """Return the part of `subset` in `passage_count` passages, drawn with the run's seed."""
        ranks = self.workspace.create_rng(self.occurrences.term).permutation(self.passage_indices[-1] + 1)
        return self._select_top_passages(subset, ranks[self.passage_indices[subset]], passage_count)

    def select_clustering_occurrences(self) -> np.ndarray:
        """Return all eligible occurrences or, if too many, a random sample plus its strongest outliers."""
        eligible = self.list_eligible_occurrences()
        if not len(eligible):
            raise InsufficientDataError
        if len(np.unique(self.passage_indices[eligible])) <= RANDOM_SAMPLE_SIZE + OUTLIER_SAMPLE_SIZE:
            return eligible
        random_sample = self.select_random_passages(eligible, RANDOM_SAMPLE_SIZE)
        clusters = cluster_passages(self.build_sample(random_sample), self.weights)
        largest = np.argsort(-clusters.sizes, kind="stable")[:MAX_CANDIDATES]
        # Exclude very small clusters, so that other passages of their senses count as outliers.
        largest = largest[clusters.sizes[largest] >= min(5, clusters.sizes.max())]
        remaining = np.setdiff1d(eligible, random_sample, assume_unique=True)
        defined_forms = self.expansions.defined_long_forms
        membership = OccurrenceAssigner(self.view_builder, clusters, largest, self.weights).compute_best_membership(
            self.occurrences[remaining], defined_forms[remaining]
        )
        membership[defined_forms[remaining] >= 0] = 1
        membership[~np.isin(defined_forms[remaining], [-1, *clusters.defined_long_forms[largest]])] = 0
        outliers = self._select_top_passages(remaining, membership, OUTLIER_SAMPLE_SIZE)
        return np.union1d(random_sample, outliers)

    def build_sample(self, subset: np.ndarray) -> PassageSample:
        passages = group_into_passages(self.workspace.index, self.occurrences[subset])
        views = self.view_builder.build_views(passages)
        defined_forms = self.expansions.defined_long_forms[subset[passages.first_occurrences]]
        model, logits = fit_long_form_model(views, defined_forms, self.long_form_prototypes, self.weights.long_form)
        views["long form"] = build_long_form_view(logits)
        return PassageSample(
            passages, views, model, logits, self.expansions.long_forms, defined_forms, self.is_abbreviation
        )

    @cached_property
    def long_form_prototypes(self) -> LongFormPrototypes:
        return build_long_form_prototypes(self.view_builder, self.occurrences, self.expansions)

    def _select_top_passages(self, subset: np.ndarray, sort_keys: np.ndarray, passage_count: int) -> np.ndarray:
        """Return the part of `subset` in the `passage_count` passages with the lowest `sort_keys`."""
        passages, first_indices = np.unique(self.passage_indices[subset], return_index=True)
        top_passages = passages[np.argsort(sort_keys[first_indices], kind="stable")[:passage_count]]
        return subset[np.isin(self.passage_indices[subset], top_passages)]

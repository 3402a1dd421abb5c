"""The inventory's senses as matrices of profile word vectors, and random line-ups of them."""

from collections.abc import Sequence

import numpy as np

from induction.evaluation import lineup
from induction.features.mutual_information import build_sense_profiles
from induction.features.profile_words import get_profile_rows
from induction.workspace import Workspace
from sensewright.errors import UserError
from sensewright.progress import ProgressCallback
from sensewright.records import TermEntry

_SENSE_BATCH_SIZE = 100


class KnownSenses:
    """The senses that have a profile. `term_indices[s]` is the index in `entries` of the term of sense s."""

    def __init__(self, workspace: Workspace, entries: Sequence[TermEntry], progress: ProgressCallback) -> None:
        vectors, vocabulary = workspace.vector_matrix, set(workspace.vectors.words)
        profiles, term_indices = [], []
        concepts: list[str] = []
        for term_index, entry in enumerate(entries):
            progress("Profiling the inventory's senses", term_index, len(entries))
            sense_rows = get_profile_rows(workspace, build_sense_profiles(entry, vocabulary))
            for sense, rows in zip(entry.senses, sense_rows, strict=True):
                if len(rows):
                    profiles.append(vectors[rows])
                    term_indices.append(term_index)
                    concepts.append((sense.concept or sense.name).casefold() or str(len(concepts)))
        if len(set(term_indices)) < 2:
            raise UserError("The corpus shares too few words with the inventory's contexts for a line-up.")
        self.term_indices = np.array(term_indices)
        self._concepts = np.unique(concepts, return_inverse=True)[1]
        self.matrices = lineup.stack_sense_matrices(profiles, vectors.shape[1])
        self.vocabulary_closeness = np.empty(len(profiles))
        for start in range(0, len(profiles), _SENSE_BATCH_SIZE):
            progress("Comparing the senses with the vocabulary", start, len(profiles))
            batch = slice(start, start + _SENSE_BATCH_SIZE)
            self.vocabulary_closeness[batch] = lineup.compute_mean_closeness(self.matrices[batch], vectors)

    def draw_lineups(self, term_index: int, draw_count: int, rng: np.random.Generator) -> np.ndarray:
        """Shuffle a term's senses with distractors of other concepts. The shape is (draw_count, about 20)."""
        true_senses = np.flatnonzero(self.term_indices == term_index)
        other_senses = np.flatnonzero(~np.isin(self._concepts, self._concepts[true_senses]))
        distractor_count = min(len(other_senses), max(0, lineup.LINEUP_SIZE - len(true_senses)))
        return np.array(
            [
                rng.permutation(np.append(true_senses, rng.choice(other_senses, distractor_count, replace=False)))
                for _ in range(draw_count)
            ]
        )

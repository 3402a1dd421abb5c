"""The parameters of a line-up or sweep. The web process imports this, so it uses no numerical library."""

from collections.abc import Sequence
from dataclasses import dataclass

from induction.parameters import SEED_RANGE, declare_parameter, validate_bounds
from induction.settings import RunSettings
from sensewright.errors import UserError
from sensewright.records import TermEntry

PAPER_METHODS = ("sparse-coding", "context-clustering", "word-clustering-1", "word-clustering-2")
CONTROLS = ("random-centroids", "target-vector")
EVALUATED_METHODS = ("auto", *PAPER_METHODS, *CONTROLS)

# A sweep varies one parameter at a time, and keeps the others at their configured values.
SWEEP_GRID = {
    "k": (2, 3, 4, 5, 8, 12),
    "neighbours": (100, 250, 500, 1000, 2000),
    "atoms": (250, 500, 1000, 2000, 4000),
    "window": (2, 5, 10, 20),
    "seed": (0, 1, 2),
}
METHOD_SPECIFIC_PARAMETERS = {"neighbours": "word-clustering-2", "atoms": "sparse-coding"}
MAX_K_COUNT = 6


@dataclass(frozen=True)
class EvaluationConfig:
    """The defaults are those of Dong and Wang."""

    ks: tuple[int, ...] = declare_parameter((5,), "Senses a term (k)", bounds=(1, 50))
    vectors: str = declare_parameter(
        "counts", "Vectors", "counts, skip-gram, a word2vec file or a spaCy model.", metavar="V"
    )
    min_contexts: int = declare_parameter(100, "Labelled contexts that a term needs", bounds=(0, 10**9))
    draws: int = declare_parameter(20, "Line-ups a term", bounds=(20, 200))
    seed: int = declare_parameter(0, "Seed", "The same seed gives the same result.", bounds=SEED_RANGE)
    multi_word: bool = declare_parameter(False, "Multi-word terms", "The paper left them out.")
    prune_atoms: bool = declare_parameter(False, "Prune atoms", "For sparse-coding.")

    def __post_init__(self) -> None:
        validate_bounds(self)
        if not 1 <= len(self.ks) <= MAX_K_COUNT:
            raise UserError(f"'ks' must have from 1 to {MAX_K_COUNT} values of k, got {len(self.ks)}.")

    def to_run_settings(self) -> RunSettings:
        return RunSettings(k=self.ks[0], vectors=self.vectors, seed=self.seed, prune_atoms=self.prune_atoms)

    def select_terms(self, term_sizes: Sequence[tuple[str, int]]) -> list[int]:
        """Return the indices of the eligible terms. `term_sizes` holds (name, labelled context count)."""
        if not any(context_count for _, context_count in term_sizes):
            raise UserError(
                "The line-up needs an inventory with labelled contexts, such as MSH WSD or UMN CASI, "
                "and this one has none."
            )
        selected_indices = [
            index
            for index, (name, context_count) in enumerate(term_sizes)
            if context_count >= max(self.min_contexts, 1) and (self.multi_word or len(name.split()) == 1)
        ]
        if len(selected_indices) < 2:
            term_kind = "terms" if self.multi_word else "single-word terms"
            raise UserError(
                f"The line-up needs two {term_kind} with at least {self.min_contexts} labelled contexts "
                f"each, but the inventory has {len(selected_indices)}. Add contexts or lower that minimum."
            )
        return selected_indices


def count_term_contexts(entries: Sequence[TermEntry]) -> list[tuple[str, int]]:
    return [(entry.term.name, sum(len(sense.contexts) for sense in entry.senses)) for entry in entries]

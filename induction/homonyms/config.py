"""The parameters of the homonym experiment. The web process imports this, so it uses no numerical library."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from induction.parameters import SEED_RANGE, declare_parameter, validate_bounds
from sensewright.errors import UserError
from sensewright.terms import normalize_term_name

MAX_VECTOR_SOURCES = 4
MAX_CLASSIFIERS = 1_000_000


@dataclass(frozen=True)
class HomonymExperimentConfig:
    terms: tuple[str, ...] = declare_parameter(
        (), "Terms", "By default, all that have enough labelled contexts.", option="--term", metavar="TERM"
    )
    vectors: tuple[str, ...] = declare_parameter(
        ("counts",), "Vectors", "counts (the default), skip-gram, a word2vec file or a spaCy model.", metavar="V"
    )
    senses: int = declare_parameter(50, "Senses a term", "The commonest. The paper has 2.", bounds=(2, 50))
    min_contexts: int = declare_parameter(
        10, "Labelled contexts that a sense needs", "From different documents.", bounds=(5, 10**6)
    )
    samples: int = declare_parameter(200, "Bootstrap samples", bounds=(10, 2000))
    seed: int = declare_parameter(0, "Seed", "The same seed gives the same result.", bounds=SEED_RANGE)

    def __post_init__(self) -> None:
        validate_bounds(self)
        if not 1 <= len(self.vectors) <= MAX_VECTOR_SOURCES:
            raise UserError(f"Choose at least one and at most {MAX_VECTOR_SOURCES} 'vectors', not {len(self.vectors)}.")
        if len(set(self.vector_labels)) < len(self.vectors):
            raise UserError(f"The names of 'vectors' must differ, got {', '.join(self.vector_labels)}.")

    @property
    def vector_labels(self) -> list[str]:
        """The names in `vectors`, without a file's directory."""
        return [PurePath(name).name for name in self.vectors]

    @property
    def baseline(self) -> str:
        """The reference label for gains: a general spaCy model as in the paper, or else the first label."""
        return next((label for label in self.vector_labels if label.startswith("en_core_web_")), self.vector_labels[0])

    def select_terms(self, names: Sequence[str]) -> list[int]:
        """Return the indices of `self.terms` in `names`, or all indices. An exact-case match is preferred."""
        index_by_key = {normalize_term_name(name): index for index, name in enumerate(names)}
        index_by_name = {name: index for index, name in enumerate(names)}
        term_indices = {
            term: index_by_name.get(term, index_by_key.get(normalize_term_name(term), -1)) for term in self.terms
        }
        if missing := [term for term, index in term_indices.items() if index < 0]:
            raise UserError(f"The inventory has no term '{missing[0][:80]}'.")
        return list(dict.fromkeys(term_indices.values())) or list(range(len(names)))

    def validate_classifier_count(self, term_count: int) -> None:
        if term_count * len(self.vectors) * 2 * self.samples > MAX_CLASSIFIERS:
            raise UserError(f"This needs over {MAX_CLASSIFIERS:,} classifiers. Choose fewer terms, vectors or samples.")

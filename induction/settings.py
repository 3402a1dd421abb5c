"""The parameters of a run. The command options, the form and the API schema are derived from them."""

import re
from dataclasses import dataclass

from induction.parameters import SEED_RANGE, declare_parameter, validate_bounds
from sensewright.errors import UserError

_DATE_PATTERN = re.compile(r"\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?")


@dataclass(frozen=True)
class RunSettings:
    method: str = declare_parameter("auto", "Method")
    k: int | None = declare_parameter(None, "Senses a term (k)", "By default the method chooses.", bounds=(1, 1000))
    vectors: str = declare_parameter(
        "counts", "Vectors", "counts, skip-gram, a word2vec file or a spaCy model.", metavar="V"
    )
    seed: int = declare_parameter(0, "Seed", "The same seed gives the same result.", bounds=SEED_RANGE)
    window: int = declare_parameter(10, "Words on each side", bounds=(1, 200))
    neighbours: int = declare_parameter(500, "Neighbours", "For word-clustering-2.", bounds=(1, 20_000))
    atoms: int = declare_parameter(2000, "Atoms", "For sparse-coding.", bounds=(1, 20_000))
    prune_atoms: bool = declare_parameter(False, "Prune atoms", "For sparse-coding.")
    # Document filters. Note types ignore case; dates are inclusive and exclude undated documents.
    # Vectors are still trained on the whole corpus.
    kinds: tuple[str, ...] = declare_parameter((), "Note types", option="--note-type", metavar="TYPE")
    since: str = declare_parameter("", "From date", "Such as 2019, 2019-06 or 2019-06-30.", metavar="DATE")
    until: str = declare_parameter("", "To date", "This date is included.", metavar="DATE")

    def __post_init__(self) -> None:
        object.__setattr__(self, "kinds", tuple(self.kinds))  # JSON deserializes to a list
        validate_bounds(self)
        for name, date in (("since", self.since), ("until", self.until)):
            if date and not _DATE_PATTERN.fullmatch(date):
                raise UserError(f"'{name}' must have the format YYYY, YYYY-MM or YYYY-MM-DD, got '{date}'.")
        if self.until and self.since[: len(self.until)] > self.until:
            raise UserError(f"'since' ({self.since}) must not be later than 'until' ({self.until}).")

    @property
    def has_document_filter(self) -> bool:
        return bool(self.kinds or self.since or self.until)

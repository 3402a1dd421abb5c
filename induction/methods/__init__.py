"""Registry of sense induction methods. To add one, write a module and add its path to `METHODS`."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

from sensewright.errors import UserError

if TYPE_CHECKING:
    import numpy as np

    from induction.index import Occurrences
    from induction.results import Candidate
    from induction.workspace import Workspace

METHODS = {
    "auto": "induction.methods.auto",
    "sparse-coding": "induction.methods.dong_wang.sparse_coding",
    "context-clustering": "induction.methods.dong_wang.context_clustering",
    "word-clustering-1": "induction.methods.dong_wang.word_clustering_1",
    "word-clustering-2": "induction.methods.dong_wang.word_clustering_2",
}


@dataclass(frozen=True)
class InductionResult:
    """The output of a method. The pipeline counts the candidates' sizes and adds the leftover candidate."""

    candidates: Sequence["Candidate"]  # in display order
    candidate_indices: "np.ndarray"  # (occurrences,): index into `candidates`, or -1 if unassigned
    probabilities: "np.ndarray"  # (occurrences,)
    # Senses with no assigned occurrence. They are not displayed, but the line-up evaluation counts them.
    unused_candidates: Sequence["Candidate"] = ()


class InductionMethod(Protocol):
    """A method's module. An optional `build_shared_data(workspace, progress)` runs once, before all terms."""

    def induce_senses(self, workspace: "Workspace", occurrences: "Occurrences") -> InductionResult: ...


def load_method(name: str) -> InductionMethod:
    if name not in METHODS:
        raise UserError(f"There is no method '{name}'; choose one of {', '.join(METHODS)}.")
    return cast(InductionMethod, import_module(METHODS[name]))

"""The default method, which infers the number of senses. See docs/method.md and `term_inducer`."""

from induction.expansion.phrases import get_phrase_table
from induction.features.word_space import get_word_space
from induction.index import Occurrences
from induction.methods import InductionResult
from induction.methods.auto.slots import get_slot_vectors
from induction.methods.auto.term_inducer import TermInducer
from induction.methods.auto.weights import load_weights
from induction.workspace import Workspace
from sensewright.progress import ProgressCallback


def build_shared_data(workspace: Workspace, progress: ProgressCallback) -> None:
    progress("Listing phrases", 0, 1)
    get_phrase_table(workspace)
    get_word_space(workspace)
    get_slot_vectors(workspace)


def induce_senses(workspace: Workspace, occurrences: Occurrences) -> InductionResult:
    return TermInducer(workspace, occurrences, load_weights()).induce_senses()

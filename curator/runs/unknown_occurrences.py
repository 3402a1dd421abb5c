import numpy as np

from induction.disambiguation.labelling_file import StoredLabels
from induction.index import pack_occurrence_keys
from inventory.models import Labelling, TermRun


def load_unknown_occurrence_keys(labelling: Labelling, term_run: TermRun) -> np.ndarray:
    """Return the keys of the occurrences of the term that `labelling` matched to no known sense."""
    positions = (row["position"] for row in labelling.terms if row["term"] == term_run.term.name)
    documents, starts, _ = StoredLabels.from_file(labelling.file).get_spans(next(positions, -1), None)
    return pack_occurrence_keys(documents, starts)

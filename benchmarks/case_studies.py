"""Checks which methods find the senses that Dong and Wang list for EPI and Moles.

The abstracts are unlabelled. An abstract counts for a sense if it matches only that sense's cue pattern.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from induction.evaluation.config import PAPER_METHODS
from induction.index import Index, find_occurrences
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.results import TermResult
from induction.settings import RunSettings
from sensewright.terms import Term

CUES = {
    "Epi": {
        "epirubicin": r"epirubicin|epi-?doxorubicin|epi-?adriamycin",
        "epinephrine": r"\bepinephrine|\badrenaline?\b",
        "echo-planar imaging": r"echo.?planar",
        "programme on immunization": r"program\w* (on|of|for) immuni[sz]ation",
    },
    "Moles": {
        "Talpidae": r"\btalp|scalopus|condylura|mogera|scapanus|insectivor",
        "nevus": r"\bna?ev(us|i)\b|melanoma",
        "unit of measurement": r"\bmoles? (of|per|ratio|fraction|percent)\b|(/|\bper )mole\b|\bmoles?/",
        "hydatidiform mole": r"hydatidiform|molar pregnanc|trophoblastic",
    },
}
METHODS = (*PAPER_METHODS, "auto")
_DISPLAYED_CONTEXT_COUNT = 5


def iter_case_study_rows(index: Index, terms: Sequence[Term]) -> Iterator[list[str]]:
    """Yield term, sense, abstract count, and for each method the rank of the first card with that sense."""
    workspaces = [prepare_workspace(index, RunSettings(method)) for method in METHODS]
    for term in terms:
        documents = np.unique(find_occurrences(index, term).document).tolist()
        senses = {
            number: _infer_sense(term, text)
            for number, text in zip(documents, index.read_texts(documents), strict=True)
        }
        senses_by_method = [_list_displayed_senses(induce_term(workspace, term), senses) for workspace in workspaces]
        for sense in CUES[term.name]:
            cards = [
                f"{cards.index(sense) + 1} of {len(cards)}" if sense in cards else "–" for cards in senses_by_method
            ]
            yield [term.name, sense, str(list(senses.values()).count(sense)), *cards]


def _infer_sense(term: Term, text: str) -> str | None:
    matching_senses = [sense for sense, cue in CUES[term.name].items() if re.search(cue, text, re.IGNORECASE)]
    return matching_senses[0] if len(matching_senses) == 1 else None


def _list_displayed_senses(result: TermResult, senses: dict[int, str | None]) -> list[str | None]:
    """Return the majority sense of each card's five most probable abstracts. A majority needs two votes."""
    ranked_rows = np.argsort(-result.assignments.p, kind="stable")
    displayed_senses = []
    for card in range(sum(not candidate.leftover for candidate in result.candidates)):
        documents = result.assignments.document[ranked_rows[result.assignments.candidate[ranked_rows] == card]]
        top_senses = [senses[document] for document in dict.fromkeys(documents.tolist())][:_DISPLAYED_CONTEXT_COUNT]
        sense, votes = Counter(top_senses or [None]).most_common(1)[0]
        displayed_senses.append(sense if votes >= 2 and votes > len(top_senses) / 2 else None)
    return displayed_senses

from induction.results import TermResult
from inventory.models import Candidate, Sense, TermRun

MAX_CONTEXTS_PER_KNOWN_SENSE = 50


def build_candidates(term_run: TermRun, result: TermResult, known_senses: list[Sense]) -> list[Candidate]:
    return [
        Candidate(
            term_run=term_run,
            position=position,
            size=candidate.size,
            profile=list(candidate.profile),
            common=list(candidate.common),
            name=candidate.name or "",
            name_source=candidate.name_source or "",
            name_support=candidate.name_support,
            leftover=candidate.leftover,
            twin_of=candidate.twin_of,
            matches=[[known_senses[match.sense].pk, round(float(match.score), 3)] for match in candidate.matches],
            likely_new=candidate.likely_new,
        )
        for position, candidate in enumerate(result.candidates)
    ]

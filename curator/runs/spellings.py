"""Selection of the corpus spellings that count as a term."""

from collections.abc import Sequence

from induction.index import Index, count_spellings
from sensewright.terms import Term

MAX_SPELLING_CHOICES = 16


def list_spelling_choices(index: Index, term: Term) -> list[tuple[str, int, bool]]:
    """Return (spelling, count, whether `term` matches it) for the most frequent spellings in `index`."""
    counts = dict(count_spellings(index, term.name))
    for spelling in term.spellings:
        if spelling.casefold() not in map(str.casefold, counts):
            counts |= dict(count_spellings(index, spelling))
    most_frequent = sorted(counts, key=counts.__getitem__, reverse=True)[:MAX_SPELLING_CHOICES]
    return [(spelling, counts[spelling], _matches_spelling(term, spelling)) for spelling in most_frequent]


def apply_spelling_selection(term: Term, offered: Sequence[str], selected: Sequence[str]) -> Term:
    """Return `term` matching only the `selected` of `offered`; it turns case-sensitive only if necessary."""
    deselected = set(offered).difference(selected)
    folded_deselected = {spelling.casefold() for spelling in deselected}
    match_case = term.match_case or any(spelling.casefold() in folded_deselected for spelling in selected)
    if match_case:
        retained = [spelling for spelling in term.spellings if spelling not in deselected]
        added = list(selected)
    else:
        retained = [spelling for spelling in term.spellings if spelling.casefold() not in folded_deselected]
        added = [spelling for spelling in selected if not _matches_spelling(term, spelling)]
    return Term(term.name, tuple(dict.fromkeys(filter(str.strip, retained + added))), match_case)


def _matches_spelling(term: Term, spelling: str) -> bool:
    return term.pattern.fullmatch(spelling) is not None

"""Matching rules for terms whose names differ only in case, such as `MG` and `mg`."""

from collections.abc import Collection

from sensewright.records import TermEntry
from sensewright.terms import Term, normalize_term_name

_MAX_SYMBOL_LENGTH = 3  # in `Mg` the capital is significant; in `Cold` it is not


def have_same_spelling(first: TermEntry, second: TermEntry) -> bool:
    """Whether the entries list or tag a common spelling, or are one word capitalised differently."""
    if not _collect_spellings(first).keys().isdisjoint(_collect_spellings(second)):
        return True
    is_word = len(first.term.name) > _MAX_SYMBOL_LENGTH
    return is_word and not first.term.match_case and not second.term.match_case


def combine_terms(first: TermEntry, second: TermEntry) -> Term:
    """Return the merged term, with the case rule of `first` unless that is the lower-case default.

    For example, `all` merged with the case-sensitive `ALL` matches only `ALL`.
    """
    first_term, second_term = first.term, second.term
    is_default = first_term.name.islower() and first_term == Term.from_name(first_term.name)
    if is_default and second_term.match_case and not have_same_spelling(first, second):
        return Term(first_term.name, second_term.spellings, match_case=True)
    known_keys = {normalize_term_name(spelling) for spelling in first_term.spellings}
    new_spellings = [spelling for spelling in second_term.spellings if normalize_term_name(spelling) not in known_keys]
    return Term(first_term.name, (*first_term.spellings, *new_spellings), first_term.match_case)


def make_case_sensitive(entry: TermEntry, other_names: Collection[str]) -> Term:
    """The rule of `entry`, restricted so that it matches none of `other_names`."""
    spellings = dict.fromkeys(entry.term.spellings)
    if not entry.term.match_case:
        spellings = _collect_spellings(entry)
        for word in [
            spelling for spelling in spellings if len(spelling) > _MAX_SYMBOL_LENGTH and not spelling.isupper()
        ]:
            spellings |= dict.fromkeys((word.lower(), word.capitalize()))
    exclusive_spellings = tuple(spelling for spelling in spellings if spelling not in other_names)
    return Term(entry.term.name, exclusive_spellings or (entry.term.name,), match_case=True)


def _collect_spellings(entry: TermEntry) -> dict[str, None]:
    """The listed spellings and then the tagged words, as an ordered set."""
    tagged_words = (context.text[context.start : context.end] for sense in entry.senses for context in sense.contexts)
    return dict.fromkeys((*entry.term.spellings, *tagged_words))

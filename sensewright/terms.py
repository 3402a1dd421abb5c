"""The rule for matching a term in text."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

_LETTER_OR_DIGIT = r"[^\W_]"
# A few tagged words in lower or title case must not make a term such as ALL case-insensitive.
_MAX_OTHER_CASE_SHARE = 0.1


@dataclass(frozen=True)
class Term:
    """An ambiguous word, abbreviation or phrase, and the spellings that count as it."""

    name: str
    spellings: tuple[str, ...]
    match_case: bool

    @classmethod
    def from_name(cls, name: str) -> "Term":
        """Return the default term for `name`, which is case-sensitive only if `name` is in upper case."""
        return cls(name, (name,), name.isupper())

    @classmethod
    def from_tagged_words(cls, name: str, tagged_words: Iterable[str]) -> "Term":
        """Infer spellings and case rule from `tagged_words`: MSH WSD tags egg and eggs for EGG."""
        counts = Counter(" ".join(word.split()) for word in tagged_words if word.strip())
        other_case_count = sum(count for word, count in counts.items() if word.islower() or word.istitle())
        match_case = name.isupper() and other_case_count <= _MAX_OTHER_CASE_SHARE * counts.total()
        spellings: dict[str, str] = {}
        for word in (name, *sorted(counts)):
            if not match_case:
                spellings.setdefault(word.lower(), word)
            elif not (word.islower() or word.istitle()) or word == name:
                spellings[word] = word
        return cls(name, tuple(spellings.values()), match_case)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches any spelling not adjacent to a letter or digit. A space matches any whitespace."""
        longest_first = sorted(self.spellings, key=len, reverse=True)
        alternatives = "|".join(r"\s+".join(map(re.escape, spelling.split())) for spelling in longest_first)
        flags = re.NOFLAG if self.match_case else re.IGNORECASE
        return re.compile(rf"(?<!{_LETTER_OR_DIGIT})(?:{alternatives})(?!{_LETTER_OR_DIGIT})", flags)


def normalize_term_name(name: str) -> str:
    """Return the case-insensitive key by which term names are compared."""
    return " ".join(name.split()).casefold()

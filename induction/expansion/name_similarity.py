"""Normalization and similarity of long forms: "T-cell lymphomas" equals "T cell lymphoma"."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from functools import lru_cache

from induction.expansion.letter_alignment import WORD_PATTERN

NEAR_DUPLICATE_SIMILARITY = 0.9
# A partial match is weak evidence: "posterior cerebral artery" and "posterior communicating artery".
_PARTIAL_MATCH_WEIGHT = 0.4

_POSSESSIVE = re.compile(r"['’]s?\b")
_IGNORED_WORDS = frozenset({"a", "an", "and", "of", "the"})
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_GREEK = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa"})
# British spellings and optional double letters.
_SPELLING_VARIANTS = (("ae", "e"), ("oe", "e"), ("our", "or"), ("ph", "f"), ("z", "s"), ("y", "i"), ("ll", "l"))
# Inflectional and derivational suffixes: "atrium" and "atrial", "microscopy" and "microscopic".
_SUFFIX = re.compile(r"(?<=...)(?:ing|ed|ies|ses|sis|ical|ic|al|um|us|es|er|re|[aeis])$")


def normalize_long_form(name: str) -> str:
    """Return a key that is equal for spelling variants of `name`."""
    return "".join(_stem_words(name))


@lru_cache(maxsize=1 << 16)
def _stem_words(name: str) -> tuple[str, ...]:

    words = WORD_PATTERN.findall(_POSSESSIVE.sub("", name.lower()))
    # The last word is always kept, as in "vitamin A".
    content_words = [word for word in words[:-1] if word not in _IGNORED_WORDS] + words[-1:]
    return tuple(map(_stem_word, content_words))


@lru_cache(maxsize=1 << 16)
def _stem_word(word: str) -> str:
    if not word.isascii():
        decomposed = unicodedata.normalize("NFKD", word.translate(_GREEK))
        word = "".join(character for character in decomposed if not unicodedata.combining(character))
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "es")):
        word = word[:-1]
    for spelling, replacement in _SPELLING_VARIANTS:
        word = word.replace(spelling, replacement)
    return _NUMERALS.get(word) or _SUFFIX.sub("", word)


def select_preferred_spelling(spellings: Counter[str]) -> str:
    """Return the most frequent of `spellings`, preferring lowercase unless uppercase clearly dominates."""
    lowercase_counts = Counter[str]()
    for spelling, count in spellings.items():
        lowercase_counts[spelling.lower()] += count
    preferred = max(
        lowercase_counts, key=lambda spelling: lowercase_counts[spelling] * (1 if spelling.endswith("s") else 4)
    )  # prefer the singular
    case_variants = [spelling for spelling in spellings if spelling.lower() == preferred]
    return max(case_variants, key=lambda spelling: spellings[spelling] / 4 ** sum(map(str.isupper, spelling)))


def compute_name_similarity(first: str, second: str) -> float:
    """Return a similarity in [0, 1] that mostly ignores word order, as in "Arthritis, Rheumatoid"."""
    shorter, longer = sorted((_stem_words(first), _stem_words(second)), key=len)
    if not shorter:
        return 0.0
    if "".join(shorter) == "".join(longer) or _concatenate_words(first) == _concatenate_words(second):
        return 1.0
    shared_count = sum(any(_are_similar_stems(word, other) for other in longer) for word in shorter)
    weight = NEAR_DUPLICATE_SIMILARITY if shared_count == len(shorter) else _PARTIAL_MATCH_WEIGHT
    return shared_count / len(longer) * weight


@lru_cache(maxsize=1 << 14)
def _concatenate_words(name: str) -> str:
    return "".join(WORD_PATTERN.findall(name.lower())).removesuffix("s")


@lru_cache(maxsize=1 << 14)
def _are_similar_stems(first: str, second: str) -> bool:
    """Allow different suffixes ("guanylate", "guanylyl") but not prefixes ("hyper-", "hypo-")."""
    return first == second or (first[:6] == second[:6] and SequenceMatcher(None, first, second).ratio() >= 0.8)

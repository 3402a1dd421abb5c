"""Aligns the letters of a short form with the words of a phrase, by dynamic programming.

Matching a word's initial costs 0, matching an inner letter has a small cost, and skipping a word has a
higher cost unless it is a connector such as "of".
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import inf

from induction.stop_words import STOP_WORDS

CONNECTOR_WORDS = frozenset("a an and at by de for from in of on or per s the to with".split())  # noqa: SIM905
# Stop words that are common in names. The remaining ones, `CLAUSE_WORDS`, rarely occur in a name.
_NAME_STOP_WORDS = frozenset({"down", "i", "off", "out", "over", "same", "t", "under", "up"})
CLAUSE_WORDS = (STOP_WORDS | {"plus", "used", "using", "versus", "vs"}) - CONNECTOR_WORDS - _NAME_STOP_WORDS

# A run of letters or of digits: "IL2-receptor" has three.
WORD_PATTERN = re.compile(r"[^\W\d_]+|\d+")

_CONSECUTIVE_LETTER_COST = 0.3  # the E and P of "epinephrine"
_INNER_LETTER_COST = 0.6  # the A of "hydroxyapatite"
_NO_INITIAL_COST = 1.5  # a word that matches letters, but not with its initial
_SKIP_CONNECTOR_COST = 0.15
_SKIP_NUMBER_COST = 0.25
_SKIP_WORD_COST = 1.1
_SKIP_CLAUSE_WORD_COST = 2.2
_LEADING_STOP_WORD_COST = 1.8
_UNMATCHED_DIGIT_COST = 1.0
_SYMBOL_WORDS = {
    "1": ("one", "i", "first"),
    "2": ("two", "ii", "second"),
    "3": ("three", "iii", "third"),
    "4": ("four", "iv", "fourth"),
    "5": ("five", "v", "fifth"),
    "6": ("six", "vi", "sixth"),
    "x": ("cross", "trans"),
    "k": ("potassium",),
    "α": ("alpha",),
    "β": ("beta",),
    "γ": ("gamma",),
    "κ": ("kappa",),
}


@lru_cache(maxsize=1 << 14)
def extract_letters(short_form: str) -> str:
    """Return the lowercase letters and digits of `short_form`, without a plural s: `CSCs` gives `csc`."""
    if len(short_form) > 2 and short_form[-1] == "s" and not short_form[-2].islower():
        short_form = short_form[:-1]
    return "".join(filter(str.isalnum, short_form.lower()))


def compute_alignment_cost(letters: str, words: Sequence[str]) -> float:
    """Return the minimum cost of aligning `letters` with lowercase `words`, or infinity if impossible."""
    return compute_suffix_costs(letters, words)[0] if words else inf


def compute_suffix_costs(letters: str, words: Sequence[str]) -> list[float]:
    """Return the cost of aligning `letters` with `words[start:]`, for every start."""
    letter_count = len(letters)
    # next_costs[i] is the cost of aligning letters[i:] with the words after the current one.
    next_costs = _allow_unmatched_digits(letters, [inf] * letter_count + [0.0])
    costs = []
    for word in reversed(words):
        skip_cost = _get_skip_cost(word)
        current_costs = [cost + skip_cost for cost in next_costs]
        suffix_cost = inf
        for start, end, cost in _find_matching_spans(letters, word):
            cost += next_costs[end]
            if start == 0 and cost < suffix_cost:
                suffix_cost = cost
            if cost < current_costs[start]:
                current_costs[start] = cost
        if word in CLAUSE_WORDS or (word in CONNECTOR_WORDS and len(word) > 1):
            suffix_cost += _LEADING_STOP_WORD_COST
        costs.append(suffix_cost)
        next_costs = current_costs if letters.isalpha() else _allow_unmatched_digits(letters, current_costs)
    return costs[::-1]


def _allow_unmatched_digits(letters: str, costs: list[float]) -> list[float]:
    for position in reversed(range(1, len(letters))):
        if letters[position].isdigit():
            costs[position] = min(costs[position], costs[position + 1] + _UNMATCHED_DIGIT_COST)
    return costs


def _get_skip_cost(word: str) -> float:
    if word in CONNECTOR_WORDS:
        return _SKIP_CONNECTOR_COST
    if word in CLAUSE_WORDS:
        return _SKIP_CLAUSE_WORD_COST
    return _SKIP_NUMBER_COST if len(word) == 1 or word.isdigit() else _SKIP_WORD_COST


@lru_cache(maxsize=1 << 16)
def _find_matching_spans(letters: str, word: str) -> tuple[tuple[int, int, float], ...]:
    """Return (start, end, cost) for each `letters[start:end]` that aligns with `word`."""
    spans = []
    for start, letter in enumerate(letters):
        if word in _SYMBOL_WORDS.get(letter, ()):
            spans.append((start, start + 1, 0.2))
        position = word.find(letter)
        if position < 0 or (position and (word in CONNECTOR_WORDS or word in CLAUSE_WORDS)):
            continue
        cost = _NO_INITIAL_COST if position else 0.0
        spans.append((start, start + 1, cost))
        for end in range(start + 1, len(letters)):
            next_position = word.find(letters[end], position + 1)
            if next_position < 0:
                break
            cost += _CONSECUTIVE_LETTER_COST if next_position == position + 1 else _INNER_LETTER_COST
            position = next_position
            spans.append((start, end + 1, cost))
    return tuple(spans)

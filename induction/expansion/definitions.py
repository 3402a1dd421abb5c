"""Detects abbreviation definitions in text: "long form (LF)" or "LF (long form)"."""

import re
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from induction.expansion.letter_alignment import (
    CLAUSE_WORDS,
    CONNECTOR_WORDS,
    WORD_PATTERN,
    compute_alignment_cost,
    compute_suffix_costs,
    extract_letters,
)

_MAX_LENGTH = 160  # in characters

# One nested bracket level is allowed, as in "(poly(A) polymerase)". Two patterns are faster than one.
_ROUND_BRACKETS = re.compile(rf"\(((?:[^()\n]|\([^()\n]{{1,30}}\)){{1,{_MAX_LENGTH}}}+)\)")
_SQUARE_BRACKETS = re.compile(rf"\[([^\[\]\n]{{1,{_MAX_LENGTH}}}+)\]")
_COMMENT_SEPARATOR = re.compile(r"[;,:] |;")
_SHORT_FORM = re.compile(r"[^\W_][\w\-‐–/&+.'()\[\], ]{1,19}")
_LAST_WORD = re.compile(r"[^\s(\[]+$")
_CLAUSE_END = re.compile(r"(?s).*(?:[.?!] (?=[A-Z])(?<!\b[A-Z]\. )(?<!St\. )|[;:] |\n\s*\n|\t)")
_ROMAN_NUMERAL = re.compile(r"[ivx]+|I{1,3}")
_LOCANT = re.compile(r"(?<![^\s(])(?:[\d,']+-|[A-Za-z]-|non-)+$")
_WORD = re.compile(r"[^\W\d_]{3}")
_DOUBLE_QUOTE = re.compile(r'“|,?["”]')
_IN_SINGLE_QUOTES = re.compile(r"(?<!\S)['‘](?:\w[^'‘’]*)?$")
_LAST_SINGLE_QUOTE = re.compile(r"(.*[^,]),?['’](?!\w)")
_BRACKETS = re.compile(r"[()\[\]]")


class Definition(NamedTuple):
    short_form: str
    long_form: str
    start: int  # of the short form


def find_definitions(text: str) -> list[Definition]:
    """Return every definition in `text`, ordered by offset."""
    return sorted(_iter_definitions(text), key=lambda definition: definition.start)


def _iter_definitions(text: str) -> Iterator[Definition]:
    for pattern in (_ROUND_BRACKETS, _SQUARE_BRACKETS):
        position = 0
        while match := pattern.search(text, position):
            position = match.start() + 1
            if definition := _parse_definition(text, match):
                yield definition


def find_long_form_at(text: str, start: int, end: int) -> str | None:
    """Return the long form if `text[start:end]` is the short form of a definition, else None."""
    for bracket_offset in (start - 1, start - 2, end, end + 1):
        if bracket_offset >= 0 and (
            match := _ROUND_BRACKETS.match(text, bracket_offset) or _SQUARE_BRACKETS.match(text, bracket_offset)
        ):
            definition = _parse_definition(text, match)
            if definition and definition.start == start and len(definition.short_form) == end - start:
                return definition.long_form
    return None


def _parse_definition(text: str, bracket_match: re.Match[str]) -> Definition | None:
    bracket_offset = bracket_match.start()
    content = _COMMENT_SEPARATOR.split(bracket_match[1], maxsplit=1)[0].strip()
    prefix = text[max(0, bracket_offset - _MAX_LENGTH) : bracket_offset]
    is_attached = not prefix[-1:].isspace()
    prefix = prefix.rstrip()
    if len(content) == 1:
        long_form = None if is_attached else _expand_single_letter(prefix, content)
        return Definition(content, long_form, text.index(content, bracket_offset)) if long_form else None
    if _is_short_form(content) and not (is_attached and content.islower()):
        long_form = _find_preceding_long_form(prefix, content)
        if long_form:
            return Definition(content, long_form, text.index(content, bracket_offset))
    if not is_attached and (word := _LAST_WORD.search(prefix[-16:])) and _is_short_form(word[0]):
        short_form = word[0]
        if _is_bracketed_long_form(short_form, content):
            return Definition(short_form, content, text.rindex(short_form, 0, bracket_offset))
    long_form, comma, short_form = bracket_match[1].rpartition(", ")
    if comma and _is_short_form(short_form) and _is_bracketed_long_form(short_form, long_form):
        return Definition(short_form, long_form, bracket_match.end(1) - len(short_form))
    return None


def _expand_single_letter(prefix: str, letter: str) -> str | None:
    """Return the last word of `prefix` if the uppercase `letter` is its initial: "testosterone (T)"."""
    word = _LAST_WORD.search(prefix[-40:])
    if word and letter.isupper() and len(word[0]) > 3 and word[0].isalpha() and word[0][0].upper() == letter:
        return word[0]
    return None


def _is_short_form(text: str) -> bool:
    if not _SHORT_FORM.fullmatch(text) or _ROMAN_NUMERAL.fullmatch(text) or text.count(" ") > 2:
        return False
    if text.lower() == text:
        return len(text) <= 7 and " " not in text and text[0].isalpha() and len(extract_letters(text)) > 1
    return len(text) <= 12 or " " not in text


def _get_max_cost(short_form: str, letters: str) -> float:
    """Return the alignment cost limit. It is lower for short or lowercase forms, which align by chance."""
    if short_form.islower() or short_form.istitle():
        return 0.5 + 0.5 * len(letters)
    return 0.1 + 0.8 * len(letters)


def _find_preceding_long_form(prefix: str, short_form: str) -> str | None:
    letters = extract_letters(short_form)
    clause_end = _CLAUSE_END.match(prefix)
    word_matches = list(WORD_PATTERN.finditer(prefix, clause_end.end() if clause_end else 0))
    word_matches = word_matches[-(len(letters) + 8) :]
    words = [word_match[0].lower() for word_match in word_matches]
    if not words or words[-1] in CLAUSE_WORDS or (words[-1] in CONNECTOR_WORDS and len(words[-1]) > 1):
        return None
    best_long_form, best_cost = None, _get_max_cost(short_form, letters)
    for word_match, cost in zip(word_matches, compute_suffix_costs(letters, words), strict=True):
        previous_character = prefix[word_match.start() - 1 : word_match.start()]
        if cost > best_cost or (previous_character in ("'", "’") and word_match[0] in ("s", "S")):
            continue
        start = _find_word_start(prefix, word_match.start())
        long_form = prefix[start:]
        starts_inside_word = previous_character.isalnum() or prefix[start - 1 : start] == "-"
        cost += 0.6 * starts_inside_word + 0.5 * long_form.count(", ")
        if cost <= best_cost and _is_valid_long_form(long_form, short_form):
            best_long_form, best_cost = long_form, cost
    return best_long_form and _strip_unpaired_quotes(" ".join(best_long_form.split()), prefix[: -len(best_long_form)])


def _strip_unpaired_quotes(long_form: str, prefix: str) -> str:
    """Remove quotes that open in `prefix`. Any other single quote is an apostrophe or a prime, and stays."""
    if long_form.count('"') % 2 or long_form.count("“") != long_form.count("”"):
        long_form = _DOUBLE_QUOTE.sub("", long_form)
    if _IN_SINGLE_QUOTES.search(prefix.replace("(", " ")):
        long_form = _LAST_SINGLE_QUOTE.sub(r"\1", long_form, count=1)
    return long_form.strip(" ‘")


def _find_word_start(text: str, position: int) -> int:
    """Return the offset of the word at `position`, including prefixes such as "N-" or "1,25-"."""
    while position and text[position - 1].isalnum():
        position -= 1
    locant = _LOCANT.search(text[max(0, position - 16) : position])
    return position - len(locant[0]) if locant else position


def _is_bracketed_long_form(short_form: str, content: str) -> bool:
    if (
        short_form.islower()
        or short_form.istitle()
        or not _is_valid_long_form(content, short_form)
        or "=" in content
        or not content[0].isalnum()
    ):
        return False
    letters = extract_letters(short_form)
    words = WORD_PATTERN.findall(content.lower())
    cost = compute_alignment_cost(letters, words) if len(words) <= len(letters) + 5 else inf
    return cost <= 0.7 * _get_max_cost(short_form, letters)


def _is_valid_long_form(long_form: str, short_form: str) -> bool:
    if len(long_form) <= len(short_form) + 1 or short_form in long_form.split() or not _WORD.search(long_form):
        return False
    depth = 0
    for bracket in _BRACKETS.findall(long_form):
        depth += 1 if bracket in "([" else -1
        if depth < 0:
            return False
    return depth == 0

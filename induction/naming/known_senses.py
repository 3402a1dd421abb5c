"""Names for known senses that have only a concept id, from their labelled contexts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from induction.expansion.definitions import find_long_form_at
from induction.expansion.letter_alignment import extract_letters
from induction.expansion.name_similarity import normalize_long_form, select_preferred_spelling
from induction.expansion.person_name_filter import is_possible_person_name
from induction.expansion.phrase_ranking import is_possible_abbreviation
from induction.index.tokens import fold_case, split_words
from induction.privacy.shareable_words import find_name_like_words
from induction.stop_words import STOP_WORDS, is_content_word
from sensewright.records import LabelledContext, TermEntry
from sensewright.terms import Term

_MAX_CONTEXTS = 300  # per sense
_MIN_CONTEXTS = 3
_MIN_FREQUENCY_RATIO = 4  # frequency in the sense, relative to any other sense
_WORD_BEFORE = re.compile(r"(?<![\w-])([^\W\d_][\w-]+) $")
_WORD_AFTER = re.compile(r" ([^\W\d_]+)(?![\w-])")

NameExtractor = Callable[[Term, LabelledContext], Iterable[str]]


def suggest_sense_names(entry: TermEntry) -> list[str | None]:
    """Return one name per sense of `entry`, or None where its contexts do not agree on one."""
    samples = [sense.contexts[:: len(sense.contexts) // _MAX_CONTEXTS + 1] for sense in entry.senses]
    names: list[str | None] = [None] * len(samples)
    name_like_words = find_name_like_words({context.text for sample in samples for context in sample})
    # Strongest evidence first, each with the minimum fraction of a sense's contexts that must agree.
    extractors: list[tuple[NameExtractor, float]] = [
        (_extract_definitions, 0.1),
        (_extract_matching_phrases, 0.2),
        (_extract_collocations, 0.4),
    ]
    for extract_names, min_fraction in extractors:
        if all(name or not sample for name, sample in zip(names, samples, strict=True)):
            break
        spellings = [_collect_spellings(entry.term, sample, extract_names, name_like_words) for sample in samples]
        for sense, sample in enumerate(samples):
            other_senses = [(spellings[other], len(samples[other])) for other in range(len(samples)) if other != sense]
            names[sense] = names[sense] or _select_distinctive_name(
                spellings[sense], len(sample), other_senses, min_fraction
            )
    return names


def _collect_spellings(
    term: Term, contexts: Iterable[LabelledContext], extract_names: NameExtractor, excluded_words: set[str]
) -> dict[str, list[str]]:
    """Map each normalized name to one spelling per document. Skip names that contain `excluded_words`."""
    spellings: dict[str, dict[str, str]] = defaultdict(dict)
    for context in contexts:
        for name in extract_names(term, context):
            if excluded_words.isdisjoint(split_words(fold_case(name))):
                spellings[normalize_long_form(name)][context.document or context.text] = name
    return {key: list(by_document.values()) for key, by_document in spellings.items()}


def _select_distinctive_name(
    spellings_by_name: dict[str, list[str]],
    context_count: int,
    other_senses: list[tuple[dict[str, list[str]], int]],
    min_fraction: float,
) -> str | None:
    for key, spellings in sorted(spellings_by_name.items(), key=lambda item: -len(item[1])):
        if len(spellings) < max(_MIN_CONTEXTS, min_fraction * context_count):
            break
        max_other_frequency = max(
            (len(names.get(key, ())) / count for names, count in other_senses if count), default=0
        )
        if len(spellings) / context_count >= _MIN_FREQUENCY_RATIO * max_other_frequency and not is_possible_person_name(
            spellings
        ):
            return select_preferred_spelling(Counter(spellings))
    return None


def _extract_definitions(term: Term, context: LabelledContext) -> Iterator[str]:
    text, term_text = context.text, context.text[context.start : context.end]
    start = text.find(term_text) if term_text else -1
    while start >= 0:
        end = start + len(term_text)
        if long_form := find_long_form_at(text, start, end + text.startswith("s", end)):
            yield long_form
            return
        start = text.find(term_text, end)


def _extract_matching_phrases(term: Term, context: LabelledContext) -> Iterator[str]:
    letters = extract_letters(term.name)
    if not (is_possible_abbreviation(term) and letters.isalpha()):
        return
    initials = r"(?:'s)?[ -](?:(?:of|and|the) )*".join(rf"{letter}[a-z]*" for letter in letters)
    for phrase in re.findall(rf"(?i)(?<![\w'’])(?:{initials}|{letters}[a-z]{{3,}})\b", context.text):
        words = phrase.lower().split()
        if words[0] not in STOP_WORDS and words[-1] not in STOP_WORDS and letters not in words:
            yield phrase


def _extract_collocations(term: Term, context: LabelledContext) -> Iterator[str]:
    """Yield two-word phrases that contain an ordinary-word term, such as "dental plaque"."""
    text, term_text = context.text, context.text[context.start : context.end]
    if not (term_text.islower() or term_text.istitle()):
        return
    for match in re.finditer(rf"{re.escape(term_text.lower())}s?\b", text):
        previous_word = _WORD_BEFORE.search(text[max(0, match.start() - 40) : match.start()])
        if previous_word and is_content_word(previous_word[1].lower()):
            yield previous_word[0] + match[0]
        next_word = _WORD_AFTER.match(text, match.end())
        if (
            next_word
            and is_content_word(next_word[1].lower())
            and not text[match.start() - 1 : match.start()].isalnum()
        ):
            yield match[0] + next_word[0]

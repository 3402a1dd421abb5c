"""Finds and scores the corpus phrases that could be a term's long form."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from induction.expansion.letter_alignment import compute_alignment_cost, extract_letters
from induction.expansion.phrases import MAX_PHRASE_WORDS, PhraseTable
from induction.index import Index
from induction.index.lexicon import concatenate_ranges
from sensewright.terms import Term

_MAX_LETTERS = 7

# Logistic regression coefficients for "the phrase is a long form of the term" (see docs/names.md).
WEIGHTS = {
    "intercept": -4.8,
    "log_documents": 0.53,
    "cohesion": 0.4,
    "left_boundary": 0.21,
    "right_boundary": 0.08,
    "no_left_boundary": -2.2,
    "no_right_boundary": -0.61,
    "bracket": 2.4,
    "skipped_connector": -1.2,
    "one_word": 2.3,
    "one_word_log_documents": -0.31,
    "repeats": 1.9,
    "connector_letters": -5.1,
    "part_letters": -3.1,
    "other_letters": -5.5,
    "term_length": 2.2,
}


@dataclass(frozen=True)
class ScoredPhrase:
    table_row: int
    words: tuple[str, ...]
    logit: float


def is_possible_abbreviation(term: Term) -> bool:
    """Return True for terms such as `PCA`, `Epi` and `s/p`, and False for `Cold` or `yellow fever`."""
    letters = extract_letters(term.name)
    uppercase_count = sum(map(str.isupper, term.name))
    return 2 <= len(letters) <= 12 and " " not in term.name and (len(letters) <= 3 or uppercase_count >= 2)


def rank_phrases(index: Index, table: PhraseTable, term: Term, max_count: int) -> list[ScoredPhrase]:
    """Return up to `max_count` phrases that align with `term`, by descending logit."""
    letters = extract_letters(term.name)
    rows, features = find_candidate_phrases(table, letters)
    logits = sum((WEIGHTS[name] * values for name, values in features.items()), np.zeros(len(rows)))
    top_indices = np.argsort(-logits, kind="stable")[:max_count]
    term_words = {letters, f"{letters}s", term.name.lower()}
    return [
        ScoredPhrase(row, words, logit)
        for row, words, logit in zip(
            rows[top_indices].tolist(),
            get_phrase_words(index, table, rows[top_indices]),
            logits[top_indices].tolist(),
            strict=True,
        )
        if term_words.isdisjoint(words)
        and "".join(words) != letters
        and (_are_initials(letters, words) or compute_alignment_cost(letters, words) < len(letters))
    ]


def _are_initials(letters: str, words: tuple[str, ...]) -> bool:
    return len(words) == len(letters) and all(map(str.startswith, words, letters))


def get_phrase_words(index: Index, table: PhraseTable, rows: np.ndarray) -> list[tuple[str, ...]]:
    lengths = table.tokens[rows].astype(np.int64)
    ends = np.cumsum(lengths)
    starts = table.sites[table.site_bounds[rows, 0]].astype(np.int64)
    words = index.words.take(index.get_words_at(concatenate_ranges(starts, starts + lengths)))
    return [tuple(words[end - length : end]) for end, length in zip(ends.tolist(), lengths.tolist(), strict=True)]


def find_candidate_phrases(table: PhraseTable, letters: str) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the rows and features of phrases that contain all `letters`, as initials or inner letters."""
    if not (letters.isascii() and letters.isalpha() and 2 <= len(letters) <= _MAX_LETTERS):
        return np.zeros(0, dtype=np.int64), {}
    matches = [_match_phrases(table, *split) for split in _enumerate_initials(letters).items()]
    rows, word_counts, has_connector, connector_letters, part_letters, other_letters = map(
        np.concatenate, zip(*matches, strict=True)
    )
    log_documents = np.log(table.documents[rows])
    left_boundary, right_boundary, bracket = (
        fractions[rows].astype(np.float32) for fractions in (table.opens, table.closes, table.bracket)
    )
    confidence = np.minimum(log_documents, 3) / 3  # fractions from few mentions are noisy
    return rows, {
        "intercept": np.ones(len(rows)),
        "log_documents": log_documents,
        "cohesion": (log_documents - np.log(table.rarest_word[rows])) * (word_counts > 1),
        "left_boundary": left_boundary,
        "right_boundary": right_boundary,
        "no_left_boundary": (left_boundary < 0.1) * confidence,
        "no_right_boundary": (right_boundary < 0.1) * confidence,
        "bracket": np.sqrt(bracket) * confidence,
        "skipped_connector": has_connector,
        "one_word": word_counts == 1,
        "one_word_log_documents": (word_counts == 1) * log_documents,
        "repeats": np.log(table.repeats[rows]) * confidence,
        "connector_letters": connector_letters,
        "part_letters": part_letters,
        "other_letters": other_letters,
        "term_length": np.full(len(rows), min(len(letters), 4) - 2),
    }


def _enumerate_initials(letters: str) -> dict[str, str]:
    """Map each subsequence of `letters` that can be a phrase's initials to the remaining letters."""
    splits = {}
    indices = range(1, len(letters))
    for initial_count in range(max(0, len(letters) - 4), min(len(letters), MAX_PHRASE_WORDS)):
        for initial_indices in combinations(indices, initial_count):
            initials = letters[0] + "".join(letters[index] for index in initial_indices)
            splits[initials] = "".join(letters[index] for index in indices if index not in initial_indices)
    return splits


def _match_phrases(table: PhraseTable, initials: str, remaining_letters: str) -> tuple[np.ndarray, ...]:
    """Return matching rows, word counts, a skipped-connector mask and three counts of remaining letters."""
    rows = table.find_rows_by_initials(initials)
    has_connector = table.tokens[rows] > len(initials)
    for letter in remaining_letters:
        has_letter = (table.inner_letters[rows] & _get_letter_bit(letter) > 0) | (has_connector & (letter in "oai"))
        rows, has_connector = rows[has_letter], has_connector[has_letter]
    connector_letters, part_letters, other_letters = np.zeros((3, len(rows)))
    for letter in remaining_letters:
        in_connector = has_connector & (letter in "oai")  # the O of "length of stay"
        in_part = (table.part_letters[rows] & _get_letter_bit(letter) > 0) & ~in_connector
        has_connector &= ~in_connector
        connector_letters += in_connector
        part_letters += in_part
        other_letters += ~(in_connector | in_part)
    word_counts = np.full(len(rows), len(initials))
    return rows, word_counts, has_connector, connector_letters, part_letters, other_letters


def _get_letter_bit(letter: str) -> int:
    return 1 << ord(letter) - 96

"""Profiles of inventory senses: words ranked by mutual information with the sense (Dong and Wang, 2.1)."""

import re
from collections import Counter
from collections.abc import Container
from itertools import islice

import numpy as np

from induction.stop_words import is_content_word
from sensewright.records import LabelledContext, TermEntry

PROFILE_SIZE = 20
_DEFAULT_WINDOW = 10

_WORD = re.compile(r"[^\W_]+")
# De-identification placeholders such as _%#NAME#%_ are not context words.
_PLACEHOLDER = re.compile(r"_%#\w*#%_")


def build_sense_profiles(entry: TermEntry, vocabulary: Container[str] | None = None) -> list[tuple[str, ...]]:
    """Return one profile per sense of `entry`, highest score first, restricted to `vocabulary` if given.

    A sense without contexts gets an empty profile. If only one sense has contexts, words rank by frequency.
    """
    term_words = set(_WORD.findall(" ".join((entry.term.name, *entry.term.spellings)).casefold()))
    counts_by_sense = [
        Counter(word for context in sense.contexts for word in set(extract_window_words(context)))
        for sense in entry.senses
    ]
    total_counts = sum(counts_by_sense, Counter[str]())
    context_count = sum(len(sense.contexts) for sense in entry.senses)
    allowed_words = {
        word
        for word in total_counts.keys() - term_words
        if is_content_word(word) and (vocabulary is None or word in vocabulary)
    }

    profiles = []
    for sense, counts in zip(entry.senses, counts_by_sense, strict=True):
        words = sorted(counts.keys() & allowed_words)
        joint_counts = np.array([counts[word] for word in words], dtype=float)
        word_counts = np.array([total_counts[word] for word in words], dtype=float)
        sense_size = len(sense.contexts)
        if sense_size == context_count:
            scores = joint_counts
        else:
            # Mutual information is symmetric: without this mask, two senses would get the same profile.
            is_positively_associated = joint_counts * context_count > word_counts * sense_size
            scores = compute_mutual_information(joint_counts, word_counts, sense_size, context_count)
            scores *= is_positively_associated
        top_indices = np.argsort(-scores, kind="stable")[:PROFILE_SIZE]
        profiles.append(tuple(words[index] for index in top_indices if scores[index] > 0))
    return profiles


def compute_mutual_information(
    joint_counts: np.ndarray, word_counts: np.ndarray, sense_size: int, context_count: int
) -> np.ndarray:
    """Return I(s; w) in nats from the 2x2 contingency table. Both count arrays have shape (words,)."""
    outside_sense = [word_counts - joint_counts, context_count - sense_size - word_counts + joint_counts]
    table = np.array([[joint_counts, sense_size - joint_counts], outside_sense])
    expected = table.sum(axis=0, keepdims=True) * table.sum(axis=1, keepdims=True) / context_count
    ratio = np.divide(table, expected, out=np.ones(table.shape), where=table > 0)
    return (table * np.log(ratio)).sum(axis=(0, 1)) / context_count


def extract_window_words(context: LabelledContext, window: int = _DEFAULT_WINDOW) -> list[str]:
    """Return up to `window` case-folded words on each side of the term, including stop words."""
    # The left side is reversed, so that both searches start at the term and stop after `window` words.
    reversed_prefix = _PLACEHOLDER.sub(" ", context.text[: context.start])[::-1]
    suffix = _PLACEHOLDER.sub(" ", context.text[context.end :])
    left_words = [match[0][::-1] for match in islice(_WORD.finditer(reversed_prefix), window)]
    right_words = [match[0] for match in islice(_WORD.finditer(suffix), window)]
    return [word.casefold() for word in left_words[::-1] + right_words]

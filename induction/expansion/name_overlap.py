"""Word overlap between two sense names."""

from functools import lru_cache
from math import ceil

from induction.index import split_words
from induction.stop_words import STOP_WORDS

MIN_NAME_OVERLAP = 0.5  # two defined names below this are different senses
_MIN_PREFIX_FRACTION = 0.6  # of the shorter word


@lru_cache(maxsize=1 << 14)
def compute_name_overlap(name: str, other_name: str) -> float:
    """Return the fraction of a name's letters in words related to the other name (maximum of both ways).

    It is 1 for "flow-mediated dilation" and "flow mediated vasodilation", and 1/3 for "ascorbic acid" and
    "arachidonic acid".
    """
    words, other_words = (
        [word for word in split_words(text.lower()) if word not in STOP_WORDS] for text in (name, other_name)
    )
    return max(_compute_coverage(words, other_words), _compute_coverage(other_words, words))


def _compute_coverage(words: list[str], other_words: list[str]) -> float:
    shared_length = sum(len(word) for word in words if any(_share_stem(word, other) for other in other_words))
    return shared_length / max(sum(map(len, words)), 1)


def _share_stem(word: str, other: str) -> bool:
    shorter, longer = sorted((word, other), key=len)
    if len(shorter) < 4:
        return shorter == longer
    return shorter in longer or longer.startswith(shorter[: max(4, ceil(_MIN_PREFIX_FRACTION * len(shorter)))])

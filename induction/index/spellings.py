"""Counts the spellings of a term in a corpus."""

import re
from collections import Counter

import numpy as np

from induction.index.index import Index
from induction.index.phrase_search import PhraseSearch
from induction.index.search import find_occurrences
from induction.index.tokens import Punctuation, split_words
from sensewright.terms import Term

# The count of a multi-token spelling is extrapolated from a sample of shards and positions.
_MAX_SAMPLED_SHARDS = 24
_MAX_SAMPLED_POSITIONS = 3000
_MAX_INITIALISM_LENGTH = 5


def count_spellings(index: Index, name: str) -> list[tuple[str, int]]:
    """Return the case, plural, dot and hyphen variants of `name` with their counts, most frequent first."""
    words = split_words(name)
    if not words:
        count = len(find_occurrences(index, Term.from_name(name))) if name.strip() else 0
        return [(name, count)] if count else []
    counts: Counter[str] = Counter()
    # "p.o." and "IL-2" are the same term without their punctuation, but "s/p" is not.
    if all(character.isalnum() or character in ".-" for character in name):
        counts += _count_single_token_forms(index, "".join(words), is_upper_case=name.isupper())
    if not name.isalnum():
        for spelling in _list_number_forms(name) if len(words[-1]) > 1 else [name]:
            counts += _count_multi_token_forms(index, spelling, Term(spelling, (spelling,), match_case=False).pattern)
    elif name.isalpha() and 1 < len(name) <= _MAX_INITIALISM_LENGTH:
        dotted = re.escape(".".join(name))
        dotted_pattern = re.compile(rf"(?<!\w\.){dotted}(?!\.\w)\.?", re.IGNORECASE)  # not the i.d. of b.i.d.
        counts += _count_multi_token_forms(index, ".".join(name), dotted_pattern)
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _list_number_forms(word: str) -> list[str]:
    lower = word.lower()
    if not word[-1].isalpha():
        return [word]
    if word.isupper() and len(word) <= _MAX_INITIALISM_LENGTH:
        return [word, word + "s"]
    if re.search("[^aeiou]y$", lower):
        return [word, word[:-1] + "ies"]
    return [word, word + ("es" if lower.endswith(("s", "x", "z", "ch", "sh")) else "s")]


def _count_single_token_forms(index: Index, name: str, is_upper_case: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for word in set(index.get_word_ids(_list_number_forms(name)).tolist()) - {-1}:
        forms = index.get_word_forms(word)
        for form, count in zip(index.forms.take(forms), index.form_counts[forms].tolist(), strict=True):
            # ALs is a plural of AL, but ALS is another abbreviation.
            if not (is_upper_case and len(name) < len(form) <= _MAX_INITIALISM_LENGTH and form.isupper()):
                counts[form] = count
    return counts


def _count_multi_token_forms(index: Index, spelling: str, pattern: re.Pattern[str]) -> Counter[str]:
    words = split_words(spelling)
    word_ids = index.get_word_ids(words)
    if word_ids.min() < 0:
        return Counter()
    prefix_length = spelling.index(words[0])
    is_joined = re.match(r"[./-][^\W_]", spelling[prefix_length + len(words[0]) :])
    phrase = PhraseSearch([word_ids], index.word_counts)
    shard_positions, tokens_searched = [], 0
    for shard in index.shards[:: -(-len(index.shards) // _MAX_SAMPLED_SHARDS)]:
        local_positions = phrase.search_shard(shard)[1]
        shard_positions.append(
            (
                local_positions[shard.get_punctuation(local_positions) == Punctuation.JOINED]
                if is_joined
                else local_positions
            )
            + shard.first_position
        )
        tokens_searched += int(shard.get_document_bounds()[-1])
    positions = np.concatenate(shard_positions)
    sample = positions[:: len(positions) // _MAX_SAMPLED_POSITIONS + 1]
    texts, starts = (
        index.read_texts(index.get_document_numbers(sample)),
        (index.get_offsets_at(sample) - prefix_length).tolist(),
    )
    counts = Counter(" ".join(match[0].split()) for match in map(pattern.match, texts, starts) if match)
    scale = len(positions) / max(len(sample), 1) * index.token_count / max(tokens_searched, 1)
    return Counter({form: round(count * scale) for form, count in counts.items()})

"""Counts how a corpus writes each word, to tell people's names from ordinary words and abbreviations."""

from collections import defaultdict

import numpy as np

from induction.index.tokens import Punctuation
from induction.privacy.form_flags import FormFlags

_MIN_PERSON_SHARE = 0.05
_MIN_SUBJECT_SHARE = 0.3
_MIN_ORDINARY_COUNT = 3
_MIN_INLINE_SHARE = 0.1
_MIN_NOUN_SHARE = 0.02
_MIN_SPECIES_SHARE = 0.1


class NameEvidence:
    """Per-word counts of usage patterns, accumulated over batches of tokens."""

    def __init__(self) -> None:
        self._counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(0, np.int64))
        # Each array has the rows: a capitalised word, the lower-case word after it, and the pair's count.
        self._bigram_counts = [np.zeros((3, 0), np.int64)]

    def add_tokens(self, words: np.ndarray, flags: np.ndarray, punctuation: np.ndarray, bounds: np.ndarray) -> None:
        """Count whole documents, given each token's word id, `FormFlags` and following `Marks`.

        `bounds` has the index of each document's first token, and then the token count.
        """
        tokens = _TokenBatch(flags, punctuation)
        masks = tokens.match_patterns()
        # An exported context can start inside a name, which leaves a lower-case fragment.
        masks["ordinary"][bounds[bounds < len(words)]] = False
        for pattern, mask in masks.items():
            counts = np.bincount(words[mask], minlength=len(self._counts[pattern]))
            counts[: len(self._counts[pattern])] += self._counts[pattern]
            self._counts[pattern] = counts
        starts = np.flatnonzero(tokens.has_flag(FormFlags.CAPITALISED) & tokens.precedes_flag(FormFlags.LOWER))
        keys, counts = np.unique(words[starts].astype(np.int64) << 32 | words[starts + 1], return_counts=True)
        self._bigram_counts.append(np.stack([keys >> 32, keys & 0xFFFFFFFF, counts]))

    def classify_words(self, word_count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the masks `is_person` and `is_name_like`, each with shape (word_count,).

        `is_person` marks words that the text uses as a person's name. `is_name_like` also marks those
        that it never shows to be anything else.
        """

        def get_count(pattern: str) -> np.ndarray:
            return np.pad(self._counts[pattern], (0, word_count - len(self._counts[pattern])))

        total_counts = get_count("total").clip(1)

        def get_share(pattern: str) -> np.ndarray:
            return get_count(pattern) / total_counts

        ordinary_counts = get_count("ordinary")
        is_ordinary = (ordinary_counts >= _MIN_ORDINARY_COUNT) | (get_share("ordinary") > 0.5)
        is_ordinary &= ordinary_counts >= get_count("capitalised_mid_sentence")
        is_abbreviation = (get_share("upper") > 0.5) & (
            (get_count("no_vowel") > 0)
            | (get_share("short_inline") >= _MIN_INLINE_SHARE)
            | (get_share("abbreviation_as_noun") >= _MIN_NOUN_SHARE)
        )
        first_words, second_words, counts = np.concatenate(self._bigram_counts, axis=1)
        is_species = get_share("after_genus_initial") >= _MIN_SPECIES_SHARE
        genus_count = np.bincount(first_words, counts * is_species[second_words], word_count)
        is_term = (get_count("eponym") + genus_count) / total_counts > 0.5
        is_exempt = get_count("exempt") > 0
        # "quillon denies pain" is evidence in any letter case, unless the corpus also has "the quillon".
        is_subject = (get_share("subject") >= _MIN_SUBJECT_SHARE) & (get_count("after_determiner") == 0)
        is_person = ((get_share("person") >= _MIN_PERSON_SHARE) | is_subject) & ~is_exempt
        return is_person, is_person | ~(is_ordinary | is_abbreviation | is_term | is_exempt)


class _TokenBatch:
    """Masks over consecutive tokens. No pattern crosses a line break, so none crosses documents."""

    def __init__(self, flags: np.ndarray, punctuation: np.ndarray) -> None:
        self._flags, self._punctuation = flags, punctuation
        self._punctuation_before = _shift_values(punctuation, 1, Punctuation.LINE)
        self._previous, self._next = _shift_values(flags, 1), _shift_values(flags, -1)

    def has_flag(self, flag: int) -> np.ndarray:
        return self._flags & flag > 0

    def follows_flag(self, flag: int, punctuation: int = 0) -> np.ndarray:
        """Whether the previous token has `flag`, with only spaces or `marks` in between."""
        return (self._previous & flag > 0) & (self._punctuation_before | punctuation == punctuation)

    def precedes_flag(self, flag: int, punctuation: int = 0) -> np.ndarray:
        """Whether the next token has `flag`, with only spaces or `marks` in between."""
        return (self._next & flag > 0) & (self._punctuation | punctuation == punctuation)

    def match_patterns(self) -> dict[str, np.ndarray]:
        """Return a token mask for each usage pattern."""
        lower, capitalised, upper = map(self.has_flag, (FormFlags.LOWER, FormFlags.CAPITALISED, FormFlags.UPPER))
        after_determiner = self.follows_flag(FormFlags.DETERMINER) & ~self.follows_flag(FormFlags.INITIAL)
        # Upper-case text has no case evidence, but a person's name takes no determiner.
        upper_case_noun = upper & after_determiner & self.follows_flag(FormFlags.UPPER)
        ordinary = ~(capitalised | upper | self.has_flag(FormFlags.LONG_NUMBER | FormFlags.GIVEN_NAME))
        inline = self.follows_flag(FormFlags.LOWER) | self.precedes_flag(FormFlags.LOWER)
        bracketed = (self._punctuation_before & Punctuation.OPEN > 0) & (self._punctuation & Punctuation.CLOSE > 0)
        after_initial = self.follows_flag(FormFlags.INITIAL, Punctuation.SENTENCE | Punctuation.JOINED)
        return {
            "total": np.ones(len(lower), bool),
            "exempt": self.has_flag(FormFlags.STOP_WORD | FormFlags.INITIAL | FormFlags.EPONYM_HEAD),
            "ordinary": ordinary | upper_case_noun,
            "capitalised_mid_sentence": capitalised & self.follows_flag(FormFlags.LOWER, Punctuation.COMMA),
            "upper": upper,
            "no_vowel": self.has_flag(FormFlags.NO_VOWEL),
            "short_inline": upper & self.has_flag(FormFlags.MAX_3_LETTERS) & inline,
            "abbreviation_as_noun": upper & self.has_flag(FormFlags.MAX_6_LETTERS) & (bracketed | after_determiner),
            "after_genus_initial": lower & after_initial & (self._punctuation_before > 0),
            "after_determiner": after_determiner,
            "subject": self.precedes_flag(FormFlags.PERSON_VERB),
            "eponym": self._match_eponyms(),
            "person": self._match_people(),
        }

    def _match_eponyms(self) -> np.ndarray:
        """Match the names in "Marfan syndrome", "Crohn's disease" and "Epstein-Barr virus"."""
        before_head = self.precedes_flag(FormFlags.EPONYM_HEAD, Punctuation.JOINED)
        before_modifier = self.precedes_flag(FormFlags.POSSESSIVE | FormFlags.CAPITALISED, Punctuation.JOINED)
        return before_head | (before_modifier & _shift_values(before_head, -1))

    def _match_people(self) -> np.ndarray:
        """Match words after a title or a label such as "Name:", and words next to a given name."""
        upper = self.has_flag(FormFlags.UPPER)
        has_capital = self.has_flag(FormFlags.CAPITALISED) | upper
        period = Punctuation.SENTENCE | Punctuation.JOINED
        # Case must agree, which excludes "DR antigens" and "in MS. The".
        same_case = self._flags & self._previous & FormFlags.CASE > 0
        after_title = self.follows_flag(FormFlags.TITLE, Punctuation.SENTENCE) & (
            upper | ~self.follows_flag(FormFlags.UPPER)
        )
        after_title |= (
            self.follows_flag(FormFlags.AMBIGUOUS_TITLE, Punctuation.SENTENCE)
            & (self._punctuation_before == Punctuation.SENTENCE)
            & same_case
            & upper
        )
        after_label = (
            self.follows_flag(FormFlags.NAME_LABEL, Punctuation.COLON) & (self._punctuation_before > 0) & has_capital
        )
        # ANA and ALI are abbreviations.
        given_name = self.has_flag(FormFlags.GIVEN_NAME) & ~(upper & self.has_flag(FormFlags.MAX_3_LETTERS))
        after_given_name = _shift_values(given_name, 1) & (self._punctuation_before == 0) & (same_case | has_capital)
        before_given_name = _shift_values(given_name & same_case, -1) & (self._punctuation == Punctuation.COMMA)
        first_part = after_title | after_label | after_given_name
        # The surname in "Dr. Mirembe Ssali" and "John A. Smith".
        continues_name = (same_case & (self._punctuation_before | Punctuation.JOINED == Punctuation.JOINED)) & ~upper
        continues_name |= self.follows_flag(FormFlags.INITIAL, period)
        return first_part | before_given_name | (_shift_values(first_part, 1) & continues_name & has_capital)


def _shift_values(values: np.ndarray, offset: int, fill_value: int = 0) -> np.ndarray:
    """Return `values` moved one position to the right (`offset` 1) or to the left (`offset` -1)."""
    shifted = np.roll(values, offset)
    shifted[slice(0, 1) if offset > 0 else slice(-1, None)] = fill_value
    return shifted

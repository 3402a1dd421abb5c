"""Classifies forms (tokens as written) by letter case and by their role next to a person's name."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from induction.stop_words import STOP_WORDS

# Common given names, none of them an ordinary word. They also identify the adjacent surname.
GIVEN_NAMES = frozenset(
    """
    aaron abdul adam ahmed alan albert alex alexander alexis ali alice amanda amy ana andrea andrew angela
    ann anna anne anthony antonio arthur ashley barbara benjamin betty beverly bobby brandon brenda brian
    brittany bruce bryan carl carlos carmen carol carolyn catherine charles charlotte cheryl christina
    christine christopher cynthia daniel danielle david deborah debra denise dennis diana diane donald donna
    doris dorothy douglas dylan edward elizabeth emily emma eric ethan eugene evelyn fatima frances
    francisco gabriel gary george gerald gloria gregory hannah harold harry heather helen henry isabella
    jacob jacqueline james jane janet janice jason jean jeffrey jennifer jeremy jerry jesse jessica joan joe
    john jonathan jorge jose joseph joshua joyce juan judith judy julia julie justin karen katherine
    kathleen kathryn kayla keith kelly kenneth kevin kimberly kyle larry laura lauren lawrence linda lisa
    lori louis luis margaret maria marie marilyn martha mary matthew megan melissa michael michelle miguel
    mohammed muhammad nancy natalie nathan nicholas nicole noah olivia pamela patricia patrick paul peter
    philip rachel ralph randy raymond rebecca richard robert roger ronald roy russell ruth ryan samantha
    samuel sandra sara sarah scott sean sharon shirley sophia stephanie stephen steven susan teresa terry
    theresa thomas timothy tyler victoria vincent walter wayne william zachary
    """.split()  # noqa: SIM905
)
_TITLES = frozenset({"dr", "miss", "mr", "mrs", "ms", "mx", "prof"})
# In these spellings a title is usually an abbreviation or a verb.
_AMBIGUOUS_TITLES = frozenset({"MR", "MS", "ms", "miss", "MX", "mx"})
_NAME_LABELS = frozenset({"name", "patient", "pt", "surname"})
_DETERMINERS = frozenset({"a", "an", "any", "his", "no", "the", "this"})
_PERSON_VERBS = frozenset(
    {"complained", "complains", "denied", "denies", "presented", "presents", "reports", "says", "states"}
)
_EPONYM_HEADS = frozenset(
    {"criteria", "disease", "lymphoma", "palsy", "questionnaire", "sarcoma", "scale", "syndrome", "virus"}
)


class FormFlags:
    """Bit flags of a form. A form such as `mRNA` or `CD4` has none of the three case flags."""

    LOWER = 1 << 0
    CAPITALISED = 1 << 1  # Smith, McDonald
    UPPER = 1 << 2
    INITIAL = 1 << 3
    GIVEN_NAME = 1 << 4
    TITLE = 1 << 5
    AMBIGUOUS_TITLE = 1 << 6
    NAME_LABEL = 1 << 7
    DETERMINER = 1 << 8
    EPONYM_HEAD = 1 << 9
    POSSESSIVE = 1 << 10
    STOP_WORD = 1 << 11
    MAX_3_LETTERS = 1 << 12
    MAX_6_LETTERS = 1 << 13
    NO_VOWEL = 1 << 14
    LONG_NUMBER = 1 << 15  # such as a record number or a postal code
    PERSON_VERB = 1 << 16

    CASE = LOWER | CAPITALISED | UPPER


_PATTERNS = {
    FormFlags.LOWER: r"^\p{Ll}+$",
    FormFlags.CAPITALISED: r"^\p{Lu}\p{Ll}*(\p{Lu}\p{Ll}{2,})+$|^\p{Lu}\p{Ll}+$",
    FormFlags.UPPER: r"^(Ma?c)?\p{Lu}+$",
    FormFlags.INITIAL: r"^\p{Lu}$",
    FormFlags.POSSESSIVE: r"^[sS]$",
    FormFlags.MAX_3_LETTERS: r"^.{1,3}$",
    FormFlags.MAX_6_LETTERS: r"^.{1,6}$",
    FormFlags.NO_VOWEL: r"^[B-DF-HJ-NP-TV-XZ]{3,}$",
    FormFlags.LONG_NUMBER: r"\d{5}",
}
_WORD_LISTS = {
    FormFlags.GIVEN_NAME: GIVEN_NAMES,
    FormFlags.TITLE: _TITLES,
    FormFlags.NAME_LABEL: _NAME_LABELS,
    FormFlags.DETERMINER: _DETERMINERS,
    FormFlags.EPONYM_HEAD: _EPONYM_HEADS,
    FormFlags.PERSON_VERB: _PERSON_VERBS,
    FormFlags.STOP_WORD: STOP_WORDS,
}


def classify_forms(forms: pa.Array) -> np.ndarray:
    """Return the `FormFlags` of each string in `forms`, with shape (forms,)."""
    flags = np.zeros(len(forms), np.uint32)
    for flag, pattern in _PATTERNS.items():
        flags[pc.match_substring_regex(forms, pattern).to_numpy(zero_copy_only=False)] |= flag
    lower_case_forms = pc.ascii_lower(forms)
    for flag, words in _WORD_LISTS.items():
        flags[_is_in(lower_case_forms, words)] |= flag
    flags[_is_in(forms, _AMBIGUOUS_TITLES)] ^= FormFlags.TITLE | FormFlags.AMBIGUOUS_TITLE
    return flags


def _is_in(forms: pa.Array, words: Collection[str]) -> np.ndarray:
    return pc.is_in(forms, pa.array(sorted(words), forms.type)).to_numpy(zero_copy_only=False)

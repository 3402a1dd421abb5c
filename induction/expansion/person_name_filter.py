"""Prevents person names from being suggested as long forms: MS is never "Mary Smith"."""

from collections.abc import Sequence

from induction.index import Index, split_words
from induction.privacy.form_flags import GIVEN_NAMES
from induction.workspace import Workspace

# Final words of capitalized names that are not people: "Turner syndrome", "Glasgow Coma Scale".
_NON_PERSON_HEAD_WORDS = frozenset(
    """
    administration agency american americans assessment association classification criteria database disease
    examination health index institute inventory kingdom lymphoma organization program questionnaire
    republic sarcoma scale score society states study survey syndrome system test tumor tumour virus
    """.split()  # noqa: SIM905
)
_PARTICLES = frozenset({"al", "and", "bin", "da", "de", "del", "der", "di", "el", "la", "of", "s", "van", "von"})


def is_shareable_name(workspace: Workspace, spellings: Sequence[str]) -> bool:
    """Return whether the name with these `spellings` has only shareable words and is not a person's."""
    words = split_words(spellings[0].lower())
    word_ids = workspace.index.get_word_ids(words)
    if word_ids.min() < 0 or not workspace.is_shareable[word_ids].all():
        return False
    if not is_possible_person_name(spellings):
        return True
    # Three capitalized ordinary words are not a person's name. Two could be, as in "Mark Stone".
    content_ids = word_ids[workspace.is_content_word[word_ids]]
    ordinary_words = [word for word in content_ids if _is_mostly_lowercase(workspace.index, word)]
    return len(ordinary_words) == len(content_ids) > 2 and GIVEN_NAMES.isdisjoint(words)


def _is_mostly_lowercase(index: Index, word_id: int) -> bool:
    forms = index.get_word_forms(word_id)
    is_lowercase = [form.islower() for form in index.forms.take(forms)]
    return bool(2 * index.form_counts[forms][is_lowercase].sum() > index.word_counts[word_id])


def is_possible_person_name(spellings: Sequence[str]) -> bool:
    """Return whether `spellings`, the corpus spellings of one name, could refer to a person."""
    tokenised_spellings = [[word for word in split_words(name) if word not in _PARTICLES] for name in spellings]
    words = [word.lower() for word in tokenised_spellings[0]]
    if not words:
        return False
    has_given_name = not GIVEN_NAMES.isdisjoint(words)
    if len(words) > 1 and words[-1] in _NON_PERSON_HEAD_WORDS and not (has_given_name and len(words) == 2):
        return words[-1] == "states" and words[0] != "united"  # "Smith states that ..."
    if has_given_name:
        return True
    return len(words) < 5 and all(map(_has_person_name_casing, filter(None, tokenised_spellings)))


def _has_person_name_casing(words: list[str]) -> bool:
    """Return True for "patient Smith" or "MARY SMITH", and False for "protein C" or "ribosomal DNA"."""
    if any(character.isdigit() for word in words for character in word):
        return False
    last_word = words[-1]
    return not any(word[0].islower() for word in words) or (len(last_word) > 2 and last_word.istitle())

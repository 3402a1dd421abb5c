import pytest

from sensewright.terms import Term


def find_matches(term, text):
    return term.pattern.findall(text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("ALL", "ALL, not all or All", ["ALL"]),
        ("mole", "Mole, MOLE and molecule", ["Mole", "MOLE"]),
        ("AD", "AD-related, ADL and BAD", ["AD"]),
        ("CT", "PET/CT", ["CT"]),
        ("yellow fever", "Yellow\n fever", ["Yellow\n fever"]),
        ("s/p", "s/p CABG, gas/pedal", ["s/p"]),
        ("p.o.", "give p.o. or pxox", ["p.o."]),
        ("RA", "RAé and éRA", []),
    ],
)
def test_from_name_matches_whole_words_with_default_case_rule(name, text, expected):
    assert find_matches(Term.from_name(name), text) == expected


def test_from_tagged_words_infers_case_rule_and_spellings():
    term = Term.from_tagged_words("EGG", ["egg"] * 5 + ["EGG"] * 5 + ["eggs"])
    assert find_matches(term, "Egg, eggs, EGG") == ["Egg", "eggs", "EGG"]


def test_from_tagged_words_ignores_rare_lower_case_spelling():
    term = Term.from_tagged_words("ALL", ["ALL"] * 50 + ["all", "ALLs"])
    assert find_matches(term, "all ALL ALLs") == ["ALL", "ALLs"]

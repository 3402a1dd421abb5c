import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from induction.features.mutual_information import build_sense_profiles, compute_mutual_information, extract_window_words
from sensewright.records import LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term


def build_context(text):
    start = text.index("mole")
    return LabelledContext(text, start, start + 4)


def build_mole_entry(*senses):
    return TermEntry(
        Term.from_name("mole"), tuple(SenseEntry(contexts=tuple(map(build_context, texts))) for texts in senses)
    )


def test_mutual_information_matches_sklearn():
    rng = np.random.default_rng(0)
    sense = rng.random(60) < 0.3
    words = rng.random((40, 60)) < np.linspace(0, 1, 40)[:, None]
    actual = compute_mutual_information((words & sense).sum(1), words.sum(1), sense.sum(), 60)
    assert actual == pytest.approx([mutual_info_score(sense, word) for word in words], abs=1e-12)


def test_sense_profiles_select_discriminative_words():
    entry = build_mole_entry(
        ["The mole on her skin was seen", "A dark mole of the skin was seen", "skin mole seen 12"],
        ["The mole dug tunnels, seen", "Tunnels of a mole, a mole seen"],
    )
    assert build_sense_profiles(entry) == [("skin", "dark"), ("tunnels", "dug")]
    assert build_sense_profiles(entry, vocabulary={"dark", "dug"}) == [("dark",), ("dug",)]


def test_sense_profiles_use_frequent_words_for_only_sense_with_contexts():
    assert build_sense_profiles(build_mole_entry(["skin mole", "dark skin mole"], [])) == [("skin", "dark"), ()]


def test_window_counts_stop_words_and_skips_placeholders():
    words = extract_window_words(build_context("far One of _%#NAME#%_ mole and the end"), window=2)
    assert words == ["one", "of", "and", "the"]

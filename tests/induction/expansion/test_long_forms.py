import random
import re
from collections import defaultdict

import numpy as np
import pytest

from induction.expansion import collect_expansions, phrase_tokens
from induction.expansion.phrase_ranking import get_phrase_words
from induction.expansion.phrases import MAX_SAMPLED_MENTIONS, get_phrase_table
from induction.index import build_index, find_occurrences
from induction.settings import RunSettings
from induction.workspace import Workspace
from sensewright.records import Document, SenseEntry
from sensewright.terms import Term


def build_workspace(directory, texts):
    documents = (Document(str(document_index), text) for document_index, text in enumerate(texts))
    return Workspace(build_index(documents, directory / "index"), RunSettings())


def expand_term(directory, texts, name, known_senses=()):
    workspace, term = build_workspace(directory, texts), Term.from_name(name)
    return workspace.index, collect_expansions(workspace, term, find_occurrences(workspace.index, term), known_senses)


def test_phrase_table_matches_regex_counts(tmp_path):
    rng = random.Random(1)
    words = ["acid", "bile", "cell", "duct", "acid", "bile", "of", "and", "the", "was", "7", "cell,"]
    texts = [" ".join(rng.choices(words, k=rng.randrange(40))) for _ in range(150)]
    word_pattern = "(?:acid|bile|cell|duct)"
    expected = defaultdict(set)
    for document_index, text in enumerate(texts):
        for extra_word_count in range(5):
            for phrase in re.findall(
                rf"\b(?=({word_pattern}(?: (?:of the |of |and )?{word_pattern}){{{extra_word_count}}}))", text
            ):
                expected[phrase].add(document_index)

    workspace = build_workspace(tmp_path, texts)
    table = get_phrase_table(workspace)
    phrases = [
        " ".join(phrase_words)
        for phrase_words in get_phrase_words(workspace.index, table, np.arange(len(table.initials)))
    ]
    assert len(phrases) == len(set(phrases))
    counts = dict(zip(phrases, table.documents.tolist(), strict=True))
    assert counts == {
        phrase: len(document_indices) for phrase, document_indices in expected.items() if len(document_indices) > 1
    }
    for phrase, (start, end) in zip(phrases, table.site_bounds, strict=True):
        documents = set(workspace.index.get_document_numbers(table.sites[start:end]).tolist())
        assert documents <= expected[phrase]
        assert len(documents) == min(len(expected[phrase]), MAX_SAMPLED_MENTIONS)
    assert {phrases[row] for row in table.find_rows_by_initials("bd")} >= {"bile duct", "bile of duct"}


def test_phrase_table_samples_a_large_corpus_evenly(tmp_path, monkeypatch):
    monkeypatch.setattr(phrase_tokens, "_CHUNK_SIZE", 100)
    monkeypatch.setattr(phrase_tokens, "_MAX_TOKENS", 1000)
    _, expansions = expand_term(tmp_path, ["the bile duct was clear"] * 1000 + ["BD"], "BD")
    assert (expansions.long_forms[0].name, expansions.long_forms[0].document_count) == (
        "bile duct",
        pytest.approx(200, abs=25),
    )
    assert expansions.mentions.document_indices.max() > 850


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("LOS", "length of stay"), ("BMD", "bone mineral density"), ("HA", "hydroxyapatite"), ("EPI", "epinephrine")],
)
def test_expand_returns_mention_positions(tmp_path, name, phrase):
    index, expansions = expand_term(tmp_path, [f"We saw that {phrase} was high."] * 3 + [f"{name} rose."], name)
    form_index = [form.name for form in expansions.long_forms].index(phrase)
    mention_mask = expansions.mentions.long_form_indices == form_index
    assert expansions.mentions.document_indices[mention_mask].tolist() == [0, 1, 2]
    for first, last in zip(
        expansions.mentions.first_positions[mention_mask], expansions.mentions.last_positions[mention_mask], strict=True
    ):
        assert " ".join(index.words.take(index.get_words_at(np.arange(first, last + 1)))) == phrase


def test_expand_excludes_phrases_across_punctuation(tmp_path):
    _, expansions = expand_term(
        tmp_path, ["It was the heart. Rate was low, said the head, rightly."] * 3 + ["HR"], "HR"
    )
    assert not any(" " in form.name for form in expansions.long_forms)


def test_expand_assigns_the_nearest_definition_in_the_document(tmp_path):
    texts = [
        "RA first. In rheumatoid arthritis (RA), RA hurts. The right atrium (RA) and RA pressure.",
        "RA alone.",
        "Both right atria (RAs) were large, and one RA was not.",
    ]
    _, expansions = expand_term(tmp_path, texts, "RA")
    names = [
        expansions.long_forms[form_index].name if form_index >= 0 else None
        for form_index in expansions.defined_long_forms
    ]
    assert names == ["rheumatoid arthritis"] * 3 + ["right atrium"] * 2 + [None, "right atrium"]
    assert expansions.long_forms[0].definition_count == 2


def test_expand_includes_inventory_names_without_letter_alignment(tmp_path):
    known_senses = [SenseEntry("Per os", variants=("by mouth",)), SenseEntry("by mouth", attested=True)]
    _, expansions = expand_term(tmp_path, ["Take it by mouth.", "Take it PO."], "PO", known_senses)
    assert [(form.name, form.known_sense_index, form.document_count) for form in expansions.long_forms] == [
        ("by mouth", 1, 1),
        ("Per os", 0, 0),
    ]


@pytest.mark.parametrize("name", ["PCA", "mole", "s/p", "5-FU", "ΔΔ", "+"])
@pytest.mark.parametrize("texts", [["..."], ["12 34"], ["one"]])
def test_expand_returns_no_long_forms_for_a_corpus_without_phrases(tmp_path, texts, name):
    assert expand_term(tmp_path, texts, name)[1].long_forms == ()

from collections import Counter

import numpy as np
import pytest
from sklearn.preprocessing import normalize

from induction.evaluation.config import PAPER_METHODS
from induction.features.sense_probability import compute_relatedness, predict_senses
from induction.features.term_vector import compute_term_vector, infer_term_vector
from induction.index import build_index, find_occurrences
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.settings import RunSettings
from induction.suggestions.common_profile import select_common_rows
from sensewright.records import Document
from sensewright.terms import Term
from tests.support.synthetic_topics import TERMS, build_passage_documents, get_word_topic


def get_majority_topic(words):
    return Counter(map(get_word_topic, words)).most_common(1)[0][0]


@pytest.mark.parametrize("name", ["mole", "ALL", "yellow fever"])
@pytest.mark.parametrize("method", PAPER_METHODS)
def test_method_finds_both_senses_of_each_term_type(topic_index, method, name):
    settings = RunSettings(method, k=2, neighbours=50)
    result = induce_term(prepare_workspace(topic_index, settings), Term.from_name(name))
    topics = [get_majority_topic(candidate.profile) for candidate in result.candidates]
    assert sorted(topics) == list(TERMS[name])
    assert [topics[i] for i in result.assignments.candidate] == np.repeat(TERMS[name], 50).tolist()
    for candidate, topic in zip(result.candidates, topics, strict=True):
        assert len(candidate.profile) == 20
        assert get_majority_topic(candidate.common) == topic
        assert not {*name.lower().split(), "the"} & {*candidate.profile, *candidate.common}


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_method_is_deterministic_and_returns_no_empty_candidate(topic_index, tmp_path, method):
    rebuilt_index = build_index(build_passage_documents(), tmp_path / "index")
    first, second = (
        induce_term(prepare_workspace(index, RunSettings(method, seed=3)), Term.from_name("AA"))
        for index in (topic_index, rebuilt_index)
    )
    assert first.candidates == second.candidates
    assert np.array_equal(first.assignments.p, second.assignments.p)
    sizes = [candidate.size for candidate in first.candidates]
    assert sizes == sorted(sizes, reverse=True) and len(sizes) <= 5 and sizes[-1] > 0


@pytest.mark.parametrize("text", ["mole", "the mole of the", "skin mole", "a dark skin mole grew"])
@pytest.mark.parametrize("method", PAPER_METHODS)
def test_method_assigns_every_occurrence_of_a_degenerate_corpus(tmp_path, method, text):
    index = build_index([Document(str(number), text) for number in range(6)], tmp_path / "index")
    for name in ("mole", text):
        result = induce_term(prepare_workspace(index, RunSettings(method)), Term.from_name(name))
        assert sum(candidate.size for candidate in result.candidates) == 6


def test_infer_term_vector_approximates_the_trained_vector(topic_index):
    workspace, occurrences = (
        prepare_workspace(topic_index, RunSettings("word-clustering-2")),
        find_occurrences(topic_index, Term.from_name("AA")),
    )
    trained = workspace.vector_matrix[workspace.vectors.get_row("aa")]
    np.testing.assert_allclose(compute_term_vector(workspace, occurrences), trained, atol=1e-6)
    assert normalize([infer_term_vector(workspace, occurrences)])[0] @ trained > 0.7


def test_predict_senses_matches_reference_implementation():
    rng = np.random.default_rng(0)
    vectors = normalize(rng.normal(size=(30, 6)))
    contexts = rng.integers(-1, 30, size=(40, 5))
    contexts[::2, 1:] = -1
    contexts[:, 0] = rng.integers(30, size=40)
    profiles = [np.arange(4), np.arange(10, 14), np.arange(20, 22)]
    expected = np.array(
        [
            [sum(max(vectors[i] @ vectors[j] for i in context if i >= 0) for j in profile) for profile in profiles]
            for context in contexts
        ]
    )
    np.testing.assert_allclose(compute_relatedness(contexts, profiles, vectors), expected, atol=1e-6)

    labels, probabilities = predict_senses(np.vstack([contexts, [-1] * 5]), profiles, vectors)
    assert labels.tolist() == [*expected.argmax(axis=1), -1]
    np.testing.assert_allclose(
        probabilities, [*np.exp(expected).max(axis=1) / np.exp(expected).sum(axis=1), 0], atol=1e-6
    )


def test_select_common_rows_matches_reference_implementation():
    vectors, profile = normalize(np.random.default_rng(0).normal(size=(8500, 6))), np.array([5, 1500, 8400])
    allowed = np.arange(8500) % 7 != 0
    expected = []
    for start, stop in [(0, 1000), (1000, 2000), (2000, 4000), (4000, 8000)]:
        scores = {
            row: sum(vectors[row] @ vectors[profile_row] for profile_row in profile) / 3
            for row in range(start, stop)
            if allowed[row]
        }
        expected += sorted(scores, key=scores.get, reverse=True)[:5]
    assert select_common_rows(profile, vectors, allowed) == expected

import numpy as np
import pytest
from scipy import sparse

from induction.index import build_index
from induction.settings import RunSettings
from induction.vectors import counts
from induction.vectors.truncated_svd import compute_left_singular_vectors
from induction.workspace import Workspace
from sensewright.progress import ignore_progress
from sensewright.records import Document
from tests.support.synthetic_corpus import TOPICS, build_topic_documents


def test_pair_counts_and_pmi_agree_with_the_formula(monkeypatch):
    monkeypatch.setattr(counts, "_TOKENS_PER_BLOCK", 70)
    rng = np.random.default_rng(0)
    documents = [rng.integers(30, size=rng.integers(1, 40)) for _ in range(20)]
    expected = np.zeros((30, 30))
    for document in documents:
        for i, word in enumerate(document):
            for j, context in enumerate(document):
                expected[word, context] += 0 < abs(i - j) <= 5
    padding = np.full(5, -1)
    rows = np.concatenate([padding, *(part for document in documents for part in (document, padding))])

    blocks = counts.count_pairs(rows.astype(np.int32), 30, ignore_progress)
    assert len(blocks) > 1
    np.testing.assert_array_equal(sparse.vstack(blocks).toarray(), expected)

    smoothed = expected.sum(axis=0) ** 0.75
    ratio = expected / expected.sum(axis=1, keepdims=True) / (smoothed / smoothed.sum())
    actual_pmi = sparse.vstack(counts.compute_positive_pmi(blocks)).toarray()
    np.testing.assert_allclose(actual_pmi, np.log(np.maximum(ratio, 1)), atol=1e-5)


def test_randomized_svd_agrees_with_exact_svd():
    rng = np.random.default_rng(0)
    matrix = (rng.normal(size=(300, 8)) @ rng.normal(size=(8, 200)) + rng.normal(size=(300, 200)) / 10).astype("f")
    actual = compute_left_singular_vectors(
        [sparse.csr_matrix(part) for part in np.split(matrix, 3)], 8, 0, ignore_progress
    )
    u, s, _ = np.linalg.svd(matrix)
    np.testing.assert_allclose(actual @ actual.T, (u[:, :8] * s[:8]) @ u[:, :8].T, atol=0.01)


def test_count_vectors_separate_topics_for_any_core_count(tmp_path, monkeypatch):
    index = build_index(build_topic_documents(), tmp_path)
    monkeypatch.setattr(counts, "_TOKENS_PER_BLOCK", 500)
    results = []
    for cores in ("1", "3"):
        monkeypatch.setenv("SENSEWRIGHT_CORES", cores)
        results.append(counts.build_vectors(index, RunSettings(), ignore_progress))
    vectors = results[0]
    np.testing.assert_array_equal(vectors.matrix, results[1].matrix)
    np.testing.assert_allclose(np.linalg.norm(vectors.matrix, axis=1), 1, atol=1e-5)
    similarity = vectors.matrix @ vectors.matrix[vectors.get_row("Morphine")]
    same_topic, other_topic = (similarity[list(map(vectors.get_row, words.split()))] for words in TOPICS.values())
    assert same_topic.min() > other_topic.max()


def test_workspace_caches_vectors_by_seed(tmp_path):
    index = build_index(build_topic_documents(), tmp_path)

    def triggers_build(seed):
        stages = []
        _ = Workspace(index, RunSettings(seed=seed), lambda *report: stages.append(report)).vectors
        return bool(stages)

    assert [triggers_build(0), triggers_build(0), triggers_build(1)] == [True, False, True]


@pytest.mark.parametrize("text", ["...", "alone", "two words"])
def test_count_vectors_are_finite_for_a_tiny_corpus(tmp_path, text):
    vectors = Workspace(build_index([Document("1", text)], tmp_path), RunSettings()).vectors
    assert vectors.matrix.shape == (len(vectors), 100)
    assert np.isfinite(vectors.matrix).all()


def test_profile_words_require_several_patients(tmp_path):
    notes = [Document(f"a{n}", "Zabrowski has the fever 12", patient="a") for n in range(9)]
    notes += [Document(name, "has the fever 12", patient=name) for name in "bc"]
    workspace = Workspace(build_index(notes, tmp_path), RunSettings())
    assert workspace.index.words.take(np.flatnonzero(workspace.is_profile_word)) == ["fever"]

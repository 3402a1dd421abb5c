import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors

from induction.index import build_index
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.settings import RunSettings
from induction.vectors import build_vectors
from sensewright.errors import UserError
from sensewright.progress import ignore_progress
from sensewright.records import Document
from sensewright.terms import Term
from tests.support.synthetic_topics import get_word_topic


def build_source_vectors(index, source, progress=ignore_progress, seed=0):
    return build_vectors(index, RunSettings(vectors=str(source), seed=seed), progress)


def test_skip_gram_learns_topics_and_is_deterministic_per_seed(topic_index):
    first, same_seed, other_seed = (build_source_vectors(topic_index, "skip-gram", seed=seed) for seed in (1, 1, 2))
    assert first.matrix.shape == (len(first.words), 100) and first.words[0] == "all"
    assert np.array_equal(first.matrix, same_seed.matrix) and not np.array_equal(first.matrix, other_seed.matrix)
    nearest = np.argsort(-first.matrix @ first.matrix[first.get_row("ta0")])[:10]
    assert {get_word_topic(first.words[row]) for row in nearest} <= {0, None}


def test_skip_gram_training_is_cancellable(topic_index):
    def cancel_on_progress(stage, done, total):
        if 0 < done < total:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        build_source_vectors(topic_index, "skip-gram", cancel_on_progress)


@pytest.mark.parametrize(("name", "binary"), [("v.txt", False), ("v.bin", True), ("v.gz", True), ("v", False)])
def test_word2vec_file_gives_unit_vectors_for_corpus_words(tmp_path, name, binary):
    index = build_index([Document("1", "Skin skin mole Fever fever fever blank")], tmp_path / "index")
    keyed_vectors = KeyedVectors(2)
    rows = {"SKIN": [1, 0], "skin": [3, 4], "absent": [1, 1], "Fever": [0, -2], "blank": [0, 0]}
    keyed_vectors.add_vectors(list(rows), np.array(list(rows.values())))
    keyed_vectors.save_word2vec_format(str(tmp_path / name), binary=binary)
    vectors = build_source_vectors(index, tmp_path / name)
    assert vectors.words == ["fever", "skin"]
    np.testing.assert_allclose(vectors.matrix, [[0, -1], [0.6, 0.8]], atol=1e-6)


def test_induce_term_handles_a_term_without_a_vector(topic_index, tmp_path):
    count_vectors, keyed_vectors = build_source_vectors(topic_index, "counts"), KeyedVectors(100)
    words = [word for word in count_vectors.words if word != "mole"]
    keyed_vectors.add_vectors(words, count_vectors.matrix[list(map(count_vectors.get_row, words))])
    keyed_vectors.save_word2vec_format(str(tmp_path / "v.txt"))
    settings = RunSettings("word-clustering-2", k=2, neighbours=50, vectors=str(tmp_path / "v.txt"))
    result = induce_term(prepare_workspace(topic_index, settings), Term.from_name("mole"))
    assert {get_word_topic(candidate.profile[0]) for candidate in result.candidates} == {4, 5}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (pickle.dumps({}), "is a pickle"),
        (b"", "line 1 must give"),
        (b"mole 0.1 0.2\n", "line 1 must give"),
        (b"3 2\nmole 0.1 0.2\n", "truncated"),
        (b"2 2\nmole 0.1 0.2\nskin 0.1 x\n", "damaged"),
        (b"2 2\nmole \x00\x00\x80\x3f", "truncated"),
        (b"999999999999 300\n", "too large"),
        (b"1 2\nabsent 0.1 0.2\n", "no word of this corpus"),
    ],
)
def test_invalid_word2vec_file_error_names_file_and_cause(topic_index, tmp_path, content, cause):
    (tmp_path / "v.bin").write_bytes(content)
    with pytest.raises(UserError, match=f"v.bin .*{cause}"):
        build_source_vectors(topic_index, tmp_path / "v.bin")


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("en_core_sci_absent", "pip install https://s3-us-west-2.amazonaws.com/ai2-s2-scispacy/releases/"),
        ("xx_core_absent_md", "python -m spacy download xx_core_absent_md"),
        ("vectors.bin", "There is no file 'vectors.bin'"),
        ("numpy", "There is no file 'numpy'"),
    ],
)
def test_missing_model_error_gives_the_install_command(topic_index, name, expected_message):
    with pytest.raises(UserError, match=expected_message):
        build_source_vectors(topic_index, name)


def test_installed_spacy_model_provides_vectors(topic_index, tmp_path, monkeypatch):
    spacy = pytest.importorskip("spacy")
    model = spacy.blank("en")
    model.meta.update(name="tiny_md", version="1.0.0")
    model.vocab.set_vector("Mole", np.array([3, 4], dtype=np.float32))
    package, dist_info = tmp_path / "en_tiny_md", tmp_path / "en_tiny_md-1.0.0.dist-info"
    package.mkdir(), dist_info.mkdir()
    model.to_disk(package / "en_tiny_md-1.0.0")
    (package / "meta.json").write_bytes((package / "en_tiny_md-1.0.0" / "meta.json").read_bytes())
    (package / "__init__.py").write_text(
        "import spacy\nload = lambda **overrides: spacy.util.load_model_from_init_py(__file__, **overrides)"
    )
    (dist_info / "METADATA").write_text("Metadata-Version: 2.1\nName: en_tiny_md\nVersion: 1.0.0\n")
    (dist_info / "entry_points.txt").write_text("[spacy_models]\nen_tiny_md = en_tiny_md\n")
    monkeypatch.syspath_prepend(tmp_path)
    vectors = build_source_vectors(topic_index, "en_tiny_md")
    assert vectors.words == ["mole"]
    np.testing.assert_allclose(vectors.matrix, [[0.6, 0.8]], atol=1e-6)

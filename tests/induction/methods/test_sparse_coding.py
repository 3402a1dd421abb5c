import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp
from sklearn.preprocessing import normalize

from induction.methods.dong_wang.k_svd import learn_dictionary, prune_most_used_atoms, update_atoms
from induction.methods.dong_wang.omp import encode_vectors


def generate_unit_rows(seed, row_count, dimensions=24):
    return normalize(np.random.default_rng(seed).standard_normal((row_count, dimensions), dtype=np.float32))


def densify_codes(codes, atom_count):
    weights = np.zeros((len(codes.atoms), atom_count))
    np.add.at(weights, (np.arange(len(weights))[:, None], codes.atoms), codes.weights)
    return weights


@pytest.mark.parametrize("k", [1, 5, 8])
def test_encode_vectors_matches_scikit_learn(k):
    vectors, dictionary = generate_unit_rows(0, 300), generate_unit_rows(1, 60)
    codes = encode_vectors(vectors, dictionary, k)
    expected = orthogonal_mp(dictionary.T, vectors.T, n_nonzero_coefs=k).T
    np.testing.assert_allclose(densify_codes(codes, 60), expected, atol=1e-4)
    np.testing.assert_allclose(codes.residual, vectors - expected @ dictionary, atol=1e-4)


def test_encode_vectors_is_independent_of_core_count(monkeypatch):
    vectors, dictionary, results = generate_unit_rows(0, 7000), generate_unit_rows(1, 60), []
    for cores in ("1", "3"):
        monkeypatch.setenv("SENSEWRIGHT_CORES", cores)
        results.append(densify_codes(encode_vectors(vectors, dictionary, 3), 60))
    assert np.array_equal(*results)
    expected = orthogonal_mp(dictionary.T, vectors[::70].T, n_nonzero_coefs=3).T
    np.testing.assert_allclose(results[0][::70], expected, atol=1e-4)


def test_encode_vectors_uses_fewer_than_k_atoms_when_sufficient():
    dictionary = generate_unit_rows(0, 3)[[0, 1, 2, 2]]
    codes = encode_vectors(np.array([dictionary[2], 0 * dictionary[2], generate_unit_rows(5, 1)[0]]), dictionary, 6)
    assert np.count_nonzero(codes.weights, axis=1).tolist() == [1, 0, 3]


def test_update_atoms_matches_reference_implementation():
    vectors, dictionary = generate_unit_rows(0, 200), generate_unit_rows(1, 20)
    codes = encode_vectors(vectors, dictionary, 3)
    weights, expected = densify_codes(codes, 20), dictionary.astype(float)
    for atom in range(20):
        row_mask = weights[:, atom] != 0
        old_weights = weights[row_mask, atom]
        weights[row_mask, atom] = 0
        error = vectors[row_mask] - weights[row_mask] @ expected
        expected[atom] = old_weights @ error / np.linalg.norm(old_weights @ error)
        weights[row_mask, atom] = error @ expected[atom]
    update_atoms(dictionary, codes, vectors)
    np.testing.assert_allclose(dictionary, expected, atol=1e-4)


def test_learn_dictionary_recovers_true_atoms_deterministically():
    rng, true_atoms = np.random.default_rng(0), generate_unit_rows(1, 30)
    vectors = normalize(np.array([rng.normal(size=2) @ rng.permutation(true_atoms)[:2] for _ in range(900)]))
    vectors = vectors.astype(np.float32)
    learnt = learn_dictionary(vectors, 40, 2, seed=0)
    assert (np.abs(true_atoms @ learnt.T).max(axis=1) > 0.98).mean() >= 0.9
    assert np.array_equal(learnt, learn_dictionary(vectors, 40, 2, seed=0))


def test_learn_dictionary_limits_atoms_for_a_small_vocabulary():
    assert len(learn_dictionary(generate_unit_rows(0, 120), 2000, 5, seed=0)) == 12


def test_prune_most_used_atoms_removes_the_shared_atom():
    dictionary = np.eye(10, dtype=np.float32)
    vectors = normalize(dictionary[1:] + dictionary[0])
    assert np.array_equal(prune_most_used_atoms(dictionary, vectors, 2), dictionary[1:])

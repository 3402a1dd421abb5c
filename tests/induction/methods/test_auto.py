import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from induction.index import find_occurrences
from induction.methods.auto import assignment
from induction.methods.auto.term_inducer import TermInducer, cluster_passages
from induction.methods.auto.weights import load_weights
from induction.pipeline.runner import induce_term
from sensewright.records import Document
from sensewright.terms import Term
from tests.induction.methods.corpora import InductionRun, build_workspace, generate_documents, generate_sentence

SENSES = {"pain": 120, "stat": 40, "vess": 12, "rare": 4}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    outliers = generate_documents({f"zu{letter}a": 1 for letter in "bdfgk"}, kind="stray")
    return InductionRun(generate_documents(SENSES) + outliers, tmp_path_factory.mktemp("senses"))


def test_auto_finds_each_sense_in_frequency_order(run):
    assert all(run.has_dedicated_candidate(topic) for topic in SENSES)
    assert [run.get_majority_candidate(topic) for topic in SENSES] == [0, 1, 2, 3]


def test_profile_contains_topic_words(run):
    for topic in SENSES:
        profile = run.candidates[run.get_majority_candidate(topic)].profile
        assert profile and all(word.startswith(topic) for word in profile[:3])


def test_outliers_are_unassigned_or_have_low_probability(run):
    is_outlier = run.kinds == "stray"
    assert np.all((run.candidate_indices[is_outlier] == len(run.candidates)) | (run.probabilities[is_outlier] < 0.5))
    assert run.probabilities[run.kinds == "pain"].mean() > 0.9


def test_auto_is_deterministic_for_a_seed(run):
    repeated_result = induce_term(run.workspace, Term.from_name("XY"))
    assert repeated_result.candidates == run.result.candidates
    assert np.array_equal(repeated_result.assignments.p, run.probabilities)


def test_k_limits_candidate_count(tmp_path):
    assert len(InductionRun(generate_documents(SENSES), tmp_path, k=2).candidates) == 2


def test_auto_separates_senses_of_an_ordinary_word(tmp_path):
    run = InductionRun(generate_documents({"skin": 50, "dig": 50}, target="mole"), tmp_path, term="mole")
    assert run.has_dedicated_candidate("skin") and run.has_dedicated_candidate("dig")


def test_definitions_separate_senses_within_a_topic(tmp_path):
    corpus = generate_documents({"acid": 30}, "xanthic yield (XY)", kind="yield")
    corpus += generate_documents({"acid": 20}, "xenon yttrium (XY)", kind="xenon")
    corpus += generate_documents({"acid": 1}, "xylose yeast (XY)", kind="once")
    run = InductionRun(corpus, tmp_path)
    assert all(run.has_dedicated_candidate(kind) for kind in ("yield", "xenon", "once"))


def test_synonymous_definitions_share_a_candidate(tmp_path):
    corpus = generate_documents({"scope": 20}, "endoscopic ultrasound (EUS)", kind="sound")
    corpus += generate_documents({"scope": 20}, "endoscopic ultrasonography (EUS)", kind="graphy")
    run = InductionRun(corpus + generate_documents({"other": 20}, "EUS"), tmp_path, term="EUS")
    assert (
        run.get_majority_candidate("sound")
        == run.get_majority_candidate("graphy")
        != run.get_majority_candidate("other")
    )


def test_auto_assigns_two_senses_within_a_long_document(tmp_path):
    rng = random.Random(1)
    text = " ".join(generate_sentence(rng, topic, "XY", words=199) for topic in ["pain"] * 5 + ["stat"] * 5)
    run = InductionRun([*generate_documents({"pain": 40, "stat": 40}), Document("book", text, kind="book")], tmp_path)
    assert (
        run.candidate_indices[run.kinds == "book"].tolist()
        == [run.get_majority_candidate("pain")] * 5 + [run.get_majority_candidate("stat")] * 5
    )


def test_auto_finds_a_sense_with_30_of_30000_contexts(tmp_path):
    corpus = generate_documents({"pain": 20_000, "stat": 7_000, "vess": 2_970, "rare": 30})
    run = InductionRun(corpus, tmp_path)
    assert len(run.candidate_indices) == 30_000
    assert run.has_dedicated_candidate("rare") and run.get_majority_candidate("rare") < 10


def test_assignment_peak_memory_is_independent_of_occurrence_count(tmp_path, monkeypatch):
    monkeypatch.setattr(assignment, "_BATCH_SIZE", 300)
    workspace = build_workspace(generate_documents({"pain": 2500, "stat": 2500}), tmp_path)
    occurrences = find_occurrences(workspace.index, Term.from_name("XY"))
    inducer = TermInducer(workspace, occurrences, load_weights())
    clusters = cluster_passages(inducer.build_sample(np.arange(0, len(occurrences), 50)), inducer.weights)
    assigner = assignment.OccurrenceAssigner(inducer.view_builder, clusters, np.arange(len(clusters)), inducer.weights)

    def measure_peak_memory(count):
        tracemalloc.start()
        assigner.assign_occurrences(occurrences[:count], inducer.expansions.defined_long_forms[:count])
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak_bytes

    measure_peak_memory(300)
    assert measure_peak_memory(5000) < 1.2 * measure_peak_memory(600)


@pytest.mark.parametrize("seed", range(6))
def test_auto_returns_valid_candidates_for_random_small_corpora(tmp_path, seed):
    rng = random.Random(seed)
    corpus = generate_documents({topic: rng.choice([2, 3, 9, 30]) for topic in ("aa", "bb", "cc")}, seed=seed)
    corpus += [
        replace(corpus[0], id=f"bare{index}", text=rng.choice(["XY", "XY XY 1", "(XY)"])) for index in range(seed)
    ]
    run = InductionRun(corpus, tmp_path)
    assert np.all((run.probabilities >= 0) & (run.probabilities <= 1))
    assert all(candidate.size for candidate in run.candidates)
    is_duplicate = [candidate.twin_of is not None for candidate in run.candidates]
    assert is_duplicate == sorted(is_duplicate)
    assert all(not is_duplicate[candidate.twin_of] for candidate in run.candidates if candidate.twin_of is not None)

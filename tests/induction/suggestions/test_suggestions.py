from dataclasses import replace

import numpy as np
import pytest

from induction.features.context_vectorizer import read_context_windows, tokenize_labelled_contexts
from induction.index import build_index, find_occurrences
from induction.naming import suggest_sense_names
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.results import Candidate, Match
from induction.settings import RunSettings
from induction.suggestions.matching import reject_conflicting_matches
from sensewright.records import Document, LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term
from tests.support.synthetic_notes import build_topic_contexts, generate_notes

MS = Term.from_name("MS")


def build_workspace(directory, *extra_documents, method="auto"):
    documents = [
        *generate_notes("nerve", "MS", 30),
        *generate_notes("valve", "MS", 30),
        *generate_notes("other", "nothing", 60),
        *extra_documents,
    ]
    return prepare_workspace(
        build_index(documents, directory / "index"), RunSettings(method, k=None if method == "auto" else 2)
    )


def induce_by_topic(workspace, known_senses=()):
    """Map each topic to the candidate with the most notes of that topic."""
    result = induce_term(workspace, MS, known_senses)
    assignments = result.assignments
    ids = np.array(workspace.index.read_column("id", assignments.document))
    return {
        topic: result.candidates[np.bincount(assignments.candidate[np.char.startswith(ids, topic)]).argmax()]
        for topic in ("nerve", "valve")
    }


@pytest.fixture(scope="module")
def workspace_with_long_forms(tmp_path_factory):
    extra_documents = [
        *generate_notes("nerve", "multiple sclerosis", 10),
        *generate_notes("valve", "mitral stenosis", 10),
    ]
    return build_workspace(
        tmp_path_factory.mktemp("notes"), *extra_documents, *generate_notes("other", "minor surgery", 30)
    )


def test_candidate_is_named_by_the_phrase_with_similar_contexts(workspace_with_long_forms):
    names = {
        topic: (candidate.name, candidate.name_source, candidate.name_support)
        for topic, candidate in induce_by_topic(workspace_with_long_forms).items()
    }
    assert names == {
        "nerve": ("multiple sclerosis", "spelled-out", 10),
        "valve": ("mitral stenosis", "spelled-out", 10),
    }


@pytest.mark.parametrize("method", ["auto", "context-clustering"])
def test_candidate_is_named_by_its_definition_in_any_method(tmp_path, method):
    extra_documents = [
        *generate_notes("valve", "mitral stenosis (MS)", 4),
        *generate_notes("other", "minor surgery", 30),
    ]
    candidates = induce_by_topic(build_workspace(tmp_path, *extra_documents, method=method))
    valve = candidates["valve"]
    assert (valve.name, valve.name_source, valve.name_support) == ("mitral stenosis", "defined", 4)
    assert candidates["nerve"].name is None


@pytest.mark.parametrize(
    "phrase",
    [
        "Mary Smith",
        "MARY SMITH",
        "mary smith",
        "Mary Smith (MS)",
        "Mirembe Ssali",
        "Mirembe Ssali (MS)",
        "Mark Stone",
        "mother Ssali",
        "mrs mirembe ssali",
        "Dr. Mirembe said",
        "Mirembe states",
    ],
)
def test_naming_rejects_frequent_person_names(tmp_path, phrase):
    assert induce_by_topic(build_workspace(tmp_path, *generate_notes("nerve", phrase, 40)))["nerve"].name is None


@pytest.mark.parametrize("phrase", ["Marfan syndrome", "Miller's syndrome", "Mobility Scale"])
def test_naming_accepts_eponyms_and_scales(tmp_path, phrase):
    assert induce_by_topic(build_workspace(tmp_path, *generate_notes("nerve", phrase, 20)))["nerve"].name == phrase


@pytest.mark.parametrize("phrase", ["marble statue", "marble statue (MS)"])
def test_naming_rejects_a_phrase_from_one_patient(tmp_path, phrase):
    assert (
        induce_by_topic(build_workspace(tmp_path, *generate_notes("nerve", phrase, 20, patient="one")))["nerve"].name
        is None
    )


def test_context_matching_distinguishes_overlap_from_new_sense(workspace_with_long_forms):
    nerve, valve = (SenseEntry(concept=topic, contexts=build_topic_contexts(topic)) for topic in ("nerve", "valve"))
    all_known = induce_by_topic(workspace_with_long_forms, [valve, nerve])
    assert [(candidate.matches[0].sense, candidate.likely_new) for candidate in all_known.values()] == [
        (1, False),
        (0, False),
    ]
    one_known = induce_by_topic(workspace_with_long_forms, [nerve])
    assert [candidate.likely_new for candidate in one_known.values()] == [False, True]


@pytest.mark.parametrize(("defined_name", "expected"), [("multiple scleroses", False), ("myelin sheath", None)])
def test_reject_conflicting_matches_resets_overlap_for_a_different_definition(defined_name, expected):
    candidate = Candidate(9, name=defined_name, name_source="defined", matches=(Match(0, 0.9),), likely_new=False)
    entry = TermEntry(Term.from_name("MS"), (SenseEntry("multiple sclerosis", contexts=build_topic_contexts("nerve")),))
    assert reject_conflicting_matches([candidate], entry)[0].likely_new is expected


def test_context_matching_works_with_one_labelled_context(workspace_with_long_forms):
    known_senses = [
        SenseEntry(concept=topic, contexts=build_topic_contexts(topic, count=1)) for topic in ("nerve", "valve")
    ]
    assert [
        candidate.matches[0].sense for candidate in induce_by_topic(workspace_with_long_forms, known_senses).values()
    ] == [0, 1]


def test_name_matching_distinguishes_overlap_from_new_sense(workspace_with_long_forms):
    known_senses = [
        SenseEntry("morphine sulfate", attested=True),
        SenseEntry("Sclerosis, Multiple"),
        SenseEntry("disseminated sclerosis", variants=("multiple scleroses",), attested=True),
        SenseEntry(concept="C0000001"),
    ]
    nerve, valve = induce_by_topic(workspace_with_long_forms, known_senses).values()
    assert [match.sense for match in nerve.matches[:2]] == [2, 1]
    assert (nerve.name, nerve.name_source, nerve.likely_new) == ("disseminated sclerosis", "inventory", False)
    assert (valve.name, valve.likely_new) == ("mitral stenosis", True)


def test_likely_new_is_none_without_name_or_contexts(tmp_path):
    assert induce_by_topic(build_workspace(tmp_path), [SenseEntry("millisecond")])["valve"].likely_new is None


def test_labelled_context_windows_equal_corpus_windows(tmp_path):
    texts = ["Café 😀: mild (MS), said [**Name**] twice", "MS first", "at last, MS"]
    index = build_index((Document(text, text) for text in texts), tmp_path / "index")
    occurrences = find_occurrences(index, MS)
    corpus_windows = read_context_windows(index, np.zeros(3, int), occurrences.first, occurrences.stop, 4)
    labelled = [LabelledContext(text, text.index("MS"), text.index("MS") + 2) for text in texts]
    labelled_windows = tokenize_labelled_contexts(index, [labelled], 4)
    assert labelled_windows.word_ids.tolist() == corpus_windows.word_ids.tolist()
    assert labelled_windows.marks[0].tolist() == corpus_windows.marks[0].tolist()


def test_suggest_sense_names_names_concept_ids_from_contexts():
    senses = (
        SenseEntry(
            concept="C1",
            contexts=build_topic_contexts("nerve", "multiple sclerosis (MS)", 5) + build_topic_contexts("nerve"),
        ),
        SenseEntry(concept="C2", contexts=build_topic_contexts("valve", "mitral stenosis, so MS")),
        SenseEntry(concept="C3", contexts=build_topic_contexts("other", "Mary Smith (MS)")),
        SenseEntry(concept="C4", contexts=build_topic_contexts("other")),
        SenseEntry(concept="C5"),
    )
    assert suggest_sense_names(TermEntry(MS, senses)) == ["multiple sclerosis", "mitral stenosis", None, None, None]


def test_suggest_sense_names_uses_distinctive_collocations():
    def build_sense(text):
        context = LabelledContext(text, text.index("plaque"), text.index("plaque") + 6)
        return SenseEntry(contexts=tuple(replace(context, document=str(index)) for index in range(5)))

    entry = TermEntry(
        Term.from_name("plaque"), (build_sense("Brush off dental plaque."), build_sense("The plaque was soft."))
    )
    assert suggest_sense_names(entry) == ["dental plaque", None]

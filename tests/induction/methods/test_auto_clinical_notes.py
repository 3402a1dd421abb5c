import random
from dataclasses import replace

import numpy as np

from induction.index import find_occurrences
from induction.methods.auto.term_inducer import TermInducer
from induction.methods.auto.weights import load_weights
from sensewright.records import Document
from sensewright.terms import Term
from tests.induction.methods.corpora import InductionRun, build_workspace, generate_documents, generate_sentence


def test_template_occurrences_go_to_the_leftover_candidate(tmp_path):
    rng = random.Random(0)
    template = "Signed form {} please return this XY sheet to ward {} before leaving the building today."
    copies = [
        Document(
            f"form-{index}",
            f"{generate_sentence(rng, 'admin', 'and')} {template.format(index, index * 7)}",
            kind="template",
        )
        for index in range(200)
    ]
    run = InductionRun(generate_documents({"pain": 30, "stat": 30}) + copies, tmp_path)
    assert (run.kinds == "template").sum() == 200
    assert run.result.candidates[run.get_majority_candidate("template")].leftover
    assert run.has_dedicated_candidate("pain") and run.has_dedicated_candidate("stat")


def test_ordinary_word_in_uppercase_text_is_unassigned(tmp_path):
    uppercase_notes = [replace(note, text=note.text.upper()) for note in generate_documents({"loud": 60}, "or")]
    warnings = generate_documents({"warn": 20}, "NO FOOD OR DRINK")
    corpus = (
        generate_documents({"surg": 30, "odds": 30}, "OR")
        + uppercase_notes
        + warnings
        + generate_documents({"misc": 9}, "or")
    )
    run = InductionRun(corpus, tmp_path, term="OR")
    assert run.has_dedicated_candidate("surg") and run.has_dedicated_candidate("odds")
    assert np.array_equal(run.candidate_indices == len(run.candidates), np.isin(run.kinds, ["loud", "warn"]))


def test_abbreviation_in_uppercase_text_is_clustered(tmp_path):
    uppercase_notes = [replace(note, text=note.text.upper()) for note in generate_documents({"loud": 30})]
    assert InductionRun(generate_documents({"pain": 30}) + uppercase_notes, tmp_path).has_dedicated_candidate("loud")


def test_profiles_exclude_patient_names_and_numbers(tmp_path):
    notes = [replace(note, patient="p1") for note in generate_documents({"pain": 25}, "Quillfeather 20mg XY", seed=1)]
    other_notes = generate_documents({"pain": 25, "stat": 25}, "20mg XY")
    words = {word for candidate in InductionRun(notes + other_notes, tmp_path).candidates for word in candidate.profile}
    assert words and words.isdisjoint({"quillfeather", "20mg"})


def test_section_view_matches_notes_with_the_same_heading(tmp_path):
    rng = random.Random(0)
    headings = ["MEDICATIONS\n", "Current medications: ", "PHYSICAL EXAM\n", "Nothing here. "]
    corpus = [
        Document(
            str(index),
            f"HISTORY\n{generate_sentence(rng, 'past', 'and')}\n{heading}{generate_sentence(rng, 'note', 'XY')}",
        )
        for index, heading in enumerate(headings)
    ]
    workspace = build_workspace(corpus, tmp_path)
    inducer = TermInducer(workspace, find_occurrences(workspace.index, Term.from_name("XY")), load_weights())
    sections = inducer.build_sample(np.arange(4)).views["section"]
    assert np.allclose((sections @ sections.T).toarray(), [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])

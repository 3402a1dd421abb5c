import csv
import io
import json
import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from induction.disambiguation import load_model, save_model, train
from induction.disambiguation.features import FeatureExtractor
from induction.disambiguation.local_definitions import find_local_long_forms
from induction.disambiguation.ridge import KERNEL_WEIGHTS, L2_PENALTY
from induction.disambiguation.term_finder import TermFinder, TextBatch
from induction.disambiguation.training import prepare_training_sets
from induction.disambiguation.word_attribution import compute_word_contributions
from induction.expansion.definitions import find_long_form_at
from sensewright.errors import UserError
from sensewright.progress import ignore_progress
from sensewright.records import Document, Inventory, SenseEntry, TermEntry
from sensewright.terms import Term
from tests.support.app_instance import MANAGE_COMMAND
from tests.support.synthetic_inventory import (
    NERVE,
    VALVE,
    build_labelled_context,
    build_ms_inventory,
    build_note_text,
    build_sense,
)
from tests.support.synthetic_notes import TOPICS, generate_notes


@pytest.fixture(scope="module")
def model():
    return train(build_ms_inventory())


@pytest.fixture
def file(model, tmp_path):
    save_model(model, tmp_path / "model.sensewright")
    return tmp_path / "model.sensewright"


def list_answers(model, text):
    return [(label.answer, label.reason) for label in model.label(text)]


def test_label_predicts_sense_from_context_and_returns_top_words(model):
    (label,) = model.label(input_text := "😀 " + build_note_text("valve"), explain=True)
    assert (input_text[label.start : label.end], label.sense.name, label.reason) == ("MS", VALVE, "context")
    assert label.p > 0.9
    assert label.words and set(label.words) <= set(TOPICS["valve"].split())


def test_label_flags_dissimilar_context_as_unknown(model):
    (label,) = model.label(build_note_text("other"))
    assert (label.sense, label.is_unknown, label.answer) == (None, True, "none of the known senses")
    known_sense_labels = list(model.label_all(note.text for note in generate_notes("nerve", "MS", 200, seed=5)))
    assert sum(label.is_unknown for (label,) in known_sense_labels) < 20


def test_definition_overrides_context_until_next_definition(model):
    input_text = f"MS. Mitral stenosis (MS) and {build_note_text('nerve')} By mass spectrometry (MS), then MS."
    unknown = ("none of the known senses", "defined-otherwise")
    assert list_answers(model, input_text) == [(VALVE, "defined")] * 3 + [unknown] * 2


def test_train_learns_long_form_of_unnamed_sense():
    definition_examples = tuple(map(build_labelled_context, generate_notes("valve", "mitral stenosis (MS)", 5)))
    model = train(
        build_ms_inventory(
            build_sense("", "nerve", concept="C1"), SenseEntry(concept="C2", contexts=definition_examples)
        )
    )
    assert list_answers(model, build_note_text("nerve", "mitral stenosis (MS)")) == [("C2", "defined")]
    assert list_answers(model, build_note_text("nerve", "multiple sclerosis (MS)")) == [("C1", "context")]


@pytest.mark.parametrize("empty", ["", " \n", "?!", "no term here, not even ms", "[**MS**]"])
def test_label_returns_empty_list_for_text_without_terms(model, empty):
    assert model.label(empty, explain=True) == []


def test_unlearned_sense_is_reported_and_requires_definition():
    model = train(build_ms_inventory(build_sense(NERVE, "nerve"), build_sense(VALVE, "valve", 2)))
    assert f"MS: {VALVE}" in model.notes[0]
    assert list_answers(model, build_note_text("valve")) == [("none of the known senses", "unfamiliar")]
    assert list_answers(model, "mitral stenosis (MS)") == [(VALVE, "defined")]


def test_label_handles_terms_with_one_sense_or_no_contexts():
    single_sense_entry = TermEntry(Term.from_name("%"), (SenseEntry("per cent"),))
    entry_without_contexts = TermEntry(Term.from_name("RA"), (SenseEntry("right atrium"), SenseEntry("room air")))
    model = train(
        build_ms_inventory(build_sense(NERVE, "nerve"), extra_terms=[single_sense_entry, entry_without_contexts])
    )
    assert list_answers(model, build_note_text("nerve")) == [(NERVE, "only-sense")]
    assert list_answers(model, build_note_text("valve")) == [("none of the known senses", "unfamiliar")]
    for trained_model in (model, train(Inventory((single_sense_entry, entry_without_contexts)))):
        assert list_answers(trained_model, "%") == [("per cent", "only-sense")]
        assert list_answers(trained_model, "on RA") == [("too few contexts to tell", "too-few-contexts")]
    with pytest.raises(UserError, match="no senses"):
        train(Inventory(()))


def test_label_all_equals_label_per_text(model):
    texts = [
        build_note_text("nerve"),
        "",
        "MS",
        build_note_text("valve") + " MS",
        "(",
        "MS) " + build_note_text("other"),
    ]
    assert list(model.label_all(texts)) == [model.label(text) for text in texts]


TERMS = [
    *map(Term.from_name, ["MS", "mole", "s/p", "a a", "%", "(+)"]),
    Term("PO", ("PO", "p.o.", "p.o. a", ".5"), match_case=False),
]
TEXT_FRAGMENTS = [*"a A s p o 5 MS ms Mole po é 😀 % + ( ) / . - _".split(), " ", " ", "\n", "p.o.", "s/p"]  # noqa: SIM905


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=14).map("".join), max_size=4))
def test_term_finder_equals_regex_matches(texts):
    expected = [
        [term_index, text_index, *match.span()]
        for term_index, term in enumerate(TERMS)
        for text_index, text in enumerate(texts)
        for match in term.pattern.finditer(text)
    ]
    assert TermFinder(TERMS).find_matches(TextBatch(texts)).to_rows().tolist() == expected


DEFINITION_FRAGMENTS = [
    "mitral stenosis",
    "MS",
    "MS",
    "Ms",
    "ms",
    " (",
    " (",
    "[",
    ")",
    ")",
    "]",
    ", ",
    "; ",
    ": ",
    " ",
    "-",
]


def test_find_local_long_forms_misses_no_definition(model):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(DEFINITION_FRAGMENTS, 5)) for _ in range(3000)]
    texts = [
        *(f"mitral stenosis {fragment}" for fragment in texts),
        *(f"{fragment}mitral stenosis)" for fragment in texts),
    ]
    matches = TermFinder([Term.from_name("ms")]).find_matches(batch := TextBatch(texts))
    rows = enumerate(matches.to_rows().tolist())
    expected_occurrences = {
        index for index, (_, text_index, start, end) in rows if find_long_form_at(texts[text_index], start, end)
    }
    assert len(expected_occurrences) > 50
    assert expected_occurrences <= set(
        find_local_long_forms(batch, matches, FeatureExtractor(batch, matches, model.vocabulary))
    )


@pytest.mark.parametrize(("second_topic", "blend"), [("valve", 0), ("nerve", 1)])
def test_fit_matches_sklearn_ridge_with_best_kernel_weights(second_topic, blend):
    # With one topic, only the adjacent word separates the senses. With two, only distant words do.
    def build_contexts(topic, cue, seed):
        texts = (f"{build_note_text(topic, 'x', seed + index)} {'so ' * 12}MS {cue}" for index in range(40))
        return tuple(build_labelled_context(Document(str(seed + index), text)) for index, text in enumerate(texts))

    cue = "flare" if blend else "seen"
    senses = [SenseEntry("a", contexts=build_contexts("nerve", "seen", 0))]
    senses.append(SenseEntry("b", contexts=build_contexts(second_topic, cue, 100)))
    (training_set,) = prepare_training_sets(build_ms_inventory(*senses), (), ignore_progress)[1]
    features, (shared_scale, local_scale) = training_set.features, np.sqrt(KERNEL_WEIGHTS[blend])
    views = [
        shared_scale * features.shared_bags.toarray(),
        shared_scale * features.shared_vectors,
        local_scale * features.local_bags.toarray(),
        local_scale * features.local_vectors,
    ]
    design_matrix = np.hstack([*views, np.ones((80, 1))])
    oracle = Ridge(L2_PENALTY, fit_intercept=False).fit(design_matrix, np.eye(2)[training_set.labels])
    assert training_set.fit_model().classifier.compute_outputs(features)[:, :2] == pytest.approx(
        oracle.predict(design_matrix), abs=1e-4
    )


def test_word_contributions_sum_to_margin(model):
    batch, classifier = TextBatch([build_note_text("valve") + " relapse"]), model.terms[0].classifier
    extractor = FeatureExtractor(batch, TermFinder([Term.from_name("MS")]).find_matches(batch), model.vocabulary)
    nerve, valve = classifier.compute_outputs(extractor.build_features())[0, :2] - classifier.intercepts
    assert compute_word_contributions(classifier, extractor.build_features(), extractor, 0).sum() == pytest.approx(
        valve - nerve, abs=1e-4
    )


def test_train_weights_assigned_contexts_below_checked_contexts():
    checked = build_sense(NERVE, "nerve", 10, "checked")
    assigned = build_sense(VALVE, "nerve", 10, "assigned")
    assert train(build_ms_inventory(assigned, checked)).label(checked.contexts[0].text)[0].sense.name == NERVE


def test_save_model_excludes_text_and_words_of_few_patients(tmp_path):
    single_patient_notes = [
        replace(index, text=f"Mrs Marlow Stubbs (MS) {index.text}")
        for index in generate_notes("nerve", "x", 9, patient="p1")
    ]
    two_patient_notes = [replace(note, text=f"{note.text} Quimby") for note in generate_notes("valve", "MS", 2, seed=3)]
    corpus = [*single_patient_notes, *two_patient_notes, *generate_notes("valve", "MS", 30)]
    senses = [
        SenseEntry(
            NERVE,
            decided_by="Drjones",
            contexts=tuple(build_labelled_context(note, "checked") for note in single_patient_notes),
        ),
        SenseEntry(
            VALVE,
            contexts=(
                *map(build_labelled_context, two_patient_notes),
                *build_sense(VALVE, "valve", 30, "assigned").contexts,
            ),
        ),
    ]
    save_model(train(build_ms_inventory(*senses), [corpus, corpus]), tmp_path / "model")
    model_bytes = (tmp_path / "model").read_bytes().lower()
    assert b"murmur" in model_bytes
    secrets = ["marlow", "stubbs", "quimby", "drjones", corpus[-1].id, corpus[-1].text[:25]]
    assert [secret for secret in secrets if secret.lower().encode() in model_bytes] == []


def test_load_model_round_trip_preserves_labels(model, file):
    input_text = " ".join(map(build_note_text, TOPICS))
    assert load_model(file).label(input_text, explain=True) == model.label(input_text, explain=True)


def test_load_model_rejects_corrupt_file(file, model):
    model_bytes, rng = file.read_bytes(), np.random.default_rng(0)
    pickled = io.BytesIO()
    np.savez(pickled, header=np.array([{"version": 1}], object))
    for content in (b"", b"term,name\n", model_bytes[: len(model_bytes) // 2], pickled.getvalue()):
        file.write_bytes(content)
        with pytest.raises(UserError, match="is damaged or is no Sensewright model"):
            load_model(file)
    for offset in rng.integers(len(model_bytes), size=150):
        file.write_bytes(model_bytes[:offset] + bytes([model_bytes[offset] ^ 0x55]) + model_bytes[offset + 1 :])
        try:
            assert load_model(file).label(build_note_text("nerve")) == model.label(
                build_note_text("nerve")
            )  # e.g. a timestamp
        except UserError as error:
            assert "is damaged" in str(error)
    with pytest.raises(UserError, match="Cannot read"):
        load_model(file.with_name("missing"))


def test_load_model_rejects_newer_version(file):
    with zipfile.ZipFile(file, "w") as archive, archive.open("header.npy", "w") as member:
        np.save(member, np.frombuffer(b'{"version": 2}', np.uint8))
    with pytest.raises(UserError, match="newer Sensewright"):
        load_model(file)


def test_label_command_offsets_match_inspect_output(file, tmp_path):
    records = [{"id": f'{topic}\t"', "title": "Ünï 😀", "text": build_note_text(topic)} for topic in TOPICS]
    (corpus := tmp_path / "notes.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

    def run_command(*arguments):
        return subprocess.run([*MANAGE_COMMAND, *arguments, corpus], capture_output=True, check=True).stdout.decode()

    texts = {record["id"]: record["text"] for record in map(json.loads, run_command("inspect", "corpus").splitlines())}
    rows = list(csv.DictReader(io.StringIO(run_command("label", "--model", file)), delimiter="\t"))
    assert [texts[row["doc"]][int(row["start"]) : int(row["end"])] for row in rows] == ["MS"] * 3
    assert [(row["sense"], row["concept"], row["name"], row["reason"]) for row in rows] == [
        ("S0000001", "C0026769", NERVE, "context"),
        ("S0000002", "", VALVE, "context"),
        ("", "", "", "unfamiliar"),
    ]

import csv
import io
import json
import random
import subprocess
import sys

import pytest

from benchmarks.definitions import compute_precision_recall_f, detect_with_sensewright, read_gold
from induction.expansion.definitions import find_definitions, find_long_form_at
from induction.expansion.name_similarity import compute_name_similarity, normalize_long_form
from tests.support.paths import REPOSITORY_ROOT
from tests.support.shared_data import DATA_DIRECTORY, needs_shared_data

MANAGE = REPOSITORY_ROOT / "manage.py"


@pytest.mark.parametrize(
    ("text", "short_form", "long_form"),
    [
        ("We gave patient-controlled analgesia (PCA) for a day.", "PCA", "patient-controlled analgesia"),
        ("We gave PCA (patient-controlled analgesia) for a day.", "PCA", "patient-controlled analgesia"),
        ("It shortened the length of stay (LOS; p < 0.01).", "LOS", "length of stay"),
        ("The graft had a hydroxyapatite (HA) coat.", "HA", "hydroxyapatite"),
        ("These are cancer stem cells (CSCs).", "CSCs", "cancer stem cells"),
        ("She has severe Sjögren's syndrome (SS).", "SS", "Sjögren's syndrome"),
        ("He then took 5-fluorouracil (5-FU).", "5-FU", "5-fluorouracil"),
        ("It rose (odds ratio [OR] 2.1).", "OR", "odds ratio"),
        ("She was on 'room air' (RA).", "RA", "room air"),
        ("She was ‘on room air’ (RA).", "RA", "room air"),
        ('It is a "sick sinus" syndrome (SSS).', "SSS", "sick sinus syndrome"),
        ("It is a “sick sinus” syndrome (SSS).", "SSS", "sick sinus syndrome"),
        ("A 'mild' case of Graves' disease (GD).", "GD", "Graves' disease"),
        ("It is called 'Graves' disease' (GD).", "GD", "Graves' disease"),
        ("A low dose of testosterone (T) helped.", "T", "testosterone"),
        ("😀 There is mild mitral\nregurgitation (MR).", "MR", "mitral regurgitation"),
    ],
)
def test_find_definitions_detects_both_orders(text, short_form, long_form):
    assert find_definitions(text) == [(short_form, long_form, text.index(short_form))]
    assert find_long_form_at(text, text.index(short_form), text.index(short_form) + len(short_form)) == long_form


def test_find_definitions_detects_both_forms_in_one_bracket():
    assert find_definitions("One test (body mass index, BMI) was high.") == [("BMI", "body mass index", 27)]


@pytest.mark.parametrize(
    "text",
    [
        "The difference was small (P = 0.05).",
        "There are two aims: (i) to treat, and (ii) to prevent.",
        "Growth was slow in controls (Table 2).",
        "It was severe. Pain (SP) was not.",
        "The CT (which was done on Monday) was clear.",
        "We used a kit from Sigma (USA).",
    ],
)
def test_find_definitions_ignores_other_brackets(text):
    assert find_definitions(text) == []


def test_find_definitions_returns_substrings_of_random_text():
    rng = random.Random(0)
    fragments = [*"()[] ,;-'\n", " (", ") ", "AB", "A", "s", "İ", "ß", "2", " acid", " alpha beta ", "(AB)", " AB "]
    definition_count = 0
    for _ in range(2000):
        text = "".join(rng.choices(fragments, k=rng.randrange(25)))
        for short_form, long_form, start in find_definitions(text):
            assert text[start : start + len(short_form)] == short_form
            assert long_form in " ".join(text.split())
            definition_count += 1
    assert definition_count > 50


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("T-cell lymphomas", "T cell lymphoma"),
        ("pulmonary oedema", "Pulmonary Edema"),
        ("Behçet's disease", "Behcet disease"),
        ("mushroom bodies", "mushroom body"),
        ("type II diabetes", "type 2 diabetes"),
        ("right atrium", "right atrial"),
    ],
)
def test_normalize_long_form_unifies_spelling_variants(first, second):
    assert normalize_long_form(first) == normalize_long_form(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [("hyperthermia", "hypothermia"), ("vitamin A", "vitamin D"), ("ascorbic acid", "arachidonic acid")],
)
def test_name_similarity_is_low_for_different_names(first, second):
    assert compute_name_similarity(first, second) < 0.5


def test_definitions_command_prints_unique_pairs_without_importing_django(tmp_path):
    texts = {"a": "Heart rate (HR) and heart rate (HR), then heart rate (HR).", "b": "None.", "é": "β-actin (βA)"}
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text(
        "".join(json.dumps({"id": document_id, "text": text}) + "\n" for document_id, text in texts.items())
    )
    process = subprocess.run([sys.executable, "-X", "importtime", MANAGE, "definitions", corpus], capture_output=True)
    assert process.stdout.decode() == "doc\tshort\tlong\na\tHR\tHeart rate\na\tHR\theart rate\né\tβA\tβ-actin\n"
    assert b"django" not in process.stderr


@needs_shared_data
def test_find_definitions_reaches_f_score_89_on_ab3p():
    texts, gold = zip(*read_gold(DATA_DIRECTORY / "abbreviations/Ab3P_bioc_gold.xml.xz"), strict=True)
    assert compute_precision_recall_f(list(map(detect_with_sensewright, texts)), gold)[2] >= 89


def test_definitions_command_quotes_ids_and_prints_nothing_for_a_missing_file(tmp_path):
    ids = ["a\tb", "c\rd", '"e']
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("".join(json.dumps({"id": document_id, "text": "Heart rate (HR)"}) + "\n" for document_id in ids))
    table, missing_file_output = (
        subprocess.run([sys.executable, MANAGE, "definitions", path], capture_output=True).stdout.decode()
        for path in (corpus, tmp_path / "missing")
    )
    assert [row["doc"] for row in csv.DictReader(io.StringIO(table, newline=""), delimiter="\t")] == ids
    assert missing_file_output == ""

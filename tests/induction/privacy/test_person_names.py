import csv
import json
from dataclasses import replace

import pytest

from curator.contexts.sense_contexts import PASSAGE_WIDTH
from curator.imports.services import import_corpus
from curator.projects.job_handlers import DEMO_DIRECTORY
from curator.runs.services import start_run
from induction.disambiguation import load_model, train
from induction.disambiguation.vocabulary import build_vocabulary
from induction.index import build_index
from induction.methods import METHODS
from induction.naming import suggest_sense_names
from induction.pipeline.runner import induce_term, prepare_workspace
from induction.privacy.shareable_words import find_shareable_words
from induction.settings import RunSettings
from induction.survey import survey
from sensewright.formats.inventory import read_inventory
from sensewright.progress import ignore_progress
from sensewright.records import Document, LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term
from tests.support.projects import list_term_cards, run_queued_jobs
from tests.support.synthetic_inventory import NERVE, build_labelled_context, build_ms_inventory
from tests.support.synthetic_notes import build_topic_contexts, generate_notes

MS = Term.from_name("MS")


def create_documents(text, count=8, **fields):
    return [Document(f"note-{number}", f"{text} Day {number}.", **fields) for number in range(count)]


def get_shareable_words(documents, directory):
    """Return the words that cards may show, after checking that a model would keep the same ones."""
    index = build_index([*documents, *generate_notes("other", "nothing", 20)], directory / "index")
    words = set(index.words.take(find_shareable_words(index).nonzero()[0]))
    assert words == set(build_vocabulary([index.read_documents(range(index.document_count))], ignore_progress).words)
    return words


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Seen with Mr. Quillon today.", "quillon"),
        ("We saw Quillon today.", "quillon"),
        ("Quillon has pain.", "quillon"),
        ("Quillon's tumor has grown.", "quillon"),
        ("We met the Quillon family.", "quillon"),
        ("We saw QUILLON today.", "quillon"),
        ("We saw KOCH today.", "koch"),
        ("We saw MR. WU today.", "wu"),
        ("Patient: WU has pain.", "wu"),
        ("WU, MIREMBE\nHas pain.", "wu"),
        ("Quillon, Mirembe\nHas pain.", "mirembe"),
        ("QUILLON HAS PAIN IN THE KNEE.", "quillon"),
        ("Today quillon denies pain.", "quillon"),
        ("Today LEE reports pain.", "lee"),
        ("we saw mrs quillon today.", "quillon"),
        ("we saw mary quillon today.", "quillon"),
        ("quillon, mary\nhas pain.", "quillon"),
        ("We saw McQuillon today.", "mcquillon"),
        ("We saw O'Quillon-Ssali today.", "ssali"),
        ("We saw Ødegård today.", "ødegård"),
        ("Mrs. Stone has a stone.", "stone"),
        ("illon has pain.", "illon"),
        ("Record 4471902 has pain.", "4471902"),
    ],
)
def test_name_is_withheld_without_patient_ids(tmp_path, text, word):
    words = get_shareable_words(create_documents(text), tmp_path)
    assert "wound" in words and word not in words


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("She has CAD and pain.", "cad"),
        ("HISTORY: CHF, HTN.", "htn"),
        ("She had a CABG in May.", "cabg"),
        ("Lung disease (COPD) is stable.", "copd"),
        ("The patient denies pain.", "patient"),
        ("Her HbA1c rose.", "hba1c"),
        ("She has Crohn's disease.", "crohn"),
        ("She has Epstein-Barr virus.", "epstein"),
        ("We grew Escherichia coli. E. coli is common.", "escherichia"),
        ("We typed DR antigens.", "antigens"),
        ("PAIN IN THE ABDOMEN.", "abdomen"),
        ("Nausea is gone. She had nausea.", "nausea"),
    ],
)
def test_term_is_shareable_without_patient_ids(tmp_path, text, word):
    assert word in get_shareable_words(create_documents(text), tmp_path)


@pytest.mark.parametrize("field", ["patient", "pmid"])
@pytest.mark.parametrize(("identified_count", "expected"), [(0, False), (2, False), (3, True)])
def test_capitalised_word_needs_three_identified_sources(tmp_path, field, identified_count, expected):
    documents = create_documents("Dr. Quillon gave Lasix.")
    for number in range(identified_count):
        documents[number] = replace(documents[number], **{field: str(number + 1)})
    words = get_shareable_words(documents, tmp_path)
    assert ("lasix" in words) == expected
    assert "quillon" not in words


@pytest.mark.parametrize("method", METHODS)
def test_no_method_puts_a_surname_on_a_card(tmp_path, method):
    documents = [
        *generate_notes("nerve", "Quillon MS", 30),
        *generate_notes("valve", "MS", 30),
        *generate_notes("other", "nothing", 60),
    ]
    workspace = prepare_workspace(build_index(documents, tmp_path / "index"), RunSettings(method, k=2))
    cards = repr(induce_term(workspace, MS).candidates).lower()
    assert "murmur" in cards and "quillon" not in cards


def test_survey_does_not_offer_an_upper_case_surname_as_a_term(tmp_path):
    documents = [*generate_notes("nerve", "QUILLON", 30), *generate_notes("valve", "MS", 30)]
    workspace = prepare_workspace(build_index(documents, tmp_path / "index"), RunSettings())
    assert [record.term for record in survey(workspace, [])] == ["MS"]


def test_suggested_sense_name_excludes_a_surname():
    senses = [
        SenseEntry(contexts=build_topic_contexts("nerve", "Mirembe swelling (MS)")),
        SenseEntry(contexts=build_topic_contexts("valve", "mitral stenosis (MS)")),
    ]
    assert suggest_sense_names(TermEntry(MS, tuple(senses))) == [None, "mitral stenosis"]


@pytest.mark.parametrize(("side_length", "expected"), [(PASSAGE_WIDTH, False), (PASSAGE_WIDTH + 1, True)])
def test_msh_wsd_pmids_count_only_for_texts_longer_than_an_export(side_length, expected):
    text = "MS" + " is treated with Avonex.".ljust(side_length)
    abstracts = tuple(LabelledContext(text, 0, 2, str(pmid)) for pmid in (11, 12, 13))
    model = train(build_ms_inventory(SenseEntry(NERVE, sources=("MSH WSD",), contexts=abstracts)))
    assert ("avonex" in model.vocabulary.words) == expected


def test_model_does_not_learn_a_person_as_a_long_form():
    documents = [*generate_notes("nerve", "Mark Stone (MS)", 8), *generate_notes("nerve", "mark stone MS", 20)]
    model = train(build_ms_inventory(SenseEntry(NERVE, contexts=tuple(map(build_labelled_context, documents)))))
    assert model.terms[0].senses[0].variants == ()


@pytest.mark.parametrize("columns", [["note_id", "text"], ["note_id", "patient_id", "text"]])
def test_surname_reaches_no_card_and_no_model_of_a_project(team, tmp_path, columns):
    records = map(json.loads, (DEMO_DIRECTORY / "corpus.jsonl").read_text(encoding="utf-8").splitlines())
    rows = [{"note_id": n, "patient_id": f"p{n}", "text": record["text"]} for n, record in enumerate(records)]
    for row in [row for row in rows if " PCA " in row["text"]][:8]:
        row.update(patient_id="same", text=row["text"].replace(" PCA ", " Quillon PCA "))
    with (tmp_path / "notes.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    import_corpus(team.admin.actor, [tmp_path / "notes.csv"], "notes")
    run_queued_jobs()
    start_run(team.admin.actor, team.project.corpora.get(), [Term.from_name("PCA")], RunSettings())
    run_queued_jobs()
    cards = [card for card in list_term_cards("PCA") if card.profile]
    assert cards and "quillon" not in repr([vars(card) for card in cards]).lower()

    for number, card in enumerate(cards):
        team.admin.submit_verdict(card, "new", name=f"sense {number}")
    team.admin.post("make-release")
    run_queued_jobs()
    (tmp_path / "model").write_bytes(team.admin.post("export-model", 1).getvalue())
    export = team.admin.post("export", format="json", release=1, contexts="on").getvalue()
    assert export.count(b"Quillon") >= 3
    (tmp_path / "release.json").write_bytes(export)
    for model in (load_model(tmp_path / "model"), train(read_inventory([tmp_path / "release.json"]))):
        assert "pca" in model.vocabulary.words and "quillon" not in model.vocabulary.words

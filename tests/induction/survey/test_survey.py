import pytest

from induction.index import build_index
from induction.pipeline.runner import prepare_workspace
from induction.settings import RunSettings
from induction.survey import survey
from sensewright.records import Document, SenseEntry, TermEntry
from sensewright.terms import Term
from tests.support.synthetic_notes import build_topic_contexts, generate_notes


def build_entry(name, *senses):
    return TermEntry(Term.from_name(name), tuple(map(SenseEntry, senses)))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    lines = {
        "FINDINGS: The heart rate (HR) was normal. HE HAS NO PAIN. He has no findings or pain (III).": 40,
        "The hazard ratio (HR) was two.": 8,
        "An endoscopic ultrasound (EUS) and a CT were done.": 30,
        "An endoscopic ultrasonography (EUS) and a CT were done, and she went to the OR for it.": 30,
        "Her carer, Chidi Tembo (CT), came.": 10,
    }
    texts = [line for line, count in lines.items() for _ in range(count)]
    documents = [Document(str(index), text) for index, text in enumerate(texts)]
    documents += [
        *generate_notes("nerve", "MS", 30),
        *generate_notes("valve", "MS", 30),
        *generate_notes("valve", "mitral stenosis", 10),
    ]
    return prepare_workspace(build_index(documents, tmp_path_factory.mktemp("notes") / "index"), RunSettings())


def run_survey(workspace, *entries):
    return {term.term: term for term in survey(workspace, entries)}


def test_survey_excludes_headings_numerals_and_uppercase_words(workspace):
    assert set(run_survey(workspace)) == {"HR", "EUS", "CT", "OR", "MS"}


def test_survey_ranks_a_term_with_a_missing_defined_sense_first(workspace):
    terms = run_survey(
        workspace, build_entry("HR", "Heart rates"), build_entry("CT", "computed tomography"), build_entry("mole")
    )
    hr = terms["HR"]
    assert (hr.occurrences, hr.documents, hr.in_inventory, hr.known_senses) == (48, 48, True, 1)
    assert [(sense.name, sense.documents) for sense in hr.missing] == [("hazard ratio", 8)]
    assert hr.reason == "The text defines 1 meaning that the inventory lacks."
    assert [next(iter(terms)), *list(terms)[-2:]] == ["HR", "CT", "mole"]
    assert terms["mole"].reason == "Not in this corpus."


def test_survey_merges_synonyms_and_excludes_person_names(workspace):
    terms = run_survey(workspace)
    assert [sense.documents for sense in terms["EUS"].missing] == [60]
    assert terms["CT"].missing == ()


def test_survey_detects_a_missing_sense_without_definitions(workspace):
    incomplete = run_survey(workspace, build_entry("MS", "multiple sclerosis"))["MS"]
    complete = run_survey(workspace, build_entry("MS", "multiple sclerosis", "mitral stenosis"))["MS"]
    assert [(sense.name, sense.source) for sense in incomplete.missing] == [("mitral stenosis", "spelled-out")]
    assert complete.missing == ()
    assert incomplete.score > complete.score


def test_survey_reports_occurrences_that_match_no_labelled_context(workspace):
    known_sense = SenseEntry("mitral stenosis", contexts=build_topic_contexts("valve"))
    reason = run_survey(workspace, TermEntry(Term.from_name("MS"), (known_sense,)))["MS"].reason
    assert reason.endswith("of its uses are unlike the known senses' contexts.")

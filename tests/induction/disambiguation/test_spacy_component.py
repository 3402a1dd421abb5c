import pytest

from induction.disambiguation import save_model, train
from sensewright.errors import UserError
from tests.support.synthetic_inventory import NERVE, VALVE, build_ms_inventory, build_note_text

spacy = pytest.importorskip("spacy")
pytest.importorskip("scispacy.abbreviation")
pytest.importorskip("induction.disambiguation.spacy_component")  # the entry point does this when installed


@pytest.fixture
def file(tmp_path):
    save_model(train(build_ms_inventory()), tmp_path / "model.sensewright")
    return tmp_path / "model.sensewright"


def build_pipeline(file, detector=None):
    nlp = spacy.blank("en")
    if detector is not None:
        nlp.add_pipe("abbreviation_detector", config=detector)
    nlp.add_pipe("sensewright", config={"model": str(file)})
    return nlp


@pytest.mark.parametrize("detector", [{}, {"make_serializable": True}])
def test_component_uses_scispacy_definitions(file, detector):
    # The letter alignment is too loose for the built-in definition finder.
    loose_definition = f"Metabolism that was (MS). {build_note_text('nerve')}"
    doc_without_detector = build_pipeline(file)(loose_definition)
    assert {span.label_ for span in doc_without_detector.spans["senses"]} == {NERVE}
    nlp = build_pipeline(file, detector)
    unknown_doc, known_doc = nlp.pipe([loose_definition, f"Mitral stenosis (MS). {build_note_text('nerve')}"])
    assert [span._.sense["reason"] for span in unknown_doc.spans["senses"]] == ["defined-otherwise"] * 2
    assert unknown_doc.spans["senses"][1]._.sense["long_form"] == "Metabolism that was"
    assert [span.label_ for span in known_doc.spans["senses"]] == [VALVE] * 2


def test_serialized_pipeline_and_doc_are_self_contained(file, tmp_path):
    build_pipeline(file).to_disk(tmp_path / "pipeline")
    file.unlink()
    nlp = spacy.load(tmp_path / "pipeline")
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp(build_note_text("nerve", "MS+1")).to_bytes())
    (span,) = doc.spans["senses"]
    assert (span.label_, span.kb_id_, span._.sense["id"]) == (NERVE, "C0026769", "S0000001")
    assert doc.text[span._.sense["start"] : span._.sense["end"]] == "MS"
    assert len(nlp("").spans["senses"]) == 0


def test_component_rejects_corrupt_or_missing_model(file):
    file.write_bytes(b"PK")
    with pytest.raises(UserError, match="is damaged"):
        build_pipeline(file)
    with pytest.raises(UserError, match="Cannot read"):
        build_pipeline(file.with_name("missing"))("MS")

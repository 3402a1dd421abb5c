"""A small inventory in which MS has senses for two of the three synthetic topics."""

from dataclasses import replace

from sensewright.records import Inventory, LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term
from tests.support.synthetic_notes import generate_notes

NERVE, VALVE = "multiple sclerosis", "mitral stenosis"


def build_note_text(topic, phrase="MS", seed=9):
    return next(generate_notes(topic, phrase, 1, seed)).text


def build_labelled_context(document, origin="imported"):
    start = document.text.index("MS")
    return LabelledContext(document.text, start, start + 2, document.id, origin=origin)


def build_sense(name, topic, count=40, origin="imported", **fields):
    contexts = (build_labelled_context(note, origin) for note in generate_notes(topic, "MS", count))
    return SenseEntry(name, contexts=tuple(contexts), **fields)


def build_ms_inventory(*senses, extra_terms=()):
    senses = senses or (build_sense(NERVE, "nerve", concept="C0026769"), build_sense(VALVE, "valve"))
    numbered = (replace(entry, id=f"S{number:07}") for number, entry in enumerate(senses, 1))
    return Inventory((TermEntry(Term.from_name("MS"), tuple(numbered)), *extra_terms), "Made up")

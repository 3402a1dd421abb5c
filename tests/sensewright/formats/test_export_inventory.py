import csv
import io
import zipfile
from dataclasses import replace

import arff
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from rdflib.namespace import RDF, SKOS

from sensewright.formats.export import EXPORT_FORMATS
from sensewright.formats.inventory import read_inventory
from sensewright.formats.spreadsheet import write_csv
from sensewright.records import Inventory, LabelledContext, SenseEntry, TermEntry
from sensewright.terms import Term
from tests.sensewright.formats.samples import export_inventory, seeded_settings

CONTEXT = LabelledContext('Mrs Secret\'s "NA" <5 \\ 50%\nlow | ok', 14, 16, "note-77")
SODIUM = SenseEntry(
    "sodium", "C0037473", ("natrium",), 'A "metal".\nSoft.', ("UMN",), id="S0000001", contexts=(CONTEXT,)
)
FORMULA = SenseEntry("=a|b é", id="S0000002", contexts=(LabelledContext("NA here", 0, 2, "123", row=1),))
INVENTORY = Inventory(
    (
        TermEntry(Term.from_name("NA"), (SODIUM, FORMULA)),
        TermEntry(Term.from_name("s/p"), (SenseEntry("sodium ion", "C0037473", id="S0000003"),)),
    ),
    "Our list",
    "Release 3.",
)

TEXT = st.text("aB1 é=+-@'\"|\\,;\t\n<>&%/_x", max_size=8) | st.sampled_from(
    ["NA", "007", "TRUE", "<r>a</r>", "_x000D_"]
)
WORD = TEXT.filter(str.strip)
NAME = WORD.map(lambda word: " ".join(word.split()))


@st.composite
def draw_inventory(draw, text=TEXT, word=WORD, name=NAME, min_contexts=0):
    entries, ids = [], iter(range(1, 99))
    for term in draw(st.lists(name, min_size=1, max_size=3, unique_by=str.casefold)):
        senses = []
        for label in draw(st.lists(word, min_size=min_contexts, max_size=3, unique=True)):
            sides = draw(st.lists(st.tuples(text, text), min_size=min_contexts, max_size=2))
            sense = SenseEntry(
                label,
                concept=draw(st.sampled_from(["", "C0000001", "C0000002", "a:b"])),
                variants=tuple(draw(st.lists(word, max_size=2))),
                definition=draw(text),
                sources=tuple(draw(st.lists(word, max_size=2))),
                attested=draw(st.booleans()),
                id=f"S{next(ids):07}",
                decided_by=draw(text),
                decided_at=draw(st.sampled_from(["", "2026-01-02T10:00:00Z"])),
                contexts=tuple(
                    LabelledContext(f"{left}{term}{right}", len(left), len(left + term)) for left, right in sides
                ),
            )
            senses.append(sense)
        entries.append(TermEntry(Term(term, (term, draw(word)), draw(st.booleans())), tuple(senses)))
    return Inventory(tuple(entries), draw(text), draw(text))


def list_labelled_contexts(inventory):
    return sorted(
        (entry.term.name, sense.name, context.text, context.start, context.end)
        for entry in inventory.terms
        for sense in entry.senses
        for context in sense.contexts
    )


@seeded_settings
@given(draw_inventory())
def test_json_export_round_trips(tmp_path, inventory):
    assert read_inventory([export_inventory("json", inventory, tmp_path)[0]]) == inventory


@pytest.mark.parametrize("key", ["csv", "xlsx"])
@seeded_settings
@given(draw_inventory())
def test_table_export_round_trips_except_contexts(tmp_path, key, inventory):
    expected = [
        replace(entry, senses=tuple(replace(sense, contexts=()) for sense in entry.senses)) for entry in inventory.terms
    ]
    assert list(read_inventory([export_inventory(key, inventory, tmp_path)[0]]).terms) == expected


@seeded_settings
@given(draw_inventory())
def test_msh_wsd_export_round_trips_contexts_and_names(tmp_path, inventory):
    reimported = read_inventory([export_inventory("msh-wsd", inventory, tmp_path)[0]])
    assert list_labelled_contexts(reimported) == list_labelled_contexts(inventory)
    assert sum(len(entry.senses) for entry in reimported.terms) == sum(len(entry.senses) for entry in inventory.terms)


@seeded_settings
@given(draw_inventory(st.text('a é",;\\', max_size=8), st.text("abé", min_size=1), st.sampled_from(["AB", "s/p"]), 1))
def test_casi_export_round_trips_contexts(tmp_path, inventory):
    assert list_labelled_contexts(
        read_inventory([export_inventory("casi", inventory, tmp_path)[0]])
    ) == list_labelled_contexts(inventory)


def test_write_csv_escapes_formulas_but_not_numbers():
    file = io.BytesIO()
    write_csv(["=h"], [["=1"], ["+1"], ["-a"], ["@a"], [" =1"], ["\tx"], [-1.5], ["plain"]], file)
    cells = [row[0] for row in csv.reader(io.StringIO(file.getvalue().decode("utf-8-sig")))]
    assert cells == ["'=h", "'=1", "'+1", "'-a", "'@a", "' =1", "'\tx", "-1.5", "plain"]


@pytest.mark.parametrize("key", [key for key, format in EXPORT_FORMATS.items() if format.contexts == "never"])
def test_export_without_contexts_omits_corpus_text_and_document_ids(tmp_path, key):
    path, _ = export_inventory(key, INVENTORY, tmp_path)
    content = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
    assert b"sodium" in content
    assert not any(part in content for part in (b"Secret", b"note-77", b"<f>"))


def test_msh_wsd_export_loads_in_liac_arff(tmp_path):
    path, notes = export_inventory("msh-wsd", INVENTORY, tmp_path)
    with zipfile.ZipFile(path) as archive:
        loaded = arff.loads(archive.read("MSHCorpus/NA_pmids_tagged.arff").decode())
    assert loaded["relation"] == "C0037473_S0000002"
    assert loaded["data"] == [
        [0, 'Mrs Secret\'s "<e>NA</e>" &lt;5 \\ 50%\nlow | ok', "M1"],
        [123, "<e>NA</e> here", "M2"],
    ]
    assert "Senses with no contexts, which are only in senses.csv: 1." in notes


def test_casi_export_reports_changes_and_preserves_offsets(tmp_path):
    path, notes = export_inventory("casi", INVENTORY, tmp_path)
    rows = [line.split("|") for line in path.read_text("utf-8").splitlines()]
    assert [text[int(start) : int(end) + 1] for _, _, _, start, end, _, text in rows] == ["NA", "NA"]
    assert "Rows in which | became /: 2." in notes


def test_scispacy_loads_the_knowledge_base(tmp_path):
    linking = pytest.importorskip("scispacy.linking_utils")
    knowledge_base = linking.KnowledgeBase(str(export_inventory("scispacy", INVENTORY, tmp_path)[0]))
    assert knowledge_base.alias_to_cuis["NA"] == {"C0037473", "S0000002"}
    assert knowledge_base.cui_to_entity["C0037473"].aliases == ["NA", "s/p", "natrium", "sodium ion"]
    assert knowledge_base.cui_to_entity["S0000002"].canonical_name == "=a|b é"


def test_rdflib_loads_the_skos_export(tmp_path):
    graph = rdflib.Graph().parse(export_inventory("skos", INVENTORY, tmp_path)[0])
    concepts = {
        str(graph.value(subject, SKOS.prefLabel)): subject for subject in graph.subjects(RDF.type, SKOS.Concept)
    }
    assert set(concepts) == {"sodium", "=a|b é", "sodium ion"}
    assert set(map(str, graph.objects(concepts["sodium"], SKOS.altLabel))) == {"NA", "natrium"}
    assert str(graph.value(concepts["sodium"], SKOS.definition)) == SODIUM.definition
    assert str(graph.value(concepts["sodium"], SKOS.exactMatch)).endswith("/C0037473")


def test_medcat_export_escapes_pandas_na_values(tmp_path):
    path, _ = export_inventory("medcat", INVENTORY, tmp_path)
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8"))))
    assert [(row["name"], row["name_status"]) for row in rows if row["cui"] == "S0000002"] == [
        ("|=a/b é", "P"),
        ("NA|NA", "N"),
    ]


def test_ctakes_export_has_four_columns_and_valid_ids(tmp_path):
    inventory = Inventory((TermEntry(Term.from_name("NA"), (replace(FORMULA, concept="D000069816"),)),))
    path, notes = export_inventory("ctakes", inventory, tmp_path)
    assert path.read_text("utf-8") == "S0000002|T000|NA|=a/b é\nS0000002|T000|=a/b é|=a/b é\n"
    assert "Names in which | became /, since cTAKES parts columns with it: 1." in notes

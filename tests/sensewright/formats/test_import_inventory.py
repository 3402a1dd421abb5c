import pytest
import xlsxwriter

from sensewright.errors import UserError
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ColumnsNeeded, DamagedRecordError, ReadReport
from sensewright.formats.preview import build_preview
from sensewright.formats.vocabulary import read_vocabulary
from sensewright.records import Concept, LabelledContext, SenseEntry
from sensewright.terms import Term
from tests.sensewright.formats.samples import (
    ARFF,
    CASI,
    JSONL,
    MESH,
    MRCONSO,
    build_csv,
    build_xlsx,
    build_zip,
    load_senses,
    load_texts,
)

PAIRS = [("NA", "sodium"), ("null", "no value"), ("007", "an agent"), ("TRUE", "a trial"), ("SEPT1", "septin 1")]


def test_msh_wsd_reader_returns_concepts_contexts_and_case_rule(write_file):
    path = write_file("m.zip", build_zip({"M/EGG_pmids_tagged.arff": ARFF, "M/benchmark_mesh.txt": "EGG\tC1\tC2\n"}))
    (entry,) = read_inventory([path]).terms
    assert entry.term == Term("EGG", ("EGG", "eggs"), match_case=False)
    assert [sense.concept for sense in entry.senses] == ["C0000001", "C0000002"]
    assert entry.senses[0].contexts == (LabelledContext("Frog eggs divide.", 5, 9, "12", row=1),)
    assert load_texts(path) == {"11": "Hens lay.An egg a day (P < 0.05) in 5 mg\\ml", "12": "Frog eggs divide."}


def test_truncated_arff_is_rejected(write_file):
    with pytest.raises(DamagedRecordError, match="line 9"):
        load_senses(write_file("EGG.arff", ARFF[:-9]))


def test_casi_reader_keeps_row_indexes_and_skips_non_senses(write_file):
    report = ReadReport()
    path = write_file("casi.txt", CASI, "cp1252")
    (entry,) = read_inventory([path], report=report).terms
    spans_by_sense = {
        sense.name: [(context.row, context.start, context.end) for context in sense.contexts] for sense in entry.senses
    }
    assert spans_by_sense == {"abortion": [(0, 9, 11), (5, 0, 2)], "blood group": [(2, 15, 17), (3, 6, 8)]}
    assert (report.not_senses, report.files[0].format) == (2, "UMN CASI")
    assert list(load_texts(path).values()) == [line.split("|", 6)[6] for line in CASI.splitlines()]


def test_umn_reader_selects_readable_names(write_file):
    path = write_file(
        "umn.txt",
        "SF|LF|MetaMap CUI|CSI|Ratio in CSI|UMLS CUI|UMLS SOURCE|ADAM|Ratio in ADAM|Dictionary\n"
        "KS|KS - Knee sprain;KNEE SPRAIN;Sprain, Knee;knee sprain|C1;C2|1|0.5|C2|MSH|||\n"
        "KS|kidney stone||||||1||\n",
    )
    variants = ("KS - Knee sprain", "KNEE SPRAIN", "Sprain, Knee")
    assert read_inventory([path]).terms[0].senses == (
        SenseEntry("knee sprain", "C2", variants, sources=("UMN inventory II",), attested=True),
        SenseEntry("kidney stone", sources=("UMN inventory II",)),
    )


@pytest.mark.parametrize(
    "header",
    [
        [],
        [["Short Form", "LONG_FORM"]],
        [["Our list"], [], ["Kürzel", "Bedeutung"]],
        [["Abbr.", "Stands for"]],
        [["x", "y"]],
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_two_column_table_is_read_verbatim_with_any_header(write_file, header, step):
    pairs = [*PAIRS, ("RA", "right atrium"), ("MS", "mitral stenosis"), ("PT", "patient"), ("CA", "cancer")]
    rows = [row[::step] for row in header + pairs]
    for content in (build_csv(rows), build_csv(rows, delimiter="|"), build_xlsx(a=rows)):
        assert load_senses(write_file("t.csv", content)) == pairs


@pytest.mark.parametrize(
    "first", [("bid", "twice daily"), ("SF", "spinal fluid"), ("mole", "skin spot"), ("PO", "by mouth")]
)
def test_first_data_row_is_not_detected_as_header(write_file, first):
    pairs = [first, ("RA", "right atrium"), ("MS", "mitral stenosis")]
    assert load_senses(write_file("t.csv", build_csv(pairs))) == pairs


def test_merged_term_cell_applies_to_each_row(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["term", "sense"])
        sheet.merge_range("A2:A3", "RA")
        sheet.write_column(1, 1, ["room air", "right atrium"])
    assert load_senses(path) == [("RA", "room air"), ("RA", "right atrium")]


def test_unknown_columns_raise_columns_needed(write_file):
    path = write_file("t.csv", "nr,kurz,langform\n1,RA,right atrium\n")
    with pytest.raises(ColumnsNeeded):
        load_senses(path)
    assert load_senses(path, columns=build_preview(path, "inventory").columns) == [("RA", "right atrium")]


def test_case_rule_is_inferred_from_attested_spellings(write_file):
    rows = "abbreviation\tsense\tvariation\tCUI\nall\tleukemia\tALL_9\tc0023449\nra\troom air\tRA_3|ra_1\tnull\n"
    leukemia, air = read_inventory([write_file("v.txt", rows)]).terms
    assert (leukemia.term, leukemia.senses[0].concept) == (Term("all", ("ALL",), True), "C0023449")
    assert (air.term, air.senses[0].concept) == (Term("ra", ("ra", "RA"), False), "")


def test_read_inventory_rejects_corpus(write_file):
    with pytest.raises(UserError, match="this is JSON Lines, from which no inventory can be read"):
        load_senses(write_file("c.jsonl", JSONL))


def test_read_inventory_rejects_newer_json_version(write_file):
    with pytest.raises(UserError, match="A newer Sensewright"):
        load_senses(write_file("i.json", '{"format": "sensewright-inventory", "version": 2, "terms": []}'))


def test_read_vocabulary_joins_umls_files_by_concept(write_file, tmp_path):
    write_file("META/MRCONSO.RRF", MRCONSO)
    write_file("META/MRDEF.RRF", "C0000001|A3|AT2||MSHFRE|Une tache.|N||\nC0000001|A1|AT1||NCI|A spot.|N||\n")
    write_file("META/MRSTY.RRF", "C0000001|T191|B2.2|Neoplasm|AT3||\nC0000002|T191|B2.2|Neoplasm|AT4||\n")
    write_file("META/MRCOLS.RRF", "ATN|Attribute name||2|10|62|MRSAT.RRF|varchar(100)|\n")
    assert list(read_vocabulary([tmp_path / "META"])) == [
        Concept("C0000001", "Nevus", ('"Nevi"',), "A spot.", ("Neoplasm",))
    ]


def test_mesh_reader_returns_names_entry_terms_and_scope_notes(write_file):
    concept = Concept("D000009", "Moles", ("Talpidae",), "They dig.", other_ids=("C0000009",))
    assert list(read_vocabulary([write_file("desc.xml", MESH)])) == [concept]


@pytest.mark.parametrize(
    "table",
    [
        "D1\tNevus\t\nD2\tMoles\tTalpa|Mole\nD3\tEels\tEel\n",
        "Name;CUI\nMoles;D2\nNevus;D1\nEels;D3\nTalpa;D2\nMole;D2\nEel;D3\n",
    ],
)
def test_read_vocabulary_reads_table_of_ids_and_names(write_file, table):
    assert list(read_vocabulary([write_file("v.tsv", table)])) == [
        Concept("D1", "Nevus"),
        Concept("D2", "Moles", ("Talpa", "Mole")),
        Concept("D3", "Eels", ("Eel",)),
    ]


@pytest.mark.parametrize("header", ["0,1", "V1,V2", "_c0,_c1", "Field1,Field2", "key,value"])
def test_default_column_names_are_not_read_as_terms(write_file, header):
    inventory = read_inventory([write_file("list.csv", f"{header}\nra,room air\nms,morphine sulfate\n")])
    assert [entry.term.name for entry in inventory.terms] == ["ra", "ms"]

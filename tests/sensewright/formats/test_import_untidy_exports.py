import csv
import json

import pytest

from sensewright.errors import UserError
from sensewright.formats.options import DamagedRecordError, ReadReport
from tests.sensewright.formats.samples import (
    JSONL,
    NOTES,
    build_csv,
    build_xlsx,
    build_zip,
    load_documents,
    load_senses,
    load_texts,
)

PSQL = " id |   text    \n----+-----------\n  1 | On PCA.  +\n    | Stable.\n  2 | RA sat 98\n(2 rows)\n\n"
PAIRS = [("RA", "room air"), ("CA", "cancer, lung"), ("IE", "ratio: in, out"), ("1,25-D", "calcitriol")]


@pytest.mark.parametrize("name", ["n.txt", "n.csv"])
@pytest.mark.parametrize(
    "content",
    [
        PSQL,
        PSQL.replace("\n", "\r\n"),
        "db=> select * from notes;\n" + PSQL.replace("text", "memo"),
        PSQL.replace("(2 rows)", ""),
        " nr | memo \n----+------\n" + "  1 | Well\n" * 9000 + "(9000 rows)\n",
        "  memo   \n---------\n On PCA.\n(1 row)\n",
        "+----+------+\n| id | text |\n+----+------+\n|  1 | Well |\n+----+------+\n",
        "-[ RECORD 1 ]-\nid   | 1\ntext | Well\n",
    ],
    ids=range(8),
)
def test_console_output_is_rejected_as_corpus(write_file, name, content):
    with pytest.raises(UserError, match=r"psql, so export it as CSV .*\\copy"):
        load_texts(write_file(name, content))


@pytest.mark.parametrize(
    "note",
    [
        " Test | Result\n------+-------\n Na   | 140\n\nShe is well.\n",
        " Test | Result\n------+-------\n Na   | 140\n",
        "REPORT\n------\n She is well.\n",
    ],
)
def test_note_with_table_or_underlined_title_is_read_as_text(write_file, note):
    assert load_texts(write_file("n.txt", note)) == {"n": note}


def test_psql_output_is_read_as_inventory(write_file):
    content = " term |  sense   \n------+----------\n RA   | room air\n(1 row)\n"
    assert load_senses(write_file("i.txt", content)) == PAIRS[:1]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("note", ['Said "fine".', 'A 2", deep cut', 'Is 5"', 'One\n"two"\nthree'])
def test_backslash_escaped_quotes_are_rejected(write_file, separator, note):
    rows = [("id", "text"), (1, "Well"), (2, note), (3, "Ill")]
    dialect = {"escapechar": "\\", "doublequote": False, "quoting": csv.QUOTE_NONNUMERIC}
    path = write_file("n.txt", build_csv(rows, delimiter=separator, **dialect))
    with pytest.raises(DamagedRecordError, match="line 3: the file escapes with backslashes"):
        load_texts(path)
    assert load_texts(path, skip_damaged=True) == {"1": "Well", "3": "Ill"}


@pytest.mark.parametrize("cell", [r"Said \"fine\".", r"Well\, thanks"])
def test_backslash_escapes_in_unquoted_cells_are_rejected(write_file, cell):
    with pytest.raises(DamagedRecordError, match="backslashes"):
        load_texts(write_file("n.csv", f"id,text\n1,{cell}\n"))


def test_backslashes_in_standard_csv_are_literal(write_file):
    notes = ["In, C:\\", r"Said \"fine\".", r"a\,b", 'x\\\n\\"', r"\\server"]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        path = write_file("n.csv", build_csv([("id", "text"), *enumerate(notes)], quoting=quoting))
        assert list(load_texts(path).values()) == notes
    assert load_texts(write_file("n.tsv", 'id\ttext\n1\tSj\\"ogren\n')) == {"1": 'Sj\\"ogren'}


@pytest.mark.parametrize("total", [["Total", 2], ["", "Grand Total:"], ["TOTAL", "2 rows"], ["Total: 2"]])
def test_final_total_row_is_skipped_and_reported(write_file, total):
    for write in (build_csv, lambda rows: build_xlsx(a=rows)):
        report = ReadReport()
        path = write_file("n.csv", write([("id", "text"), (1, "Well"), (2, "Ill"), [], total]))
        assert load_texts(path, report=report) == {"1": "Well", "2": "Ill"}
        assert "5: it was taken to be a row of totals" in report.skipped[0]
        assert load_senses(write_file("i.csv", write([("term", "sense"), *PAIRS, total]))) == PAIRS


def test_the_word_total_as_data_is_kept(write_file):
    for pairs in ([("T", "total")], [("TOTAL", "a trial")], [("Total", "5"), ("RA", "room air")]):
        assert load_senses(write_file("i.csv", build_csv([("term", "sense"), *pairs]))) == pairs
    assert list(load_texts(write_file("n.csv", "text\nWell\nTotal hip replacement\n")).values())[1:] == [
        "Total hip replacement"
    ]


@pytest.mark.parametrize("title", ["", "Abbreviations, by ward\n\n"])
@pytest.mark.parametrize("separator", [": ", " = ", " - ", " – "])
@pytest.mark.parametrize("pairs", [PAIRS, PAIRS[:2], PAIRS[1:3], [PAIRS[0], ("PT", "patient")]])
def test_glossary_is_read_as_inventory(write_file, title, separator, pairs):
    assert (
        load_senses(write_file("i.txt", title + "".join(f"{term}{separator}{name}\n" for term, name in pairs))) == pairs
    )


def test_table_with_colons_is_not_detected_as_glossary(write_file):
    pairs = [("I: E", "inspiratory to expiratory"), ("V: Q", "ventilation to perfusion")]
    assert load_senses(write_file("i.csv", build_csv(pairs))) == pairs


def test_description_file_in_inventory_archive_is_skipped(write_file):
    report = ReadReport()
    members = {"about.txt": "Title: Our list\nOwner: Ward 3, east\n", "i.csv": build_csv(PAIRS)}
    assert load_senses(write_file("i.zip", build_zip(members)), report=report) == PAIRS
    assert "about.txt" in report.skipped[0]


@pytest.mark.parametrize("order", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("content", [build_csv(NOTES), JSONL, '[{"text": "Café"}]', "Él está bien."], ids=range(4))
def test_utf_16_without_a_bom_is_detected(write_file, order, content):
    expected = load_documents(write_file("n.txt", content))
    path = write_file("n.txt", content, order)
    assert load_documents(path) == expected
    assert load_documents(path, encoding="UTF-16") == load_documents(path, encoding=order) == expected


@pytest.mark.parametrize(("raw_value", "patient"), [("007   ", "007"), ("12.0", "12"), ("NULL", "")])
def test_patient_is_normalized_equally_in_json_and_csv(write_file, raw_value, patient):
    note = {"id": " n1 ", "patient": raw_value, "type": "Progress  ", "text": "On PCA."}
    (from_json,) = load_documents(write_file("n.jsonl", json.dumps(note)))
    assert (from_json.id, from_json.patient, from_json.kind) == ("n1", patient, "Progress")
    assert load_documents(write_file("n.csv", build_csv([list(note), list(note.values())]))) == [from_json]


def test_json_string_id_is_preserved(write_file):
    ids = ["1.0", "1", "null", "a  b"]
    lines = "\n".join(json.dumps({"id": id, "text": "On PCA."}) for id in ids)
    assert [document.id for document in load_documents(write_file("n.jsonl", lines))] == ids

import io
import json
import re
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

from sensewright.errors import UserError
from sensewright.formats.inventory import read_inventory
from sensewright.formats.options import ReadReport
from sensewright.records import Document
from tests.sensewright.formats.samples import MEDLINE, RIS, build_zip, load_documents, load_senses, load_texts


@pytest.mark.parametrize(
    ("raw_value", "expected"),
    [
        (1577836800000, "2020-01-01"),
        (1601020300000, "2020-09-25"),
        (946684800000, "2000-01-01"),
        (-86400000000, "1967-04-07"),
        (1577836800, "2020-01-01"),
        (202001021030, "2020-01-02"),
        (20200102103000, "2020-01-02"),
        ("20200102 10:30", "2020-01-02"),
        (202403, "2024-03"),
        ("05-JAN-24 10.30.00.000000 AM", "2024-01-05"),
        ("05JAN24:10:30:00", "2024-01-05"),
        ("05-JAN-70", "1970-01-05"),
        ("Jan 5, 70", "1970-01-05"),
    ],
)
def test_pandas_oracle_and_sas_dates_are_parsed(write_file, raw_value, expected):
    assert load_documents(write_file("n.jsonl", json.dumps({"text": "a", "date": raw_value})))[0].date == expected


@pytest.mark.parametrize(
    "table",
    [
        "NOTE_ID^NOTE_TEXT\n007^On RA, well\n8^Seen\n",
        "Notes\n\nNOTE_ID~NOTE_TEXT\n007~On RA, well\n8~Seen\n",
        '"id" "text"\n"1" "007" "On RA, well"\n"2" "8" "Seen"\n',
        "id\ttext\n1\t007\tOn RA, well\n2\t8\tSeen\n",
        "id\ttext\n007\tOn RA, well\t\n8\tSeen\t\n",
        'id,text\n="007","On RA, well"\n="8",Seen\n',
        'id,line,text\n007,2.00, well\n007,1.00,"On RA,"\n8,1.00,Seen\n',
    ],
)
def test_r_and_report_writer_tables_are_read(write_file, table):
    assert load_texts(write_file("notes.txt", table)) == {"007": "On RA, well", "8": "Seen"}


@pytest.mark.parametrize("note", ["Patient: Note\nSeen: today\n", "Patient Note\nSeen today\n"])
def test_note_heading_is_not_detected_as_table_header(write_file, note):
    assert load_texts(write_file("n.txt", note)) == {"n": note}


def test_parquet_decimal_ids_and_nanoseconds_are_converted(write_file):
    columns = {
        "note_id": pa.array([Decimal(7)], pa.decimal128(38, 10)),
        "note_text": ["a"],
        "note_date": pa.array([1577836800123456789], pa.timestamp("ns")),
    }
    parquet.write_table(pa.table(columns), file := io.BytesIO())
    assert load_documents(write_file("n.parquet", file.getvalue())) == [Document("7", "a", date="2020-01-01")]


def test_brat_annotations_are_skipped(write_file):
    assert load_texts(write_file("n.zip", build_zip({"a.txt": "On PCA.", "a.ann": "T1\tDrug 3 6\tPCA\n"}))) == {
        "a": "On PCA."
    }


def test_zstandard_error_names_format(write_file):
    with pytest.raises(UserError, match="Zstandard, so unpack it"):
        load_texts(write_file("n.jsonl.zst", pa.compress(b'{"text": "a"}', "zstd", asbytes=True)))


@pytest.mark.parametrize(
    "table",
    [
        "Term,Abbreviation,Definition\nroom air,RA,No added oxygen\nphysical therapy,PT,Exercise\n",
        "Abbreviation,Full term,Ward\nRA,room air,4\nPT,physical therapy,5\n",
        "1,RA,room air\n2,PT,physical therapy\n",
        "RA^room air\nPT^physical therapy\n",
        "Report,Ward 4,2024-01-02\n\nRA,room air\nPT,physical therapy\n",
        ",0,1\n0,RA,room air\n1,PT,physical therapy\n",
        "| Abbreviation | Meaning |\n| :--- | ---: |\n| RA | room air |\n| PT | physical therapy |\n",
    ],
)
def test_inventory_header_variants_are_recognised(write_file, table):
    terms = read_inventory([write_file("g.csv", table)]).terms
    assert {entry.term.name: entry.senses[0].name for entry in terms} == {"RA": "room air", "PT": "physical therapy"}


@pytest.mark.parametrize("records", [MEDLINE, RIS])
def test_lower_case_tags_are_accepted(write_file, records):
    lowered = re.sub(r"(?m)^[A-Z][A-Z0-9]{1,3} *-", lambda tag: tag[0].lower(), records)
    assert load_texts(write_file("a.txt", lowered)) == load_texts(write_file("a.txt", records))


def test_title_row_is_reported_and_footer_is_ignored(write_file):
    report = ReadReport()
    load_senses(write_file("a.csv", "CA,cancer,old\n\nRA,room air,\nPT,physical therapy,\n"), report=report)
    assert report.skipped == ["a.csv, line 1: it was taken to be a title."]
    table = "RA,room air\nPT,physical therapy\n"
    with_footer = load_senses(write_file("b.csv", table + "\nPrinted today,\n"))
    assert with_footer == load_senses(write_file("b.csv", table))

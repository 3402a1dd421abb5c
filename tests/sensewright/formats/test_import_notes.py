import csv
import gzip
import json
from dataclasses import asdict
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sensewright.errors import UserError
from sensewright.formats import source
from sensewright.formats.options import ColumnsNeeded, DamagedRecordError, DateOrderNeeded, ReadOptions, ReadReport
from sensewright.formats.preview import build_preview
from sensewright.records import Document
from tests.sensewright.formats.samples import (
    JSONL,
    NOTES,
    build_csv,
    build_parquet,
    build_xlsx,
    build_zip,
    load_documents,
    load_texts,
    seeded_settings,
)

EXPECTED = [Document(id, text, patient, day, kind) for id, patient, day, kind, text in NOTES[1:]]
ROWS_WITH_TITLE = [["Notes, 2024"], ["Exported:", "today"], [], NOTES[0], [""] * 5, *NOTES[1:]]
TYPED_ROWS = [
    NOTES[0],
    *([int(id), patient, datetime.fromisoformat(day), *other_cells] for id, patient, day, *other_cells in NOTES[1:]),
]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_table_is_read_with_any_separator_and_encoding(write_file, separator, encoding):
    for rows, ending in ((NOTES, "\n"), (ROWS_WITH_TITLE, "\r\n")):
        text = build_csv(rows, delimiter=separator, lineterminator="\n").replace("\n", ending)
        assert load_documents(write_file("notes.txt", text, encoding)) == EXPECTED


def test_workbook_and_parquet_match_csv(write_file):
    workbook = build_xlsx(Cover=[["Read me"]] * 9, Notes=[["Title"], [], *TYPED_ROWS])
    for content in (
        workbook,
        build_parquet(TYPED_ROWS),
        build_zip({"n.xlsx": workbook}),
        gzip.compress(build_parquet(TYPED_ROWS)),
    ):
        assert load_documents(write_file("notes", content)) == EXPECTED


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("note_id,subject_id,hadm_id,note_type,note_seq,charttime,storetime,text", "N,P,9,K,21,2180-05-07 00:00:00,,T"),
        (
            "note_id,person_id,note_date,note_datetime,note_type_concept_id,note_class_concept_id,note_title,note_text",
            "N,P,2180-05-07,,32817,1,K,T",
        ),
    ],
)
def test_mimic_iv_and_omop_columns_are_recognised(write_file, header, row):
    assert load_documents(write_file("n.csv", f"{header}\n{row}\n")) == [Document("N", "T", "P", "2180-05-07", "K")]


def test_auxiliary_table_in_archive_is_skipped(write_file):
    report = ReadReport()
    path = write_file("m.zip", build_zip({"a_detail.csv": "note_id,field_name\n1,author\n", "b.csv": build_csv(NOTES)}))
    assert load_documents(path, report=report) == EXPECTED
    assert "a_detail.csv" in report.skipped[0]


def test_unknown_columns_raise_and_preview_guesses_them(write_file):
    path = write_file("x.csv", "Extract\nDOK_NR;PAT_NUM;ENTRY_DTTM;BEFUND\n4;9;2020-01-02;A rather long note of ours\n")
    with pytest.raises(ColumnsNeeded, match="line 2"):
        load_documents(path)
    preview = build_preview(path)
    assert preview.rows == [["4", "9", "2020-01-02", "A rather long note of ours"]]
    assert preview.columns == {"text": "BEFUND", "patient": "PAT_NUM", "date": "ENTRY_DTTM", "id": "DOK_NR"}
    options = json.loads(json.dumps(asdict(ReadOptions(columns=preview.columns))))
    assert load_documents(path, **options) == [Document("4", "A rather long note of ours", "9", "2020-01-02")]
    assert build_preview(write_file("c.jsonl", JSONL)) is None


def test_headerless_table_keeps_first_row(write_file):
    assert load_texts(write_file("n.csv", "1,one\n2,two\n"), columns={"id": "1", "text": "2"}) == {
        "1": "one",
        "2": "two",
    }


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(1, 10, "last"), (2, 1, "other"), (1, 2, "second "), (1, 1, "first line")], "first line\nsecond last"),
        ([(1, 1, "a morph"), (1, 2, "ine PCA"), (1, 3, " pump"), (1, 3, " pump")], "a morphine PCA pump"),
        ([(1, 2, "ine"), (1, 1, "x" * 250 + "morph")], "x" * 250 + "morphine"),
    ],
    ids=["lines", "cut within words", "cut once"],
)
def test_split_note_is_joined(write_file, rows, expected):
    assert load_texts(write_file("n.csv", build_csv([("NOTE_ID", "LINE", "NOTE_TEXT"), *rows])))["1"] == expected


def test_long_note_is_not_truncated(write_file):
    note = "A line, and more.\n" * 20_000
    assert load_texts(write_file("n.txt", build_csv([("id", "text"), (1, note), (2, "x")]))) == {"1": note, "2": "x"}


def load_dates(write_file, *date_texts, **options):
    rows = [("text", "date"), *((f"note {index}", date_text) for index, date_text in enumerate(date_texts))]
    return [document.date for document in load_documents(write_file("n.csv", build_csv(rows)), **options)]


@pytest.mark.parametrize(
    "date_format",
    ["%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%y %H:%M", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%d%b%Y:%H:%M:%S"],
)
def test_dates_are_parsed_in_any_notation(write_file, date_format):
    days = [date(2021, 2, 1), date(2021, 11, 23)]
    assert load_dates(write_file, *(day.strftime(date_format) for day in days), "NULL") == [*map(str, days), ""]


def test_ambiguous_or_mixed_dates_are_never_guessed(write_file):
    with pytest.raises(DateOrderNeeded, match="line 3"):
        load_dates(write_file, "01/01/2024", "01/02/2024")
    assert load_dates(write_file, "01/02/2024", date_order="day-first") == ["2024-02-01"]
    with pytest.raises(DamagedRecordError, match="line 3: the date cannot be read as day-first"):
        load_dates(write_file, "13/02/2024", "02/13/2024")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ('1,a\n2,"cut sho', "line 3: a quotation mark is not closed"),
        ('1,"a\nb"\n2,unquoted, comma\n', "line 4: the table has 2 columns and this row 3"),
        ("1,a\nbroken line\n", "line 3: the table has 2 columns and this row 1"),
    ],
)
def test_damaged_row_error_names_line(write_file, rows, cause):
    path = write_file("n.csv", "id,text\n" + rows)
    with pytest.raises(DamagedRecordError, match=cause):
        load_texts(path)
    assert list(load_texts(path, skip_damaged=True)) == ["1"]


def test_literal_quote_in_unquoted_table_keeps_all_rows(write_file):
    notes = {"1": '"I hurt', "2": '"No," he said', "3": 'a 2"', "4": "end"}
    assert (
        load_texts(write_file("n.tsv", "id\ttext\n" + "".join(f"{id}\t{text}\n" for id, text in notes.items())))
        == notes
    )


def test_encoding_error_after_sample_names_line(write_file, monkeypatch):
    monkeypatch.setattr(source, "_ENCODING_SAMPLE_BYTES", 12)
    path = write_file("n.csv", "id,text\n1,plain\n2,café\n", "cp1252")
    with pytest.raises(UserError, match=r"line 3: .* name its encoding"):
        load_texts(path)
    assert load_texts(path, encoding="cp1252")["2"] == "café"


@seeded_settings
@given(
    st.lists(st.text("ab ,;|\t\"\n'é临°", min_size=1).filter(str.strip), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_csv_writer_output_round_trips(write_file, notes, separator, quoting):
    path = write_file("n.csv", build_csv([("id", "text"), *enumerate(notes)], delimiter=separator, quoting=quoting))
    assert list(load_texts(path).values()) == notes


@pytest.mark.parametrize(
    "footer",
    ["(2 rows)\n", "\n(2 rows affected)\n\nCompletion time: 2024-01-05T10:30:00\n", "2 rows selected.,\n", "\x1a"],
)
def test_console_footer_is_ignored(write_file, footer):
    assert load_texts(write_file("notes.csv", "id,text\n1,first\n2,second\n" + footer)) == {"1": "first", "2": "second"}


def test_unnamed_index_column_is_accepted(write_file):
    assert [document.text for document in load_documents(write_file("notes.csv", ",text\n0,first\n1,second\n"))] == [
        "first",
        "second",
    ]


@pytest.mark.parametrize("blank", ["0000-00-00", "0000-00-00 00:00:00", "  /  /    ", "n.d.", "0"])
def test_placeholder_date_is_read_as_missing(write_file, blank):
    assert load_documents(write_file("notes.csv", f"id,date,text\n1,{blank},first\n")) == [Document("1", "first")]


def test_continuation_rows_inherit_note_id(write_file):
    table = "MRN,Note ID,Line,Note Text\n007,1,1,a\n,,2,bb\n,,3,c\n008,2,1,ddd\n,,2,e\n,,1,apart\n"
    assert load_documents(write_file("notes.csv", table)) == [
        Document("1", "a\nbb\nc", "007"),
        Document("2", "ddd\ne", "008"),
        Document("notes:3", "apart"),
    ]


@pytest.mark.parametrize("name", ["LINE_SEQ", "SEQ_NBR", "NOTE_LINE_NUM", "line_index", "Part No.", "chunk_id"])
def test_part_column_names_are_recognised(write_file, name):
    assert load_texts(write_file("notes.csv", f"NOTE_ID,{name},NOTE_TEXT\n1,2,b\n1,1,a\n")) == {"1": "a\nb"}


def test_split_note_versions_are_not_interleaved(write_file):
    rows = "1,50,1,old\n1,50,2,one\n1,51,1,newer\n1,51,2,two\n"
    assert load_texts(write_file("a.csv", "NOTE_ID,NOTE_CSN_ID,LINE,TEXT\n" + rows)) == {
        "50": "old\none",
        "51": "newer\ntwo",
    }
    with pytest.raises(DamagedRecordError, match="line 4: another row has this id and line number"):
        load_texts(write_file("b.csv", "NOTE_ID,VERSION,LINE,TEXT\n" + rows))


@pytest.mark.parametrize(("invalid_part", "cause"), [("2a", "in column LINE, is not a whole"), ("NULL", "is missing")])
@pytest.mark.parametrize("other_row_count", [0, 150])
def test_invalid_part_number_is_reported_and_other_notes_are_joined(write_file, invalid_part, cause, other_row_count):
    rows = [
        (1, 1, "a"),
        (2, invalid_part, "lost"),
        *((n + 3, 1, "x") for n in range(other_row_count)),
        (2, 1, "c"),
        (1, 2, "bb"),
    ]
    file = write_file("n.csv", build_csv([("NOTE_ID", "LINE", "NOTE_TEXT"), *rows]))
    with pytest.raises(DamagedRecordError, match=f"line 3: the line number.* {cause}"):
        load_texts(file)
    assert load_texts(file, skip_damaged=True)["1"] == "a\nbb"


def test_single_row_note_needs_no_part_number(write_file):
    assert load_texts(write_file("n.csv", "NOTE_ID,LINE,TEXT\n1,NA,a\n2,2,c\n2,1,bb\n")) == {"1": "a", "2": "bb\nc"}


def test_line_of_therapy_column_is_not_a_part_number(write_file):
    assert load_texts(write_file("n.csv", "id,line,text\n1,1,a\n2,2,b\n3,3+,c\n")) == {"1": "a", "2": "b", "3": "c"}

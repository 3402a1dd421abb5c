import pytest

from sensewright.errors import UserError
from sensewright.formats import source
from sensewright.formats.options import ReadReport
from tests.sensewright.formats.samples import build_citation, build_pubmed_xml, load_texts

NOTE = "Fever of 37°C in Sjögren syndrome"


def build_table(ascii_row_count):
    return "id,text\n" + "1,Seen today with fever.\n" * ascii_row_count + f"2,{NOTE}\n"


@pytest.mark.parametrize("ascii_row_count", [0, 20_000])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encoding_is_detected_wherever_the_first_non_ascii_byte_is(write_file, encoding, ascii_row_count):
    report = ReadReport()
    assert load_texts(write_file("n.csv", build_table(ascii_row_count), encoding), report=report)["2"] == NOTE
    assert ("Windows-1252" in " ".join(report.format_notes())) == (encoding == "cp1252")


@pytest.mark.parametrize("ascii_row_count", [0, 20_000])
def test_mac_roman_requires_the_encoding_option(write_file, ascii_row_count):
    path = write_file("n.csv", build_table(ascii_row_count), "mac-roman")
    with pytest.raises(UserError, match=r"mac-roman.*--encoding"):
        load_texts(path)
    assert load_texts(path, encoding="mac-roman")["2"] == NOTE


@pytest.mark.parametrize("index", [0, 1, 2])
def test_utf_8_with_one_cp1252_line_is_refused(write_file, index):
    rows = ["1,5 µg\n".encode(), "2,37 °C\n".encode()]
    rows.insert(index, "3,café\n".encode("cp1252"))
    with pytest.raises(UserError, match="--encoding"):
        load_texts(write_file("n.csv", b"id,text\n" + b"".join(rows)))


@pytest.mark.parametrize("prefix", ["plain", "padded\0\0\0", "page\x0c\x1b\x7f"])
def test_utf_8_after_an_ascii_sample_is_read(write_file, monkeypatch, prefix):
    monkeypatch.setattr(source, "_ENCODING_SAMPLE_BYTES", 60)
    content = f"id,text\n0,first note\n1,{prefix} {'x' * 60}\n2,{NOTE}\n"
    assert load_texts(write_file("n.csv", content))["2"] == NOTE


def test_invalid_byte_in_xml_damages_only_its_record(write_file):
    content = (
        build_pubmed_xml(build_citation(1, "café"), build_citation(2, "INVALID")).encode().replace(b"INVALID", b"\xe9")
    )
    assert load_texts(write_file("p.xml", content), skip_damaged=True) == {"1": "Title. café"}


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (r"Pain.\nPlan:\tPCA, see C:\\notes", "Pain.\nPlan:\tPCA, see C:\\notes"),
        (r"Pain.\r\nno fever", "Pain.\nno fever"),
        (r"Saved in C:\notes", r"Saved in C:\notes"),
        (r"Smoker y\n", r"Smoker y\n"),
        (r"pos\neg, s\p fall", r"pos\neg, s\p fall"),
    ],
)
def test_backslash_escapes_are_decoded_only_in_an_escaped_table(write_file, cell, expected):
    assert load_texts(write_file("n.tsv", f"id\ttext\n1\t{cell}\n"))["1"] == expected
    assert load_texts(write_file("n.csv", f'id,text\n1,"{cell}"\n'))["1"] == expected


def test_utf_8_character_split_by_the_sample_boundary_is_decoded(write_file, monkeypatch):
    text = "A long ASCII sentence. " * 50 + "é"
    monkeypatch.setattr(source, "_ENCODING_SAMPLE_BYTES", len(text))
    assert load_texts(write_file("n.txt", text)) == {"n": text}

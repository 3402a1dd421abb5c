import bz2
import gzip
import json
import lzma
import subprocess
import sys

import pytest

from sensewright.errors import UserError
from sensewright.formats import limits
from sensewright.formats.options import DamagedRecordError, ReadReport
from sensewright.formats.term_list import parse_terms, read_terms
from sensewright.records import Document
from sensewright.terms import Term
from tests.sensewright.formats.samples import ARFF, JSONL, build_tar, build_xlsx, build_zip, load_documents, load_texts
from tests.support.paths import REPOSITORY_ROOT

EXPECTED_TEXTS = {"a": "Started PCA.", "b": "RA sat 98%."}


def test_read_corpus_prepends_title_and_preserves_text(write_file):
    lines = [
        {"id": 7, "title": "Pain", "text": " a\r\n b ", "patient": 12, "year": 1999},
        {"ID": "x", "Title": float("nan"), "Text": "\ud83d cut ", "date": "March 4, 2020"},
    ]
    assert load_documents(write_file("c.jsonl", "\n\n".join(map(json.dumps, lines)))) == [
        Document("7", "Pain  a\r\n b ", "12", "1999"),
        Document("x", "\ufffd cut ", date="2020-03-04"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(JSONL.encode()),
        lzma.compress(JSONL.encode()),
        bz2.compress(JSONL.encode()),
        gzip.compress(build_tar({"d/c.jsonl": JSONL, "d/README": "About", "d/._c.jsonl": "\0"})),
        build_zip({"inner.zip": build_zip({"c.gz": gzip.compress(JSONL.encode())})}),
        JSONL.encode("utf-16"),
        JSONL.encode("utf-8-sig"),
        JSONL.replace("\n", "\r").encode(),
        json.dumps([json.loads(line) for line in JSONL.splitlines()], indent=2).encode(),
    ],
    ids=range(9),
)
def test_read_corpus_detects_format_from_content(write_file, content):
    report = ReadReport()
    assert load_texts(write_file("misnamed.csv", content), report=report) == EXPECTED_TEXTS
    assert report.bytes_read == report.bytes_total == len(content)


def test_read_corpus_reads_directory_and_reports_skipped_files(write_file, tmp_path):
    write_file("notes/2020/a.txt", "Café, 37 °C\r\nPlan:\tRA\r\n", "cp1252")
    write_file("notes/b.txt", "Test\tValue\nNa\t139\nK\t4\nCl\t99\n")
    write_file("notes/empty.txt", "")
    write_file("notes/scan.pdf", "%PDF-1.4")
    report = ReadReport()
    texts = load_texts(tmp_path / "notes", report=report)
    assert list(texts) == ["2020/a", "b"]
    assert texts["2020/a"] == "Café, 37 °C\nPlan:\tRA\n"
    assert report.skipped == [
        "notes/empty.txt: the file is empty.",
        "notes/scan.pdf: this is a PDF, from which no corpus can be read.",
    ]


def test_read_corpus_drops_duplicates_and_renames_id_collisions(write_file):
    lines = [("a", "one"), ("a", "one"), ("a", "two"), ("a", "two"), ("b", " ")]
    path = write_file("c.jsonl", "\n".join(json.dumps({"id": id, "text": text}) for id, text in lines))
    report = ReadReport()
    assert load_texts(path, report=report) == {"a": "one", "a~2": "two"}
    assert (report.duplicates, report.renamed, report.empty, report.files[0].documents) == (2, 1, 1, 2)


def test_damaged_record_raises_unless_skip_damaged(write_file):
    path = write_file("c.jsonl", JSONL + '{"id": "c", "text": "Mrs Secret\n')
    with pytest.raises(DamagedRecordError) as raised:
        load_texts(path)
    assert str(raised.value) == "c.jsonl, line 3: the line is not valid JSON, or is truncated."
    report = ReadReport()
    assert load_texts(path, report=report, skip_damaged=True) == EXPECTED_TEXTS
    assert report.skipped == [str(raised.value)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b'{"id": 1, "words": "x"}', "line 1: the record has no 'text' field"),
        (b'{"text": "caf\xe9"}', "line 1: the text is not valid UTF-8"),
        (b'{"text": "x", "date": "soon"}', "line 1: the date cannot be read"),
        (b'{"text": ' + b"[" * 100_000, "line 1: the line is not valid JSON"),
        (gzip.compress(JSONL.encode())[:-9], r"line \d: the file is damaged or truncated"),
        (build_tar({"a.txt": "one", "b.txt": "two"})[:1024], "the archive is damaged"),
        (build_zip({"a.txt": "one"})[:-10], "the archive is damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary data"),
        (b"<html><p>Sign in</p></html>", "XML or HTML of an unknown kind"),
    ],
    ids=range(10),
)
def test_invalid_file_error_names_file_and_cause(write_file, content, cause):
    with pytest.raises(UserError, match=f"^bad.*{cause}"):
        load_texts(write_file("bad", content))


def test_missing_file_error_names_file(tmp_path):
    with pytest.raises(UserError, match="absent: the file cannot be opened"):
        load_texts(tmp_path / "absent")


@pytest.mark.parametrize(
    ("limit", "value", "content", "cause"),
    [
        ("MAX_FILE_BYTES", 10, JSONL, "larger than the limit"),
        ("MAX_RECORD_BYTES", 20, JSONL, "line 1: a record is longer"),
        ("MAX_RECORD_BYTES", 20, "word\n" * 9, "a text file is one document"),
        ("MAX_MEMBERS", 1, build_zip({"a": "x", "b": "y"}), "limit of 1 files"),
        ("MAX_MEMBERS", 1, build_tar({"a": "x", "b": "y"}), "limit of 1 files"),
        ("MAX_NESTING_DEPTH", 1, gzip.compress(gzip.compress(b"x")), "layers deep"),
        ("MAX_UNPACKED_BYTES", 10, gzip.compress(JSONL.encode()), "unpacks to more"),
        ("MIN_RATIO_CHECK_BYTES", 1000, lzma.compress(b"a" * 500_000), "200 times its size"),
        ("MIN_RATIO_CHECK_BYTES", 1000, build_zip({"a": b"a" * 500_000}), "200 times its size"),
        ("MAX_SHEET_CELLS", 1000, build_xlsx(a={0: ["text"], 900_000: ["x"]}), "a sheet spans more"),
    ],
    ids=range(10),
)
def test_read_corpus_enforces_limit(write_file, monkeypatch, limit, value, content, cause):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match=cause):
        load_texts(write_file("big", content))


def test_reading_archive_extracts_no_file(write_file, tmp_path):
    path = write_file("deep/a.tar", build_tar({"../outside.txt": "text"}))
    assert list(load_texts(path).values()) == ["text"]
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


def test_read_terms_reads_one_term_per_line(write_file):
    path = write_file("terms.txt", "ALL\r\n\r\n yellow  fever \r\ns/p\r\nALL\r\nMénière", "utf-16")
    assert read_terms(path) == [Term.from_name(name) for name in ("ALL", "yellow fever", "s/p", "Ménière")]
    with pytest.raises(UserError, match="no term"):
        parse_terms(" \n")
    with pytest.raises(UserError, match="this is JSON Lines"):
        read_terms(write_file("c.jsonl", JSONL))


def run_inspect(*arguments):
    manage = REPOSITORY_ROOT / "manage.py"
    command = [sys.executable, "-X", "importtime", manage, "inspect", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_inspect_prints_json_lines_without_heavy_imports(write_file):
    corpus = run_inspect("corpus", write_file("c.jsonl", JSONL))
    assert {line["id"]: line["text"] for line in map(json.loads, corpus.stdout.splitlines())} == EXPECTED_TEXTS
    assert not any(name in corpus.stderr for name in ("django", "pyarrow", "lxml", "numpy", "calamine"))
    inventory = run_inspect("inventory", write_file("EGG_pmids_tagged.arff", ARFF))
    lines = list(map(json.loads, inventory.stdout.splitlines()))
    assert [(line["term"], line["name"]) for line in lines] == [("EGG", "C0000001"), ("EGG", "C0000002")]


def test_inspect_error_suggests_option(write_file):
    path = write_file("n.csv", "nr,befund\n1,RA sat\n")
    result = run_inspect("corpus", path)
    assert result.returncode == 1
    assert "-column options" in result.stderr
    assert "Traceback" not in result.stderr
    assert json.loads(run_inspect("corpus", path, "--text-column", "befund").stdout)["text"] == "RA sat"

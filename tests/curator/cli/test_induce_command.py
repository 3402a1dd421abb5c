import csv
import json
import os
import subprocess
import sys
from collections import Counter

import pytest

from sensewright.records import Document
from tests.support.paths import REPOSITORY_ROOT
from tests.support.synthetic_corpus import build_topic_documents

MANAGE = REPOSITORY_ROOT / "manage.py"
SPECIAL_CHARACTER_IDS = ['say "hi"', "tab\there", "two\nlines", "old\rmac", "é😀"]


@pytest.fixture
def working_directory(tmp_path):
    special_documents = [
        Document(name, f"😀 Note {n}: morphine PCA pump") for n, name in enumerate(SPECIAL_CHARACTER_IDS)
    ]
    write_corpus(tmp_path, [*build_topic_documents(), *special_documents, Document("once", "A mole and a pca.")])
    (tmp_path / "terms.txt").write_text("PCA\nmole\nyellow fever\n")
    (tmp_path / "temporary").mkdir()
    return tmp_path


def write_corpus(working_directory, documents):
    lines = (json.dumps({"id": document.id, "text": document.text}) + "\n" for document in documents)
    (working_directory / "corpus.jsonl").write_text("".join(lines))


def run_induce(working_directory, *options, python_options=()):
    command = [sys.executable, *python_options, MANAGE, "induce", "corpus.jsonl", "--terms", "terms.txt"]
    environment = os.environ | {
        "TMPDIR": str(working_directory / "temporary"),
        "SENSEWRIGHT_HOME": str(working_directory / "home"),
    }
    return subprocess.run(
        [*command, "--out", "out", *options], cwd=working_directory, env=environment, capture_output=True, text=True
    )


def read_occurrences(working_directory):
    with (working_directory / "out/occurrences.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_induce_writes_one_row_per_occurrence_and_no_other_files(working_directory):
    result = run_induce(working_directory, python_options=("-X", "importtime"))
    assert result.returncode == 0, result.stderr
    assert "Not in the corpus: yellow fever." in result.stderr
    assert "Too rare to split into senses (copies of a passage count once): mole." in result.stderr
    assert not {"django", "sklearn", "gensim"} & {line.rpartition("|")[2].strip() for line in result.stderr.split("\n")}

    rows = read_occurrences(working_directory)
    texts = {
        document["id"]: document["text"]
        for document in map(json.loads, (working_directory / "corpus.jsonl").read_text().splitlines())
    }
    assert list(rows[0]) == ["term", "doc", "start", "end", "sense", "p"]
    assert [row["doc"] for row in rows] == list(texts)
    assert all(texts[row["doc"]][int(row["start"]) : int(row["end"])] == row["term"] for row in rows)
    assert all(0 <= float(row["p"]) <= 1 for row in rows)

    senses = [json.loads(line) for line in (working_directory / "out/senses.jsonl").read_bytes().splitlines()]
    assert {(sense["term"], sense["sense"]): sense["size"] for sense in senses} == Counter(
        (row["term"], row["sense"]) for row in rows
    )
    assert [sense["rank"] for sense in senses] == [*range(1, len(senses)), 1]
    assert senses[0]["profile"] and not senses[0]["leftover"]
    assert (senses[-1]["term"], senses[-1]["leftover"], senses[-1]["name"]) == ("mole", True, None)

    remaining_files = {
        path.relative_to(working_directory).as_posix() for path in working_directory.rglob("*") if path.is_file()
    }
    assert remaining_files == {"corpus.jsonl", "terms.txt", "out/senses.jsonl", "out/occurrences.tsv"}


def test_induce_reuses_index_until_corpus_changes(working_directory):
    def run_with_index():
        assert run_induce(working_directory, "--index", "index").returncode == 0
        return read_occurrences(working_directory), sorted((working_directory / "index").rglob("*"))

    first = run_with_index()
    assert run_with_index() == first

    corpus = working_directory / "corpus.jsonl"
    original_stat = corpus.stat()
    corpus.write_text(corpus.read_text().replace("A mole", "A vole"))
    if os.name != "nt":  # Windows has no ctime that would reveal the edit
        os.utime(corpus, ns=(original_stat.st_atime_ns, original_stat.st_mtime_ns))
    assert {row["term"] for row in run_with_index()[0]} == {"PCA"}


def test_induce_reports_damaged_corpus_and_keeps_previous_results(working_directory):
    (working_directory / "out").mkdir()
    (working_directory / "out/senses.jsonl").write_text("earlier")
    with (working_directory / "corpus.jsonl").open("a") as file:
        file.write('{"id": "cut", "text": "sho')
    result = run_induce(working_directory)
    assert result.returncode == 1
    assert "corpus.jsonl, line 127" in result.stderr and len(result.stderr.splitlines()) == 1
    assert [path.read_text() for path in (working_directory / "out").iterdir()] == ["earlier"]
    assert not list((working_directory / "temporary").iterdir())


@pytest.mark.skipif(os.name == "nt", reason="it needs a named pipe and signals")
def test_induce_removes_temporary_files_on_sigterm(working_directory):
    os.mkfifo(working_directory / "pipe.jsonl")
    command = [sys.executable, MANAGE, "induce", "pipe.jsonl", "--terms", "terms.txt", "--out", "out"]
    process = subprocess.Popen(
        command, cwd=working_directory, env=os.environ | {"TMPDIR": str(working_directory / "temporary")}
    )
    with (working_directory / "pipe.jsonl").open("w"):  # opens once the command reads
        assert list((working_directory / "temporary").iterdir())
        process.terminate()
        assert process.wait(30) == 143
    assert not list((working_directory / "temporary").iterdir())


@pytest.mark.parametrize(
    ("options", "cause"),
    [(("--k", "0"), "'k' must be from 1"), (("--since", "May"), "YYYY"), (("--index", "terms.txt"), "terms.txt")],
)
def test_induce_reports_invalid_option_in_one_line(working_directory, options, cause):
    result = run_induce(working_directory, *options)
    assert result.returncode == 1
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1


def test_induce_distinguishes_filtered_term_from_absent_term(working_directory):
    assert (
        "Not in documents of that type or date: PCA" in run_induce(working_directory, "--note-type", "admission").stderr
    )

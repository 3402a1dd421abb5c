"""No command writes over its input or the site's files."""

import os
import shlex
import sys
from pathlib import Path

import pytest

import sensewright
from curator import cli
from curator.cli.output_check import check_command_outputs
from sensewright.errors import UserError

FILE_NAMES = (
    *("notes.jsonl", "model", "terms.txt", "inventory.csv", "vectors.bin", "linked.txt", "labels.tsv"),
    *("corpus/a.txt", "results/senses.jsonl", "home/secret-key", "home/sensewright.sqlite3"),
    *("home/corpora/key/manifest.json", "home/backups/nightly.tar"),
)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SENSEWRIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", os.environ.get("DJANGO_SETTINGS_MODULE", ""))
    for name in FILE_NAMES:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)
    Path("symlink").symlink_to("notes.jsonl")
    Path("hardlink").hardlink_to("notes.jsonl")
    Path("corpus-link").symlink_to("corpus")
    Path("corpus/member").symlink_to("../linked.txt")
    Path("database-link").symlink_to("home/sensewright.sqlite3")
    os.mkfifo("pipe")


def check_command_line(line):
    words = shlex.split(line)
    command = cli.find_command(words)
    check_command_outputs(command, cli.load_command(command)[1].parse_args(words[len(command.split()) :]))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label notes.jsonl --model model --out corpus/../notes.jsonl", "overwrite the input notes.jsonl"),
        ("label notes.jsonl --model model --out model", "overwrite the input model"),
        ("label notes.jsonl --model model --out symlink", "overwrite"),
        ("label symlink --model model --out notes.jsonl", "overwrite"),
        ("label notes.jsonl --model model --out hardlink", "overwrite"),
        ("label corpus --model model --out corpus-link/new/labels.tsv", "inside the input directory"),
        ("label corpus --model model --out corpus/member", "inside the input directory"),
        ("label corpus --model model --out linked.txt", "inside the input directory"),
        ("label notes.jsonl --model model --out pipe", "device or a pipe"),
        ("train inventory.csv --out inventory.csv", "overwrite"),
        ("train inventory.csv --corpus notes.jsonl --out notes.jsonl", "overwrite"),
        ("evaluate wsd inventory.csv --predictions inventory.csv", "overwrite"),
        ("evaluate lineup inventory.csv --corpus corpus --index corpus/index", "inside"),
        ("evaluate homonyms inventory.csv --vectors vectors.bin --index vectors.bin", "overwrite"),
        ("induce results/senses.jsonl --terms terms.txt --out results", "overwrite"),
        ("induce notes.jsonl --terms results/senses.jsonl --out results", "overwrite"),
        ("induce corpus --terms terms.txt --out corpus", "inside"),
        ("backup home/sensewright.sqlite3", "site's own files"),
        ("backup database-link", "site's own files"),
        ("export home/sensewright.sqlite3-wal --project P", "site's own files"),
        ("export model home/corpora/key/manifest.json --project P", "site's own files"),
        ("train inventory.csv --out home/secret-key", "site's own files"),
    ],
)
def test_check_rejects_an_output_that_would_destroy_data(line, message):
    with pytest.raises(UserError, match=message):
        check_command_line(line)


@pytest.mark.parametrize(
    "line",
    [
        "label corpus notes.jsonl --model model --out labels.tsv",
        "induce notes.jsonl --terms terms.txt --out . --index index",
        "induce corpus --terms terms.txt --out results",
        "backup home/backups/nightly.tar",
        "export home/inventory.csv --project P",
        "restore home/backups/nightly.tar",
    ],
)
def test_check_accepts_an_earlier_output_or_a_sibling_of_the_input(line):
    assert check_command_line(line) is None


def test_main_checks_outputs_before_it_runs_the_command(monkeypatch):
    monkeypatch.setattr("sys.argv", shlex.split("sensewright label notes.jsonl --model model --out notes.jsonl"))
    monkeypatch.setattr("sys.unraisablehook", sys.unraisablehook)  # restored after main replaces it
    with pytest.raises(SystemExit, match="would overwrite the input"):
        cli.main()
    assert Path("notes.jsonl").read_text() == "notes.jsonl"


def test_python_induce_rejects_an_output_directory_that_holds_its_corpus():
    with pytest.raises(UserError, match="would overwrite the input"):
        sensewright.induce("results/senses.jsonl", ["PCA"], out="results")
    assert Path("results/senses.jsonl").read_text() == "results/senses.jsonl"

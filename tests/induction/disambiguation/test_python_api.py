import doctest
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sensewright
from curator.projects.job_handlers import DEMO_DIRECTORY
from tests.support.paths import REPOSITORY_ROOT
from tests.support.projects import list_term_cards, run_queued_jobs
from tests.support.synthetic_notes import generate_notes


def test_python_docs_examples_pass_doctest(project_with_candidates, tmp_path, monkeypatch):
    (card,) = (card for card in list_term_cards("PCA") if card.name == "patient-controlled analgesia")
    project_with_candidates.admin.submit_verdict(card, "new", name=card.name)
    project_with_candidates.admin.post("make-release")
    run_queued_jobs()
    monkeypatch.chdir(tmp_path)
    shutil.copy(DEMO_DIRECTORY / "corpus.jsonl", "corpus.jsonl")
    Path("release.json").write_bytes(project_with_candidates.admin.post("export", format="json", release=1).getvalue())
    Path("notes.sensewright").write_bytes(project_with_candidates.admin.post("export-model", 1).getvalue())

    manual = (REPOSITORY_ROOT / "docs" / "python.md").read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(manual, {}, "python.md", None, 0)
    failure_count, example_count = doctest.DocTestRunner().run(examples)
    assert example_count > 10 and not failure_count


def test_induce_accepts_list_of_texts():
    texts = [note.text for topic in ("nerve", "valve") for note in generate_notes(topic, "MS", 30)]
    cards = sensewright.induce(texts, ["MS"])
    assert [card.size for card in cards] == [30, 30]
    assert {texts[int(occurrence.doc)][occurrence.start : occurrence.end] for occurrence in cards[0].occurrences} == {
        "MS"
    }
    for invalid_corpus, expected_message in (
        ([], "empty"),
        ([texts[0], float("nan")], "item 1"),
        ("no-such-file", "no-such-file"),
    ):
        with pytest.raises(sensewright.UserError, match=expected_message):
            sensewright.induce(invalid_corpus, ["MS"])
    with pytest.raises(sensewright.UserError, match="lacks the senses"):
        sensewright.read_cards("nowhere")


def test_public_names_import_lazily_without_django():
    script = (
        "import sys, sensewright; assert 'numpy' not in sys.modules; from sensewright import *;"
        "assert not {'django', 'sklearn', 'spacy', 'gensim'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=REPOSITORY_ROOT, check=True)

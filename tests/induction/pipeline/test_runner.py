import multiprocessing
import os
import time
from dataclasses import astuple

import numpy as np
import psutil
import pytest

from induction.index import Index, build_index
from induction.pipeline.result_store import load_assignments, save_assignments
from induction.pipeline.runner import induce_term, induce_terms, prepare_workspace
from induction.pipeline.term_workers import induce_in_processes
from induction.settings import RunSettings
from sensewright.errors import UserError
from sensewright.records import Document, TermEntry
from sensewright.terms import Term
from tests.support.synthetic_corpus import build_topic_documents

ENTRIES = [TermEntry(Term.from_name(name)) for name in ("PCA", "absent", "study", "undated", "morphine")]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return build_index([*build_topic_documents(), Document("x", "undated PCA")], tmp_path_factory.mktemp("index"))


def to_comparable(results):
    return [
        (result.term, result.status, result.candidates, [array.tolist() for array in astuple(result.assignments)])
        for result in results
    ]


def test_induce_terms_reports_statuses_and_puts_leftover_last(index):
    results = list(induce_terms(prepare_workspace(index, RunSettings()), ENTRIES))
    assert [result.status for result in results] == ["found", "absent", "found", "too-rare", "found"]
    assert [[(card.size, card.leftover) for card in results[n].candidates] for n in (1, 3)] == [[], [(1, True)]]
    for result in results:
        assert not any(candidate.leftover for candidate in result.candidates[:-1])
        assert [card.size for card in result.candidates] == np.bincount(result.assignments.candidate).tolist()


def test_results_are_independent_of_worker_count_and_term_order(index):
    workspace = prepare_workspace(index, RunSettings(seed=3))
    expected = to_comparable(induce_terms(workspace, ENTRIES, worker_count=1))
    assert to_comparable(induce_terms(workspace, ENTRIES[::-1], worker_count=2))[::-1] == expected


def test_worker_is_not_restarted_when_its_memory_grows(index):
    def allocate_memory(workspace, term, known_senses):
        if term.name == "absent":
            workspace.large_array = np.ones(50_000_000)
            time.sleep(1.1)  # the pool checks memory use once per second
        return os.getpid()

    assert (
        len(
            set(induce_in_processes(allocate_memory, prepare_workspace(index, RunSettings()), ENTRIES, 1, lambda: None))
        )
        == 1
    )


def count_results(index_directory):
    return len(list(induce_terms(prepare_workspace(Index(index_directory), RunSettings()), ENTRIES, worker_count=2)))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="prefork needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_induce_terms_works_in_a_daemon_process(index):
    process = multiprocessing.get_context("fork").Process(target=count_results, args=[index.directory], daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


def test_cancellation_terminates_workers(index):
    def list_workers():
        return [process for process in psutil.Process().children() if "LokyProcess" in " ".join(process.cmdline())]

    def cancel_on_progress(stage, done, total):
        if done:
            assert len(list_workers()) == 2
            raise UserError("Cancelled.")

    with pytest.raises(UserError, match="Cancelled"):
        list(induce_terms(prepare_workspace(index, RunSettings()), ENTRIES * 50, cancel_on_progress, worker_count=2))
    assert not list_workers()


def test_cancellation_interrupts_a_term(index, monkeypatch):
    monkeypatch.setattr("induction.parallel.threads.CALLBACK_INTERVAL_SECONDS", 0)
    reports = []

    def cancel_on_progress(stage, done, total):
        reports.append(done)
        if len(reports) == 5:
            raise UserError("Cancelled.")

    with pytest.raises(UserError, match="Cancelled"):
        list(induce_terms(prepare_workspace(index, RunSettings()), ENTRIES, cancel_on_progress, worker_count=1))
    assert reports == [0] * 5


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (RunSettings(kinds=["PAIN"]), lambda doc: doc.kind == "pain"),
        (RunSettings(since="2005-06", until="2009"), lambda doc: doc.date and 2005 <= int(doc.date) <= 2009),
        (RunSettings(kinds=["statistics"], until="2003"), lambda doc: "stat" in doc.id and int(doc.date) <= 2003),
    ],
)
def test_induce_term_filters_by_note_type_and_date(index, settings, expected):
    result = induce_term(prepare_workspace(index, settings), Term.from_name("PCA"))
    all_documents = index.read_documents(range(index.document_count))
    assert index.read_documents(result.assignments.document) == list(filter(expected, all_documents))


def test_assignments_round_trip_and_newer_version_is_rejected(index, tmp_path):
    assignments = induce_term(prepare_workspace(index, RunSettings()), Term.from_name("PCA")).assignments
    path = tmp_path / "run" / "term.npz"
    save_assignments(path, assignments)
    np.testing.assert_equal(astuple(load_assignments(path)), astuple(assignments))
    np.savez(path, version=2)
    with pytest.raises(UserError, match="newer"):
        load_assignments(path)

"""Inconsistent version 1 data must upgrade by the current precedence. See corrections_scenario.py."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.app_instance import AppInstance
from tests.upgrade.client import Client
from tests.upgrade.corrections_scenario import CORRECTIONS_PATHS
from tests.upgrade.responses import find_differences
from tests.upgrade.scenario import DEMO, Scenario

INTERRUPTED_UPGRADE = """
from unittest.mock import patch
from curator.operations.upgrade import upgrade_database
with patch("curator.operations.review_upgrade.record_activity", side_effect=SystemExit(3)):
    upgrade_database()
"""


class UpgradedSite(Scenario):
    """The scenario's API helpers, on a site that is already populated."""

    def __init__(self, site):
        self.recording = json.loads((site.home / "recording.json").read_text())
        self.clients = {username: Client(site, token) for username, token in self.recording["tokens"].items()}
        self.admin = self.clients["admin"]
        # The tests share the site, so record what it shows before any of them changes it.
        self.upgraded = {path: self.list_items(path) for path in CORRECTIONS_PATHS}
        self.upgraded["agreement"] = self.call_api("admin", "GET", "dashboard")["agreement"]

    def list_items(self, path):
        return self.admin.list_items(f"{DEMO}/{path}")

    def get_sense_id(self, name):
        return self.get_id("senses?with_retired=true", "name", name)

    def count_contexts(self, sense_name):
        return len(self.list_items(f"senses/{self.get_sense_id(sense_name)}/contexts"))

    def list_card_sizes(self, term, run=1):
        return [len(self.list_occurrences(card_id)) for card_id in self.list_card_ids(term, run)]


def extract_data_directory(home):
    with tarfile.open(Path(__file__).parent / "v1" / "corrections.tar.xz") as archive:
        archive.extractall(home, filter="data")


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The site after an upgrade that exits before its last write, and a second start."""
    with closing(AppInstance(tmp_path_factory.mktemp("corrections"))) as site:
        extract_data_directory(site.home)
        assert site.run_command("shell", "--command", INTERRUPTED_UPGRADE, check=False).returncode == 3
        site.start_server("--no-worker")
        yield UpgradedSite(site)


def test_verdicts_senses_history_and_agreement_are_kept(upgraded):
    expected = {path: upgraded.recording[path] for path in upgraded.upgraded}
    senses = {sense["name"]: sense for sense in expected["senses?with_retired=true"]}
    for name in ("skin plaque", "viral plaque"):  # no card is accepted for them, so they are no longer new
        senses[name] |= {"decided_by": "", "decided_in": "", "decided_at": None, "profile": []}
    senses["valve disease"]["profile"] = []  # merged
    assert list(find_differences(expected, upgraded.upgraded)) == []


def test_activity_counts_the_occurrences_with_two_senses_once(upgraded):
    conflict_count = upgraded.list_card_sizes("PCA")[0] + upgraded.list_card_sizes("RA", 3)[1]
    (entry,) = [entry for entry in upgraded.list_items("activity") if entry["action"] == "upgraded"]
    assert f": {conflict_count} occurrences had more than one sense" in entry["subject"]


def test_corrections_outrank_carried_copies(upgraded):
    pca_sizes, ra_sizes = upgraded.list_card_sizes("PCA"), upgraded.list_card_sizes("RA", 3)
    expected = {
        "posterior cerebral artery": pca_sizes[0],
        "principal component analysis": 0,
        "prostate cancer": 0,
        "pump analgesia": pca_sizes[2],
        "room air": ra_sizes[1],
        "right atrium": 0,
    }
    assert {name: upgraded.count_contexts(name) for name in expected} == expected


def test_withdrawing_the_renaming_verdict_keeps_the_sense(upgraded):
    card_id, sense_id = upgraded.list_card_ids("PCA")[2], upgraded.get_sense_id("pump analgesia")
    upgraded.submit_verdict("annotator2", card_id, None)
    standing = upgraded.call_api("admin", "GET", f"cards/{card_id}")["standing"]
    assert (standing["sense"], standing["by"]) == (sense_id, "annotator")


def test_reverting_a_merge_returns_the_contexts(upgraded):
    (merge,) = [change for change in upgraded.list_items("history") if change["kind"] == "merged"]
    upgraded.call_api("adjudicator", "POST", f"history/{merge['id']}/revert", {"reason": "A mistake."})
    counts = [upgraded.count_contexts(name) for name in ("mass spec", "valve disease", "mitral stenosis")]
    assert counts == [*upgraded.list_card_sizes("MS")[1:], 0]


def test_withdrawing_a_ruling_on_a_name_keeps_the_sense_id(upgraded):
    card_id, sense_id = upgraded.list_card_ids("RA", 3)[0], upgraded.get_sense_id("vitamin A acid")
    fingerprint = upgraded.call_api("adjudicator", "GET", f"cases/{card_id}")["fingerprint"]
    upgraded.call_api("adjudicator", "DELETE", f"cases/{card_id}/ruling?seen={fingerprint}")
    assert upgraded.get_sense_id("retinoic acid") == sense_id


def test_a_pending_proposal_stays_blind_and_becomes_one_sense(upgraded):
    cards = upgraded.list_card_ids("mole", 3)
    assert upgraded.call_api("annotator2", "GET", f"cards/{cards[0]}")["standing"] is None
    upgraded.submit_verdict("annotator2", cards[0], "new", name="SI unit")
    upgraded.submit_verdict("annotator2", cards[1], "wholly", sense_of=cards[0])
    assert upgraded.count_contexts("unit of amount") == sum(upgraded.list_card_sizes("mole", 3)[:2])


def test_a_lost_assignments_file_does_not_stop_the_upgrade(site):
    extract_data_directory(site.home)
    for path in site.home.glob("corpora/*/runs/2/*.npz"):
        path.unlink()
    result = site.run_command("shell", "--command", "import curator.operations.upgrade as u; u.upgrade_database()")
    assert "The cards of 'PCA' in 'Demo' were not updated" in result.stderr
    with closing(sqlite3.connect(site.home / "sensewright.sqlite3")) as database:
        assert database.execute("SELECT * FROM inventory_pendingreplay").fetchall() == []

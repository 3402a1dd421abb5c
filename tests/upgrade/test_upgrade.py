"""Data stored by version 1 must show the same values in the current code. See README.md."""

import json
import lzma
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.upgrade.changes import apply_upgrade_changes
from tests.upgrade.client import Client
from tests.upgrade.responses import find_differences, parse_file, parse_response
from tests.upgrade.scenario import DEMO, WARD

FIXTURE_DIRECTORY = Path(__file__).parent / "v1"


def read_compressed(name):
    return lzma.decompress((FIXTURE_DIRECTORY / name).read_bytes())


@pytest.fixture
def expected():
    recorded = json.loads(read_compressed("expected.json.xz"))
    apply_upgrade_changes(recorded["exchanges"])
    return recorded


def extract_data_directory(home, original_home):
    """Extract the data directory to `home`, and relocate the absolute path of the queued import's upload."""
    with tarfile.open(FIXTURE_DIRECTORY / "home.tar.xz") as archive:
        archive.extractall(home, filter="data")
    with closing(sqlite3.connect(home / "sensewright.sqlite3")) as database, database:
        database.execute("UPDATE curator_job SET params = replace(params, ?, ?)", (original_home, str(home)))


def assert_no_differences(differences):
    messages = list(differences)
    assert not messages, f"{len(messages)} values differ from version 1:\n" + "\n".join(messages[:60])


def replay_exchanges(clients, exchanges):
    """Send each recorded request, and yield the differences from its recorded response."""
    for exchange in exchanges:
        username, method, path, body = (exchange[key] for key in ("username", "method", "path", "body"))
        response = parse_response(clients[username].send_request(method, path, body))
        yield from find_differences(exchange["response"], response, f"{username}: {method} {path} {body or ''}")


def assert_model_labels(site, model_path, expected_labels):
    output = site.run_command("label", FIXTURE_DIRECTORY / "notes.csv", "--model", model_path).stdout
    assert_no_differences(find_differences(expected_labels, parse_file(".tsv", output.encode())))


def adjust_for_restore(exchanges):
    """Return `exchanges` with the documented effects of `restore` applied or left uncompared."""
    for exchange in exchanges:
        content = exchange["response"].get("content")
        # The queued deletion is completed. It removes one note, and the file name and notes of its import.
        if exchange["path"] == f"{WARD}/corpora":
            content["items"][0] |= {"documents": 5, "tokens": 93}
        elif exchange["path"] == f"{WARD}/jobs":
            content["items"] = [{"id": job["id"], "state": "done"} for job in content["items"]]
        elif exchange["path"].endswith(("/jobs", "/imports")):
            for job in content["items"]:
                if job["state"] == "queued":
                    job["state"] = "cancelled"
                    del job["ended_at"]
        elif exchange["path"].endswith("/deletions/preview") and content:
            del content["backups"]  # the restored archive is registered under its new path
    return [exchange for exchange in exchanges if not exchange["path"].endswith("/invitations")]


def test_data_directory_keeps_all_values_and_completes_queued_jobs(site, expected, tmp_path):
    extract_data_directory(site.home, expected["home"])
    site.start_server("--no-worker")
    clients = {username: Client(site, token) for username, token in expected["tokens"].items()}
    assert_no_differences(replay_exchanges(clients, expected["exchanges"]))

    admin = clients["admin"].sign_in("admin")
    assert "Nightly export" in admin.get("/tokens/").text
    for path in expected["pages"]:
        assert "/sign-in/" not in admin.get(path).url
    for path in expected["links"]:
        assert 'type="password"' in Client(site).get(path).text

    site.start_command("worker", "--processes", 1)
    exported_model = tmp_path / "exported.sensewright"
    exported_model.write_bytes(admin.send_request("POST", f"{DEMO}/releases/2/model/export").content)
    assert_model_labels(site, exported_model, expected["labels"])
    for project in (DEMO, WARD):
        admin.wait_for_jobs(project)
        assert {job["state"] for job in admin.list_items(f"{project}/jobs")} == {"done"}
    (term_run,) = admin.list_items(f"{DEMO}/term-runs?run=5")
    assert (term_run["term"], term_run["status"]) == ("plaque", "found")
    assert admin.call_api("GET", f"{DEMO}/releases/3")["release"]["note"] == "Queued"
    assert admin.call_api("GET", f"{DEMO}/corpora/4")["documents"] == 4
    assert admin.call_api("GET", f"{WARD}/corpora/3")["documents"] == 5


@pytest.mark.parametrize("site_fixture", ["site", "team_site"], ids=["sqlite", "postgresql"])
def test_restored_backup_keeps_all_values(site_fixture, expected, request, tmp_path):
    site = request.getfixturevalue(site_fixture)
    backup = tmp_path / "backup.tar"
    backup.write_bytes(read_compressed("backup.tar.xz"))
    site.run_command("restore", backup)
    site.start_server("--no-worker")
    clients = {name: Client(site).sign_in(name).create_token("Restored") for name in expected["tokens"]}
    assert_no_differences(replay_exchanges(clients, adjust_for_restore(expected["exchanges"])))
    for path in expected["pages"]:
        assert "/sign-in/" not in clients["admin"].get(path).url


def test_model_file_gives_the_same_labels(site, expected):
    assert_model_labels(site, FIXTURE_DIRECTORY / "model.sensewright", expected["labels"])

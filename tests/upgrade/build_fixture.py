"""Builds the upgrade fixture by running the scenario on a checkout of a released version."""

import argparse
import json
import lzma
import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from tests.support.app_instance import MANAGE_COMMAND, AppInstance
from tests.upgrade.client import Client
from tests.upgrade.corrections_scenario import CORRECTIONS_PATHS, CorrectionsScenario
from tests.upgrade.recording import list_pages, list_requests
from tests.upgrade.responses import parse_file, parse_response
from tests.upgrade.scenario import DEMO, Scenario, build_notes

# Job parameters and the backup register store absolute paths, so the path must name no user or machine.
BUILD_DIRECTORY = Path("/tmp/sensewright-v1")
MAX_CACHE_BYTES = 50_000


def normalize_database(home):
    """Remove the host name from jobs, and keep the invitation and the reset link from expiring."""
    with closing(sqlite3.connect(home / "sensewright.sqlite3")) as database:
        database.executescript("""
            UPDATE curator_job SET worker = 'localhost:1' WHERE worker != '';
            UPDATE inventory_invitation SET expires_at = '2999-01-01 00:00:00';
            UPDATE inventory_passwordreset SET expires_at = '2999-01-01 00:00:00';
            VACUUM;
        """)


def prune_data_directory(home):
    """Remove the worker file, which has the host's name, and the large caches, which runs rebuild."""
    shutil.rmtree(home / "workers")
    for path in home.glob("corpora/*/*.work/*"):
        if path.stat().st_size > MAX_CACHE_BYTES:
            path.unlink()


def clear_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def archive_data_directory(home, archive_path):
    with tarfile.open(archive_path, "w:xz") as archive:
        archive.add(home, ".", filter=clear_owner)


def record_expected_values(site, scenario, output_directory):
    site.start_server("--no-worker")
    clients = {username: Client(site, client.token) for username, client in scenario.clients.items()}
    admin = clients["admin"].sign_in("admin")
    exchanges = []
    for username, method, path, body in list_requests(admin, clients):
        response = parse_response(clients[username].send_request(method, path, body))
        assert response["status"] < 500, path
        exchanges.append({"username": username, "method": method, "path": path, "body": body, "response": response})
    pages = list_pages(admin)
    for path in pages:
        admin.get(path)
    labels = site.run_command(
        "label", output_directory / "notes.csv", "--model", output_directory / "model.sensewright"
    ).stdout
    return {
        "home": str(site.home),
        "tokens": {username: client.token for username, client in clients.items()},
        "links": [scenario.invitation_path, scenario.password_reset_path],
        "exchanges": exchanges,
        "pages": pages,
        "labels": parse_file(".tsv", labels.encode()),
    }


def build_fixture(site, checkout, output_directory):
    site.start_server("--processes", 1)
    scenario = Scenario(site, next(checkout.glob("*/demo")))
    (output_directory / "notes.csv").write_text(build_notes(scenario.texts[:20], "new"), newline="")
    scenario.populate_site()
    site.run_command("export", "model", output_directory / "model.sensewright", "--project", "Demo")
    site.close()
    site.start_server("--no-worker")
    scenario.queue_jobs()
    site.close()

    normalize_database(site.home)
    prune_data_directory(site.home)
    backup = BUILD_DIRECTORY / "backup.tar"
    site.run_command("backup", backup)
    (output_directory / "backup.tar.xz").write_bytes(lzma.compress(backup.read_bytes()))
    archive_data_directory(site.home, output_directory / "home.tar.xz")

    expected = record_expected_values(site, scenario, output_directory)
    (output_directory / "expected.json.xz").write_bytes(lzma.compress(json.dumps(expected, indent=1).encode()))


def build_corrections_fixture(site, checkout, output_directory):
    site.start_server("--processes", 1)
    scenario = CorrectionsScenario(site, next(checkout.glob("*/demo")))
    scenario.populate_site()
    recording = {path: scenario.admin.list_items(f"{DEMO}/{path}") for path in CORRECTIONS_PATHS}
    recording["agreement"] = scenario.call_api("admin", "GET", "dashboard")["agreement"]
    recording["tokens"] = {username: client.token for username, client in scenario.clients.items()}
    site.close()
    normalize_database(site.home)
    prune_data_directory(site.home)
    (site.home / "recording.json").write_text(json.dumps(recording))
    archive_data_directory(site.home, output_directory / "corrections.tar.xz")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="a checkout of the released version")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--corrections", action="store_true", help="build corrections.tar.xz instead")
    args = parser.parse_args()
    checkout, output_directory = args.checkout.resolve(), args.output_directory.resolve()
    # Celery puts the working directory first in sys.path, where this version would shadow the released one.
    os.chdir(checkout)
    MANAGE_COMMAND[-1] = str(checkout / "manage.py")
    output_directory.mkdir(exist_ok=True)
    BUILD_DIRECTORY.mkdir()
    try:
        with closing(
            AppInstance(BUILD_DIRECTORY, PYTHONPATH=str(checkout), OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        ) as site:
            (build_corrections_fixture if args.corrections else build_fixture)(site, checkout, output_directory)
    finally:
        shutil.rmtree(BUILD_DIRECTORY)


if __name__ == "__main__":
    main()

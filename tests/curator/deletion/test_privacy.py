"""A marker in one note must reach no log, error, broker message or default export, and go when deleted."""

import json
import re
import threading
from contextlib import suppress

import psycopg
import pytest
import redis

from curator.projects.job_handlers import DEMO_DIRECTORY
from sensewright.formats.export import EXPORT_FORMATS
from tests.support.app_instance import PageClient
from tests.support.marker_search import find_markers_in_files, find_markers_in_tables

MARKER, PATIENT = "quixotrel", "patient-90417"
NOTE = {
    "id": "note-90417",
    "patient": PATIENT,
    "text": f"Mr {MARKER} has pale {MARKER} change anomaly. Started patient-controlled analgesia (PCA)"
    f" with morphine for postoperative pain. His right {MARKER} artery (RA) is clear.",
}


def watch_broker(url):
    """Return a list that collects every later command to the Redis server at `url`."""
    commands = []

    def record_commands():
        with suppress(redis.RedisError), redis.Redis.from_url(url, socket_timeout=None) as client:
            for command in client.monitor().__enter__().listen():
                commands.append(command["command"])

    threading.Thread(target=record_commands, daemon=True).start()
    return commands


@pytest.mark.parametrize("kind", ["site", "team_site"])
def test_marker_never_leaks_and_is_removed_by_patient_deletion(kind, request, tmp_path):
    site = request.getfixturevalue(kind)
    redis_commands = watch_broker(site.environment["REDIS_URL"]) if kind == "team_site" else ["no broker"]
    site.start_server("--processes", 1)
    admin = PageClient(site).sign_up(site.get_setup_link(), "admin")
    admin.post("/", name="Notes")
    notes = (DEMO_DIRECTORY / "corpus.jsonl").read_text(encoding="utf-8") + json.dumps(NOTE) + "\n"
    admin.post("/p/1/imports/corpus/", files={"files": ("notes.jsonl", notes)})
    admin.wait_for_page_jobs("/p/1/imports/")
    (tmp_path / "broken.jsonl").write_text(notes[:-30])
    failed_import = site.run_command("import", "corpus", tmp_path / "broken.jsonl", "--project", "Notes", check=False)
    assert "broken.jsonl" in failed_import.stderr
    admin.post("/p/1/runs/new/", corpus=1, terms="PCA\nRA", start="")
    admin.wait_for_page_jobs("/p/1/runs/1/")
    cards = re.findall(r'data-card="(\d+)"', admin.get("/p/1/review/").text)
    card = next(card for card in cards if MARKER in admin.get(f"/p/1/cards/{card}/contexts/").text)
    admin.post(f"/p/1/cards/{card}/verdict/", json={"kind": "new", "name": "pain pump", "token": "one"})
    site.run_command("release", "--project", "Notes")
    site.run_command("backup", tmp_path / "backup.tar")

    assert MARKER in admin.post("/p/1/terms/1/concordance/", q=MARKER).text
    for path in ("/p/1/inventory/", "/p/1/terms/99/concordance/", "/api/projects/1/terms/1/occurrences"):
        for headers in ({"Referer": f"{site.url}/?q={MARKER}"}, {"Host": "misspelt"}):
            for method in ("GET", "POST"):
                admin.session.request(method, site.url + path, params={"q": MARKER}, headers=headers)

    def download_export(name, **choices):
        return admin.post("/p/1/export/", format=name, **choices).text

    public_texts = [download_export(name) for name, export in EXPORT_FORMATS.items() if export.contexts != "always"]
    public_texts += [site.log_path.read_text(), failed_import.stderr, admin.get("/p/1/imports/").text, *redis_commands]
    assert redis_commands
    assert not re.search(f"{MARKER}|90417", "\n".join(public_texts), re.IGNORECASE)
    export_with_contexts = download_export("json", contexts="on")
    assert MARKER in export_with_contexts
    admin.post("/p/1/imports/inventory/", files={"files": ("inventory.json", export_with_contexts)})
    admin.wait_for_page_jobs("/p/1/imports/")
    assert find_markers_in_files(site.home, MARKER)

    patient_file = (f"{MARKER}_90417.jsonl", json.dumps(NOTE | {"id": "second-90417", "text": "A PCA pump."}))
    admin.post("/p/1/imports/corpus/", files={"files": patient_file})
    admin.wait_for_page_jobs("/p/1/imports/")
    preview = admin.post("/p/1/delete-text/", patient=PATIENT).text
    assert "1 document from" in preview
    assert "backup.tar" in preview
    admin.post("/p/1/delete-text/", patient=PATIENT, confirm="")
    admin.wait_for_page_jobs("/p/1/delete-text/")
    assert find_markers_in_files(site.home, MARKER, PATIENT, NOTE["id"]) == []
    if kind == "team_site":
        with psycopg.connect(site.environment["DATABASE_URL"]) as database:
            names = database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
            tables = [*(name for (name,) in names), "pg_stats"]
            assert find_markers_in_tables(database.cursor(), tables, MARKER, "90417") == []
    final_export = download_export("json", contexts="on")
    assert "pain pump" in final_export
    assert MARKER not in final_export
    assert "gone" in admin.get("/p/1/releases/1/").text

    site.run_command("delete", "--project", "Notes", "--corpus", "notes", "--yes")
    assert find_markers_in_files(site.home, "fentanyl") == []
    assert "pain pump" in admin.get("/p/1/review/1/").text
    assert "data-card" not in admin.get("/p/1/review/").text
    site.run_command("release", "--project", "Notes")

    admin.post("/p/1/delete/", name="Notes")
    assert find_markers_in_files(site.home, "pain pump") == []
    if kind == "team_site":
        with psycopg.connect(site.environment["DATABASE_URL"]) as database:
            assert find_markers_in_tables(database.cursor(), tables, "pain pump") == []

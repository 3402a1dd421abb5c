import json
import re
import sqlite3
import tarfile
from contextlib import closing

import psycopg
import pytest

from tests.support.app_instance import AppInstance, PageClient, wait_until

VERDICT = {"kind": "new", "name": "pain pump", "token": "first"}


@pytest.fixture(scope="module")
def backed_up_site(tmp_path_factory):
    """A site that is serving, with the demo, one verdict, and its backup in `.file`."""
    with closing(AppInstance(tmp_path_factory.mktemp("source"))) as site:
        site.start_server("--processes", 1)
        admin = PageClient(site).sign_up(site.get_setup_link(), "admin")
        admin.post("/demo/")
        admin.wait_for_page_jobs("/p/1/")
        admin.post("/p/1/cards/1/verdict/", json=VERDICT)
        site.file = site.home.parent / "backup.tar"
        site.run_command("backup", site.file)
        yield site


def read_archive(file):
    with tarfile.open(file) as archive:
        members = [member for member in archive if not re.search("backup|removals", member.name)]
        contents = {member.name: archive.extractfile(member).read() for member in members}
    tables = {name: [*map(json.loads, rows.splitlines())] for name, rows in contents.items() if "tables/" in name}
    return contents | tables


def test_restore_moves_site_from_sqlite_to_postgresql(backed_up_site, team_site, tmp_path):
    killed_restore = team_site.start_command("restore", backed_up_site.file)
    with psycopg.connect(team_site.environment["DATABASE_URL"], autocommit=True) as database:
        wait_until(lambda: database.execute("select to_regclass('auth_user')").fetchone()[0])
    killed_restore.kill()
    killed_restore.wait()
    assert "admin (admin)" in team_site.run_command("restore", backed_up_site.file).stdout
    assert not list(team_site.home.glob("tmp/sensewright-*"))
    team_site.run_command("backup", tmp_path / "again.tar")
    assert read_archive(tmp_path / "again.tar") == read_archive(backed_up_site.file)

    team_site.start_server("--no-worker")
    admin = PageClient(team_site)
    admin.get("/sign-in/")
    admin.post("/sign-in/", username="admin", password=PageClient.PASSWORD)
    assert "<mark>PCA</mark>" in admin.get("/p/1/review/").text
    response = admin.post("/p/1/cards/2/verdict/", json={**VERDICT, "name": "another"}).json()
    assert {"pain pump", "another"} <= {sense["label"] for sense in response["senses"]}


def test_restore_rejects_nonempty_database_and_truncated_archive(backed_up_site, site, tmp_path):
    assert "in use" in backed_up_site.run_command("restore", backed_up_site.file, check=False).stderr
    with tarfile.open(backed_up_site.file) as archive:
        member_offset = archive.getmembers()[-3].offset
    (tmp_path / "cut.tar").write_bytes(backed_up_site.file.read_bytes()[:member_offset])
    assert "not a whole" in site.run_command("restore", tmp_path / "cut.tar", check=False).stderr
    assert not (site.home / "corpora").exists()


def test_upgrade_backs_up_first_and_rejects_newer_data_unmodified(backed_up_site, site, tmp_path):
    def execute_sql(*statements):
        with closing(sqlite3.connect(site.home / "sensewright.sqlite3")) as database, database:
            for statement in statements:
                database.execute(statement)

    site.run_command("restore", backed_up_site.file)
    execute_sql("drop table django_session", "delete from django_migrations where app = 'sessions'")
    site.run_command("export", tmp_path / "inventory.csv", "--project", "Demo")
    (upgrade_backup,) = (site.home / "backups").iterdir()
    assert read_archive(upgrade_backup) == read_archive(backed_up_site.file)

    execute_sql("insert into django_migrations (app, name, applied) values ('inventory', '9999_later', '2030-01-01')")
    expected_bytes = (site.home / "sensewright.sqlite3").read_bytes()
    assert "A newer Sensewright" in site.run_command("serve", check=False).stderr
    assert (site.home / "sensewright.sqlite3").read_bytes() == expected_bytes

"""Backups and restores in this process. A restore replaces the test database's tables."""

import json
import shutil
import tarfile
from argparse import Namespace
from dataclasses import replace
from itertools import count

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from curator.cli.commands import restore as restore_command
from curator.config.backup_register import list_registered_backups, update_register
from curator.contexts.deleted_documents import DeletedDocumentFilter
from curator.deletion.replay import replay_deletions
from curator.deletion.services import find_affected_backups, find_deletion_targets, start_deletion
from curator.imports.services import import_corpus
from curator.operations.backup import write
from curator.operations.backup.removal_log import LOG_FILE_PATTERN
from curator.operations.backup.restore import restore_backup
from curator.operations.backup.write import write_backup
from curator.operations.upgrade import upgrade_database
from induction.index import Index
from induction.storage.temporary_files import LOCK_SUFFIX
from inventory.actions.members import create_invitation, issue_password_reset, set_role
from inventory.actions.projects import create_project
from inventory.actions.tokens import create_token
from inventory.actor import Actor
from inventory.models import Corpus, Invitation, Membership, PasswordReset, Project, Role, Token
from sensewright.errors import UserError
from sensewright.records import Document
from tests.support.projects import run_queued_jobs


def get_note_text(patient):
    return f"The PCA pump of Surname{patient} was started."


class SiteDriver:
    """Acts as the operator of the current site, which has one project with the corpus `notes`."""

    def __init__(self, settings, directory, capsys):
        self.settings, self.directory, self.capsys, self.counter = settings, directory, capsys, count()
        self.archive = directory / "storage" / "nightly.tar"
        self.archive.parent.mkdir()

    @property
    def actor(self):
        return Actor.for_operator(Project.objects.get())

    def switch_to_empty_site(self):
        call_command("flush", interactive=False)
        self.settings.HOME = self.directory / f"home-{next(self.counter)}"
        self.settings.HOME.mkdir()

    def create_site(self):
        self.switch_to_empty_site()
        project = create_project(User.objects.create_superuser("ada"), "Cardiology").project
        for username in ("ben", "cleo"):
            project.memberships.create(user=User.objects.create_user(username), role=Role.ADJUDICATOR)
        self.import_patients("MRN-A", "MRN-B", "MRN-C")

    def import_patients(self, *patients):
        file = self.directory / "extract.jsonl"
        rows = (
            {"id": f"note-{patient}", "patient_id": patient, "text": get_note_text(patient)} for patient in patients
        )
        file.write_text("\n".join(map(json.dumps, rows)))
        import_corpus(self.actor, [file], "notes")
        run_queued_jobs()

    def delete_patient(self, patient):
        start_deletion(self.actor, find_deletion_targets(self.actor, None, patient))
        run_queued_jobs()

    def change_role(self, username, role):
        set_role(self.actor, Membership.objects.get(user__username=username), role)

    def restore(self, archive=None, removal_log=None, admin=None):
        """Restore into an empty site, and return the command's output."""
        self.switch_to_empty_site()
        restore_command.run_command(Namespace(file=archive or self.archive, removal_log=removal_log, admin=admin))
        return self.capsys.readouterr().out

    def get_patients(self):
        index = Index(Corpus.objects.get().directory)
        return [patient for patient in index.read_column("patient", range(index.document_count)) if patient]

    def get_roles(self):
        return dict(Membership.objects.values_list("user__username", "role"))


@pytest.fixture
def driver(transactional_db, settings, tmp_path, capsys, monkeypatch):
    """A site with three patients and three members, backed up to `driver.archive`."""
    monkeypatch.setattr(restore_command, "exit_on_termination_signals", lambda: None)
    driver = SiteDriver(settings, tmp_path, capsys)
    driver.create_site()
    write_backup(driver.archive)
    return driver


def find_files_containing(directory, text):
    return [path for path in directory.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_backup_command_refuses_a_missing_site_and_creates_nothing(site, tmp_path):
    archive = tmp_path / "nightly.tar"
    assert "SENSEWRIGHT_HOME" in site.run_command("backup", archive, check=False).stderr
    assert not site.home.exists()
    site.home.mkdir()
    (site.home / "secret-key").write_text("a site whose DATABASE_URL is not set")
    assert "DATABASE_URL" in site.run_command("backup", archive, check=False).stderr
    assert not archive.exists()
    assert not (site.home / "sensewright.sqlite3").exists()


def test_backup_replaces_only_a_backup_of_the_same_site(driver):
    write_backup(driver.archive)
    other_file = driver.archive.with_name("thesis.docx")
    other_file.write_text("not a backup")
    driver.create_site()
    for file, message in ((driver.archive, "another site"), (other_file, "not a whole")):
        expected = file.read_bytes()
        with pytest.raises(UserError, match=message):
            write_backup(file)
        assert file.read_bytes() == expected
    assert list_registered_backups() == []


def test_backup_keeps_the_archive_when_any_index_file_is_missing(driver):
    expected, index_directory = driver.archive.read_bytes(), Corpus.objects.get().directory
    paths = [path for path in index_directory.rglob("*") if path.is_file() and path.suffix != ".lock"]
    assert len(paths) >= 5
    for path in (*paths, index_directory):
        moved = path.rename(driver.directory / "moved")
        with pytest.raises(UserError, match="missing"):
            write_backup(driver.archive, allow_incomplete=True)
        moved.rename(path)
    assert driver.archive.read_bytes() == expected
    assert len(list_registered_backups()) == 1
    assert not list(driver.archive.parent.glob("*.draft*"))
    shutil.rmtree(index_directory)
    assert write_backup(driver.archive.with_name("rest.tar"), allow_incomplete=True)


def test_backup_stores_uploaded_vectors_of_any_name_and_removes_version_1_drafts(driver, settings):
    (settings.HOME / "vectors" / "1").mkdir(parents=True)
    (settings.HOME / "vectors" / "1" / "words.work").write_text("1 1\npca 1")
    draft = driver.archive.with_name("nightly.tar.0123abcd.draft")
    draft.write_text(get_note_text("MRN-A"))
    write_backup(driver.archive)
    assert not draft.exists()
    with tarfile.open(driver.archive) as archive:
        assert "files/vectors/1/words.work" in archive.getnames()


def test_backup_unregisters_a_killed_backup_but_not_a_moved_one(driver):
    killed_archive, next_archive = driver.archive.with_name("mon.tar"), driver.archive.with_name("tue.tar")
    update_register([replace(list_registered_backups()[0], file=str(killed_archive), is_pending=True)])
    for suffix in ("", LOCK_SUFFIX):
        driver.archive.with_name(f"mon.tar.0123abcd.draft{suffix}").touch()
    driver.archive.unlink()
    write_backup(next_archive)
    assert not list(driver.archive.parent.glob("mon.tar*"))
    assert [backup.file for backup in list_registered_backups()] == [str(driver.archive), str(next_archive)]


def test_backup_that_overlaps_a_deletion_is_listed_and_omits_the_text(driver, monkeypatch):
    archive, list_files, listed_files = driver.archive.with_name("second.tar"), write.list_files, []

    def delete_then_list_files(root):
        if not listed_files:  # the corpus has been copied
            parts = find_deletion_targets(driver.actor, None, "MRN-A")
            listed_files.extend(backup.file for backup in find_affected_backups(parts))
            driver.delete_patient("MRN-A")
        return list_files(root)

    monkeypatch.setattr(write, "list_files", delete_then_list_files)
    write_backup(archive)
    assert str(archive) in listed_files
    assert b"MRN-A" not in archive.read_bytes()
    assert b"MRN-B" in archive.read_bytes()


def test_restore_applies_later_removals_and_drops_credentials(driver, settings):
    admin = Actor(driver.actor.project, User.objects.get(username="ada"), Role.ADMIN)
    create_token(admin.user, "script")
    create_invitation(admin, Role.ADMIN)
    issue_password_reset(admin, Membership.objects.get(user__username="ben"))
    write_backup(driver.archive)
    driver.import_patients("MRN-D")
    for patient in ("MRN-A", "MRN-D", "MRN-C"):
        driver.delete_patient(patient)
    driver.change_role("ben", None)
    driver.change_role("cleo", Role.VIEWER)
    shutil.rmtree(settings.HOME)
    (mirror,) = driver.archive.parent.glob(LOG_FILE_PATTERN)
    assert not any(text in mirror.read_text() for text in ("MRN-", "Surname", "extract", '"cleo"'))

    for _ in range(2):
        output = driver.restore()
        assert "ada (admin), cleo (viewer)" in output
        assert "must be repeated" not in output
        assert driver.get_patients() == ["MRN-B"]
        assert find_files_containing(settings.HOME, "MRN-A") == []
        assert not any(model.objects.exists() for model in (Token, Invitation, PasswordReset))
        notes = [Document("", get_note_text(patient), patient=patient) for patient in ("MRN-A", "MRN-B", "MRN-D")]
        assert DeletedDocumentFilter(driver.actor.project).find_deleted(notes) == [True, False, True]


def test_restore_without_a_log_says_so_and_a_diverged_site_keeps_its_own_documents(driver, settings):
    driver.import_patients("MRN-D")
    driver.delete_patient("MRN-D")
    driver.delete_patient("MRN-A")
    old_home = settings.HOME.rename(driver.directory / "old-disk")
    moved_archive = driver.archive.rename(driver.directory / "nightly.tar")
    assert "must be repeated" in driver.restore(moved_archive)
    driver.import_patients("MRN-E")  # gets the document number of MRN-D
    write_backup(moved_archive)

    assert "Kept 1 of the documents" in driver.restore(moved_archive, removal_log=old_home)
    assert driver.get_patients() == ["MRN-B", "MRN-C", "MRN-E"]
    with pytest.raises(UserError, match="no removal log"):
        driver.restore(moved_archive, removal_log=settings.HOME / "corpora")


def test_restore_keeps_a_member_who_rejoined_and_completes_a_queued_deletion(driver):
    driver.change_role("ben", None)
    driver.actor.project.memberships.create(user=User.objects.get(username="ben"), role=Role.ANNOTATOR)
    start_deletion(driver.actor, find_deletion_targets(driver.actor, None, "MRN-B"))
    write_backup(driver.archive)
    driver.restore()
    assert driver.get_roles()["ben"] == Role.ANNOTATOR
    assert driver.get_patients() == ["MRN-A", "MRN-C"]


def test_unfinished_restore_blocks_other_commands_and_can_be_repeated(driver, settings):
    driver.change_role("ben", Role.ADMIN)
    driver.change_role("ada", None)
    start_deletion(driver.actor, find_deletion_targets(driver.actor, Corpus.objects.get()))
    run_queued_jobs()
    with pytest.raises(UserError, match="--admin USERNAME"):
        driver.restore()
    with pytest.raises(UserError, match="has not finished"):
        upgrade_database()
    restore_backup(driver.archive, replay_deletions, admin="ben")
    upgrade_database()
    assert driver.get_roles() == {"ben": Role.ADMIN, "cleo": Role.ADJUDICATOR}
    assert Corpus.objects.get().deleted_at
    assert find_files_containing(settings.HOME, "Surname") == []

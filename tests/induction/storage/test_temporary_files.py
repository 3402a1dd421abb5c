import subprocess
import sys

from induction.storage.atomic_write import write_atomically
from induction.storage.temporary_files import create_temporary_directory, remove_abandoned_files

OWNER_SCRIPT = """
import pathlib, sys
from induction.storage.temporary_files import create_temporary_directory
from induction.storage.atomic_write import write_atomically
parent = pathlib.Path(sys.argv[1])
with create_temporary_directory(parent) as directory, write_atomically(parent / "export.csv") as path:
    (directory / "index").write_text("note text")
    path.write_text("note text")
    print(flush=True)
    sys.stdin.read()
"""


def test_temporary_files_are_removed_only_after_their_owner_is_killed(tmp_path):
    user_directory = tmp_path / "sensewright-results"
    user_directory.mkdir()
    command = [sys.executable, "-c", OWNER_SCRIPT, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        paths_in_use = set(tmp_path.rglob("*"))
        remove_abandoned_files(tmp_path)
        assert set(tmp_path.rglob("*")) == paths_in_use
        owner.kill()
    assert list(tmp_path.glob("*.draft"))
    with create_temporary_directory(tmp_path) as directory:
        assert directory.stat().st_mode & 0o077 == 0
    assert list(tmp_path.iterdir()) == [user_directory]


def test_write_atomically_leaves_only_its_output(tmp_path):
    with write_atomically(tmp_path / "output") as temporary_path:
        temporary_path.write_text("content")
    assert [path.name for path in tmp_path.iterdir()] == ["output"]

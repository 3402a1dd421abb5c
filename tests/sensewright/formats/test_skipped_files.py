import pytest

from sensewright.formats.options import ReadReport
from tests.sensewright.formats.samples import build_tar, build_zip, load_texts

NOTE_NAMES = ["Readmeadow_J.txt", "a.txt", "license_renewal_exam.txt", "readme_smith.txt"]
SKIPPED_NAMES = [".hidden/b.txt", "LICENSE", "README_data.txt", "SHA256SUMS.txt", "a.md5", "readme.md"]


@pytest.mark.parametrize("pack", [None, build_zip, build_tar])
def test_every_member_is_read_or_named(write_file, tmp_path, pack):
    members = dict.fromkeys((*NOTE_NAMES, *SKIPPED_NAMES), "Seen today.")
    if pack:
        write_file("notes", pack(members))
    else:
        for name, text in members.items():
            write_file(f"notes/{name}", text)
    report = ReadReport()
    assert [f"{name}.txt" for name in load_texts(tmp_path / "notes", report=report)] == NOTE_NAMES
    assert [note.partition(":")[0] for note in report.format_notes()] == [
        f"Skipped notes/{name}" for name in SKIPPED_NAMES
    ]


def test_unfollowed_links_are_named(write_file, tmp_path):
    write_file("notes/a.txt", "Seen today.")
    (tmp_path / "notes/broken").symlink_to("missing")
    (tmp_path / "notes/directory").symlink_to(write_file("other/b.txt", "Seen again.").parent)
    report = ReadReport()
    assert list(load_texts(tmp_path / "notes", report=report)) == ["a"]
    assert [note.partition(":")[0] for note in report.skipped] == ["notes/broken", "notes/directory"]

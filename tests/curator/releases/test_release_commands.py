import json
from contextlib import closing

from tests.support.app_instance import AppInstance


def test_release_can_be_exported_after_backup_and_restore(site, tmp_path):
    project_option = ("--project", "Notes")
    (tmp_path / "concepts.tsv").write_text("id\tname\nC0000001\troom air\n")
    (tmp_path / "senses.csv").write_text("term,sense,cui\nRA,,C0000001\n")
    assert "1 concept" in site.run_command("import", "vocabulary", tmp_path / "concepts.tsv", *project_option).stdout
    site.run_command("import", "inventory", tmp_path / "senses.csv", *project_option)
    assert site.run_command("release", *project_option).stdout.startswith("Notes, release 1, was made on")
    site.run_command("backup", tmp_path / "backup.tar")
    (tmp_path / "restored").mkdir()
    with closing(AppInstance(tmp_path / "restored")) as restored_instance:
        restored_instance.run_command("restore", tmp_path / "backup.tar")
        restored_instance.run_command("export", tmp_path / "kb.jsonl", "--release", "latest", *project_option)
    assert json.loads((tmp_path / "kb.jsonl").read_text())["canonical_name"] == "room air"

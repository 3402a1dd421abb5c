from curator.projects.job_handlers import DEMO_DIRECTORY


def test_packages_in_working_directory_are_not_imported(site, tmp_path, monkeypatch):
    working_directory = tmp_path / "analysis"
    for package in ("induction", "numpy", "pyarrow"):
        (working_directory / package).mkdir(parents=True)
        (working_directory / package / "__init__.py").write_text("raise SystemExit('Imported a shadowing package.')")
    monkeypatch.chdir(working_directory)
    result = site.run_command("import", "corpus", DEMO_DIRECTORY / "corpus.jsonl", "--project", "Demo")
    assert "The corpus has gained" in result.stdout

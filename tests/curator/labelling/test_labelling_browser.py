import json
import os
import subprocess
import sys
import tomllib
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from tests.support.browser import create_account, open_demo_review
from tests.support.paths import REPOSITORY_ROOT

SENSE = "patient-controlled analgesia"
NOTE = "Pain is controlled with the morphine PCA pump. The bolus dose and lockout stay. The RA is dilated."
SPACY_SCRIPT = """
import json, sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("sensewright", config={"model": sys.argv[1]})
doc = nlp(sys.argv[2])
print(json.dumps([span.label_ for span in doc.spans["senses"]]))
assert not {"django", "sklearn", "curator"} & set(sys.modules)
"""


def build_installed_environment(directory):
    """Return environment variables that give the checkout the entry points of its wheel."""
    groups = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    (dist_info := directory / "sensewright-0.dist-info").mkdir()
    (dist_info / "METADATA").write_text("Name: sensewright\nVersion: 0\n")
    (dist_info / "entry_points.txt").write_text(
        f"[spacy_factories]\nsensewright = {groups['spacy_factories']['sensewright']}"
    )
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [directory, REPOSITORY_ROOT]))}


def test_accepted_sense_labels_text_identically_in_page_and_spacy(site, new_page, tmp_path):
    site.start_server()
    page = new_page()
    create_account(page, site.get_setup_link(), "first-admin")
    open_demo_review(page)
    while SENSE not in page.locator(".card:visible h2").first.inner_text():
        page.keyboard.press("s")
    page.keyboard.type("n\n")
    expect(page.locator("#progress-text")).to_contain_text("1 of")

    page.get_by_role("link", name="Inventory", exact=True).click()
    page.get_by_role("link", name="Releases").click()
    page.get_by_role("button", name="Make a release").click()
    page.get_by_role("link", name="Label", exact=True).click()
    page.get_by_label("Text", exact=True).fill(NOTE)
    expect(page.locator(".answer")).to_have_text([SENSE, "too few contexts to tell"])
    expect(page.locator("#label-1")).to_contain_text("pump")
    page_answers = page.locator(".answer").all_inner_texts()

    page.get_by_role("link", name="Model", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export the model").click()
    site.run_command("export", "model", tmp_path / "by-command", "--project", "Demo")
    assert (tmp_path / "by-command").read_bytes() == download.value.path().read_bytes()
    assert "Traceback" not in site.log_path.read_text()

    if not find_spec("spacy"):
        pytest.skip("spaCy is not installed")
    command = [sys.executable, "-c", SPACY_SCRIPT, download.value.path(), NOTE]
    process = subprocess.run(
        command, env=build_installed_environment(tmp_path), cwd=tmp_path, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr
    assert json.loads(process.stdout) == page_answers

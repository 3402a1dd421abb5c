import json
import re
import shlex
import subprocess
import sys

from curator.projects.job_handlers import DEMO_DIRECTORY
from tests.support.app_instance import MANAGE_COMMAND, PageClient
from tests.support.paths import REPOSITORY_ROOT

PAGES = [REPOSITORY_ROOT / "README.md", *sorted((REPOSITORY_ROOT / "docs").glob("*.md"))]
# Parses each line as its command would, and runs none.
PARSE_SCRIPT = """
import shlex, sys, django
django.setup()
from curator import cli
for line in sys.stdin:
    words = shlex.split(line, comments=True)
    command = cli.find_command(words)
    if command:
        cli.load_command(command)[1].parse_args(words[len(command.split()):])
    else:
        assert words[0] in cli.DJANGO_COMMANDS, line
"""


def test_tutorial_commands_run_on_pubmed_file(site, tmp_path):
    texts = [json.loads(line)["text"] for line in (DEMO_DIRECTORY / "corpus.jsonl").read_bytes().splitlines()]
    records = (f"PMID- {number}\nTI  - A title.\nAB  - {text}\n\n" for number, text in enumerate(texts, 1))
    (tmp_path / "pubmed.txt").write_text("".join(records), encoding="utf-8")
    blocks = re.findall(
        r"```sh\n(.*?)```", (REPOSITORY_ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"), re.DOTALL
    )

    def run_block(block):
        script = f'sensewright() {{ {shlex.join(MANAGE_COMMAND)} "$@"; }}\n' + block.replace(
            "source .venv/bin/activate", ""
        )
        return subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=site.environment, text=True)

    in_project, after_review, without_project = blocks
    assert "cards for 1 of 1 terms" in run_block(in_project)
    site.start_server("--no-worker")
    verdict = {"kind": "new", "name": "pain pump", "token": "one"}
    PageClient(site).sign_up(site.get_setup_link(), "admin").post("/p/1/cards/1/verdict/", json=verdict)
    run_block(after_review)
    assert "pain pump" in (tmp_path / "inventory.csv").read_text(encoding="utf-8")
    assert "patient-controlled analgesia" in run_block(without_project)


def test_documented_command_lines_parse(site):
    command_lines = [
        re.split(r" [>|] ", line)[0]
        for page in PAGES
        for line in re.findall(r"(?m)^(?:    )?sensewright (.*)", page.read_text(encoding="utf-8").replace("\\\n", ""))
        if "[" not in line
    ]
    assert len(command_lines) > 20
    environment = {**site.environment, "DJANGO_SETTINGS_MODULE": "curator.settings"}
    subprocess.run(
        [sys.executable, "-c", PARSE_SCRIPT],
        input="\n".join(command_lines),
        env=environment,
        text=True,
        cwd=REPOSITORY_ROOT,
        check=True,
    )


def test_relative_doc_links_resolve():
    links = [
        (page.name, page.parent / target)
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(name, target.name) for name, target in links if not target.exists()] == []

"""A full disk, a quota or a file size limit gives one line that names the cause."""

import errno
import logging
import os
import resource
import subprocess
import sys
from functools import partial

import pytest

from curator.config.log_formatter import PrivateFormatter
from curator.imports.services import import_inventory
from curator.projects.job_handlers import DEMO_DIRECTORY
from tests.support.projects import run_queued_jobs

CAUSES = [(errno.ENOSPC, "is full"), (errno.EDQUOT, "quota"), (errno.EFBIG, "ulimit -f")]


def raise_os_error(code, *_):
    raise OSError(code, os.strerror(code))


@pytest.mark.parametrize(("code", "cause"), CAUSES)
def test_job_page_and_log_name_the_cause(team, monkeypatch, caplog, code, cause):
    monkeypatch.setattr("curator.imports.job_handlers.inventory.read_inventory", partial(raise_os_error, code))
    job = import_inventory(team.admin.actor, [DEMO_DIRECTORY / "inventory.csv"])
    run_queued_jobs()
    job.refresh_from_db()
    assert cause in job.error

    monkeypatch.setattr("curator.accounts.views.tokens.create_token", partial(raise_os_error, code))
    team.admin.client.raise_request_exception = False
    assert cause in team.admin.client.post("/tokens/").text
    [record] = [record for record in caplog.records if record.levelno >= logging.ERROR]
    [line] = PrivateFormatter().format(record).splitlines()
    assert cause in line


def test_commands_print_one_line_under_a_file_size_limit(tmp_path):
    def run_command(*arguments, max_bytes=resource.RLIM_INFINITY):
        return subprocess.run(
            [sys.executable, "-B", "-c", "from curator.cli import main; main()", *arguments, "--project", "P"],
            env=os.environ | {"SENSEWRIGHT_HOME": str(tmp_path / "home")},
            preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (max_bytes, max_bytes)),
            capture_output=True,
            text=True,
            timeout=120,
        )

    inventory = tmp_path / "inventory.csv"
    inventory.write_text("term,name\n" + "".join(f"T{n},{os.urandom(300).hex()}\n" for n in range(300)))
    assert run_command("import", "inventory", inventory).returncode == 0
    for arguments in (
        ["release"],
        ["export", tmp_path / "out.xlsx"],
        ["import", "corpus", DEMO_DIRECTORY / "corpus.jsonl"],
    ):
        result = run_command(*arguments, max_bytes=50_000)
        [line] = result.stderr.splitlines()
        assert result.returncode == 1
        assert "ulimit -f" in line
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "inventory.csv"]

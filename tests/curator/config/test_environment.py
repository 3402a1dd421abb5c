import os
import subprocess
import sys

import pytest

from curator.config import environment
from sensewright.errors import UserError


@pytest.mark.parametrize(
    "value", ["nonsense", "mysql://u:hunter2@h/n", "postgresql://u:hunter2/x@h/n", "postgresql://u:hunter2@h"]
)
def test_invalid_database_url_error_omits_password(monkeypatch, value):
    monkeypatch.setenv("DATABASE_URL", value)
    with pytest.raises(UserError, match="DATABASE_URL") as raised:
        environment.get_database_settings()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("value", ["example.org", "https://", "https://h:port", "https://h/app", "https://[h"])
def test_invalid_public_url_error_names_the_variable(monkeypatch, value):
    monkeypatch.setenv("SENSEWRIGHT_URL", value)
    with pytest.raises(UserError, match="SENSEWRIGHT_URL"):
        environment.get_public_url()


@pytest.mark.parametrize("value", ["2h", "0", "-1", "nan", "inf"])
def test_get_positive_number_rejects_invalid_values(monkeypatch, value):
    monkeypatch.setenv("SENSEWRIGHT_IDLE_MINUTES", value)
    with pytest.raises(UserError, match="SENSEWRIGHT_IDLE_MINUTES"):
        environment.get_positive_number("SENSEWRIGHT_IDLE_MINUTES", 120)


def run_python(code, data_directory, **variables):
    variables |= {"SENSEWRIGHT_HOME": str(data_directory), "DJANGO_SETTINGS_MODULE": "curator.settings"}
    command = [sys.executable, "-c", code, "doctor"]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def test_command_reports_invalid_variable_without_traceback(tmp_path):
    result = run_python("from curator.cli import main; main()", tmp_path, REDIS_URL="localhost:6379")
    assert result.stderr.startswith("sensewright: REDIS_URL must")


def test_rediss_url_requires_valid_certificate(tmp_path):
    code = (
        "import django; django.setup(); from curator.jobs.tasks import app;"
        "print(app.connection_for_write().ssl['ssl_cert_reqs'].name)"  # it does not connect
    )
    assert run_python(code, tmp_path, REDIS_URL="rediss://127.0.0.1").stdout.strip() == "CERT_REQUIRED"

"""Fixtures that start Sensewright, PostgreSQL and Redis on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
import redis

from tests.support.app_instance import AppInstance, find_free_port, wait_until


class Service:
    """A server that a test can stop and start again."""

    def __init__(self, command, health_check, stop_signal, **options):
        self.command, self.health_check, self.stop_signal, self.options = (command, health_check, stop_signal, options)
        self.start()

    def start(self):
        output_options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command, **output_options | self.options)
        wait_until(self.health_check)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)


@pytest.fixture(scope="session")
def postgres():
    debian_executables = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = (
        debian_executables[-1]
        if debian_executables
        else shutil.which("initdb") or pytest.skip("PostgreSQL is not installed")
    )
    # PostgreSQL cannot run as root, and its user cannot access pytest's temporary directories.
    user_options = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as data_directory:
        if user_options:
            shutil.chown(data_directory, "postgres")
        init_command = [initdb, "-D", data_directory, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(init_command, check=True, capture_output=True, **user_options)
        port = find_free_port()
        url = f"postgresql://postgres@127.0.0.1:{port}"
        command = [
            Path(initdb).with_name("postgres"),
            "-D",
            data_directory,
            "-p",
            str(port),
            "-h",
            "127.0.0.1",
            "-k",
            "",
        ]
        service = Service(command, lambda: psycopg.connect(url).close() is None, signal.SIGINT, **user_options)
        service.url = url
        yield service
        service.stop()


@pytest.fixture
def database_url(postgres):
    name = f"test_{uuid4().hex}"
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres.url}/{name}"


@pytest.fixture
def broker(tmp_path):
    executable, port = shutil.which("redis-server") or pytest.skip("Redis is not installed"), find_free_port()
    command = [executable, "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    service = Service(command, redis.Redis("127.0.0.1", port).ping, signal.SIGKILL, cwd=tmp_path)
    service.url = f"redis://127.0.0.1:{port}/0"
    yield service
    service.stop()


@pytest.fixture
def site(tmp_path):
    """An instance with default settings: SQLite and no broker."""
    instance = AppInstance(tmp_path / "site")
    yield instance
    instance.close()


@pytest.fixture
def team_site(tmp_path, database_url, broker):
    """An instance on PostgreSQL and Redis."""
    instance = AppInstance(tmp_path / "team-site", DATABASE_URL=database_url, REDIS_URL=broker.url)
    yield instance
    instance.close()

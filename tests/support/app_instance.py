"""A Sensewright instance on loopback, for benchmarks and tests."""

import os
import re
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress

import psutil
import psycopg
import redis
import requests

from tests.support.paths import REPOSITORY_ROOT

MANAGE_COMMAND = [sys.executable, str(REPOSITORY_ROOT / "manage.py")]


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout_seconds=120, poll_seconds=0.05):
    """Poll `condition` and return its first truthy value. A connection error counts as false."""
    deadline = time.monotonic() + timeout_seconds
    while time.monotonic() < deadline:
        with suppress(OSError, redis.ConnectionError, psycopg.OperationalError):
            if value := condition():
                return value
        time.sleep(poll_seconds)
    raise TimeoutError(f"The condition was still false after timeout_seconds={timeout_seconds}.")


class AppInstance:
    """A data directory, with the commands and servers that run on it."""

    def __init__(self, directory, **environment):
        directory.mkdir(parents=True, exist_ok=True)
        self.home, self.log_path, self.processes = directory / "home", directory / "output.log", []
        self.environment = {**os.environ, "SENSEWRIGHT_HOME": str(self.home), **environment}

    def run_command(self, *arguments, check=True):
        command = [*MANAGE_COMMAND, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert not check or result.returncode == 0, result.stderr
        return result

    def run_python(self, code):
        """Run `code` in the Django shell, with the models imported, and return its standard output."""
        return self.run_command("shell", "--verbosity=0", "--command", code).stdout.strip()

    def start_command(self, *arguments):
        with self.log_path.open("a") as log:
            command = [*MANAGE_COMMAND, *map(str, arguments)]
            self.processes.append(psutil.Popen(command, env=self.environment, stdout=log, stderr=log))
        return self.processes[-1]

    def start_server(self, *options, port=None):
        self.port = port or find_free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        server = self.start_command("serve", "--port", self.port, *options)
        wait_until(lambda: urllib.request.urlopen(f"{self.url}/healthz").status == 200)
        return server

    def get_setup_link(self):
        return re.findall(r"https?://\S+/setup/\S+", self.log_path.read_text())[-1]

    def close(self):
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                process.wait(30)


class PageClient:
    """An HTTP session that requests pages without a browser."""

    PASSWORD = "correct horse battery"

    def __init__(self, site):
        self.site, self.session = site, requests.Session()

    def get(self, path, **query):
        return self._check_status(self.session.get(self._build_url(path), params=query))

    def post(self, path, files=None, json=None, **data):
        headers = {"X-CSRFToken": self.session.cookies["sensewright_csrf"], "Origin": self.site.url}
        return self._check_status(self.session.post(self._build_url(path), data, json, files=files, headers=headers))

    def sign_up(self, link, username):
        """Create the account `username` through `link`, a setup or invitation link."""
        self.get(link)
        self.post(link, username=username, password1=self.PASSWORD, password2=self.PASSWORD)
        return self

    def wait_for_page_jobs(self, path):
        """Poll the jobs on the page at `path`, assert that the latest did not fail, and return the page."""
        for job_url in re.findall(r'hx-get="(\S+/jobs/\d+/)"', self.get(path).text):
            while self.get(job_url).status_code == 200:
                time.sleep(0.2)
        page = self.get(path)
        latest_states = re.findall(r'class="badge (done|failed)"', page.text)[:1]
        assert latest_states != ["failed"], f"A job on {path} failed."
        return page

    def _build_url(self, path):
        return path if path.startswith("http") else self.site.url + path

    @staticmethod
    def _check_status(response):
        response.raise_for_status()
        return response

"""An HTTP client that uses only the sign-in page, the token page and the documented API."""

import re

import requests

from tests.support.app_instance import PageClient, wait_until

ACTIVE_JOB_STATES = ("queued", "running", "waiting")


class Client(PageClient):
    """One user's login session and API token. API paths are relative to `/api/`."""

    def __init__(self, site, token=None):
        super().__init__(site)
        self.token = token

    def sign_in(self, username):
        self.get("/sign-in/")
        response = self.post("/sign-in/", username=username, password=self.PASSWORD)
        assert "/sign-in/" not in response.url, f"The password of '{username}' was rejected."
        return self

    def create_token(self, name):
        self.token = re.search(r'id="secret" value="([^"]+)"', self.post("/tokens/", name=name).text)[1]
        return self

    def send_request(self, method, path, body=None, **options):
        """Return the response, whatever its status."""
        headers = {"Authorization": f"Bearer {self.token}"}
        return requests.request(method, f"{self.site.url}/api/{path}", json=body, headers=headers, **options)

    def call_api(self, method, path, body=None, **options):
        """Return the JSON body of a successful response, or None if it is empty."""
        response = self.send_request(method, path, body, **options)
        assert response.ok, f"{method} {path} returned {response.status_code}: {response.text}"
        return response.json() if response.content else None

    def list_items(self, path):
        return self.call_api("GET", path, params={"limit": 500})["items"]

    def wait_for_jobs(self, project_path):
        """Wait until the project has no active job, and assert that no job has failed."""
        path = f"{project_path}/jobs"
        wait_until(
            lambda: not any(job["state"] in ACTIVE_JOB_STATES for job in self.list_items(path)), poll_seconds=0.5
        )
        failed_jobs = [job for job in self.list_items(path) if job["state"] == "failed"]
        assert not failed_jobs, failed_jobs

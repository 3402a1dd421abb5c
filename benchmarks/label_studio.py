"""Runs a separate Label Studio installation on loopback, with telemetry and version checks disabled."""

import os
import subprocess
import urllib.request
from pathlib import Path

from playwright.sync_api import Page

from tests.support.app_instance import PageClient, find_free_port, wait_until

EMAIL = "reviewer@example.org"
OFFLINE_ENVIRONMENT = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
LABEL_CONFIG = """
<View>
  <View className="card-number"><Header value="$number"/></View>
  <Text name="card" value="$text"/>
  <Choices name="verdict" toName="card" showInline="true">
    <Choice value="Unclear" hotkey="1"/><Choice value="New"/><Choice value="Overlaps"/>
    <Choice value="Not a sense"/>
  </Choices>
</View>
"""


class LabelStudio:
    def __init__(self, executable: Path, data_directory: Path) -> None:
        data_directory.mkdir()
        port = find_free_port()
        self.url = f"http://127.0.0.1:{port}"
        # Start from a minimal environment, so that no inherited variable overrides the offline settings.
        environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        environment |= {
            **OFFLINE_ENVIRONMENT,
            "HOME": str(data_directory),
            "LABEL_STUDIO_BASE_DATA_DIR": str(data_directory),
        }
        command = [str(executable.resolve()), "start", "--no-browser", "--internal-host", "127.0.0.1"]
        command += ["--port", str(port), "--username", EMAIL, "--password", PageClient.PASSWORD]
        with (data_directory / "output.log").open("w") as log:
            self.process = subprocess.Popen(command, env=environment, cwd=data_directory, stdout=log, stderr=log)

    def wait_until_ready(self) -> None:
        wait_until(lambda: urllib.request.urlopen(f"{self.url}/health").status == 200, timeout_seconds=300)

    def start_labelling(self, page: Page, cards: list[str]) -> None:
        """Create one task per item of `cards`, and open "Label All Tasks" in `page`."""
        page.goto(f"{self.url}/user/login/")
        page.locator("#email").fill(EMAIL)
        page.locator("#password").fill(PageClient.PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        form = {"title": "Cards", "label_config": LABEL_CONFIG}
        self.project_id = page.request.post(f"{self.url}/api/projects/", data=form).json()["id"]
        tasks = [{"number": f"Card {number}", "text": text} for number, text in enumerate(cards)]
        assert page.request.post(f"{self.url}/api/projects/{self.project_id}/import", data=tasks).ok
        page.goto(f"{self.url}/projects/{self.project_id}/data")
        page.get_by_role("button", name="Label All Tasks").click()

    def count_annotations(self, page: Page) -> int:
        return page.request.get(f"{self.url}/api/projects/{self.project_id}/").json()["useful_annotation_number"]

    def close(self) -> None:
        self.process.terminate()
        self.process.wait(30)

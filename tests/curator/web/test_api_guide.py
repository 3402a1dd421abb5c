"""The example in docs/api.md, against a real server."""

import os
import re
import subprocess
import sys

from tests.support.app_instance import AppInstance, PageClient
from tests.support.paths import REPOSITORY_ROOT


def test_documented_example_imports_reviews_and_exports(tmp_path):
    example = re.search(r"```python\n(.*?)```", (REPOSITORY_ROOT / "docs/api.md").read_text("utf-8"), re.DOTALL)[1]
    site = AppInstance(tmp_path)
    try:
        site.start_server()
        page = PageClient(site).sign_up(site.get_setup_link(), "admin").post("/tokens/", name="Example")
        environment = {**os.environ, "SERVER": site.url, "TOKEN": re.search(r"sw_[\w-]+", page.text)[0]}
        result = subprocess.run(
            [sys.executable, "-c", example],
            cwd=REPOSITORY_ROOT / "curator/demo",
            env=environment,
            capture_output=True,
            text=True,
            timeout=180,
        )
    finally:
        site.close()
    assert re.fullmatch(r"Release 1 has \d+ terms. PCA gained: \w.+\n", result.stdout), result.stderr

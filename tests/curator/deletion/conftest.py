import pytest


@pytest.fixture(autouse=True)
def skip_vacuum(monkeypatch):
    """VACUUM cannot run inside a test's transaction. The tests on real servers cover it."""
    monkeypatch.setattr("curator.deletion.job_handlers._clear_free_pages", lambda: None)

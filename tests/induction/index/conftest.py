import pytest

from induction.index import shard_writing


@pytest.fixture(autouse=True)
def use_small_shards(monkeypatch):
    """Make even a few documents span several shards."""
    monkeypatch.setattr(shard_writing, "MAX_SHARD_BYTES", 400)

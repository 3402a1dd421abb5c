import pytest

from benchmarks.annotators import ANNOTATOR_COUNT, simulate_annotators
from curator.projects.job_handlers import DEMO_DIRECTORY


@pytest.mark.parametrize("site_fixture", ["site", "team_site"])
def test_concurrent_annotators_store_each_verdict_once_without_errors(request, site_fixture):
    result = simulate_annotators(
        request.getfixturevalue(site_fixture), DEMO_DIRECTORY / "corpus.jsonl", 3, "--processes", 1
    )
    assert len(result.response_seconds) >= 2 * ANNOTATOR_COUNT
    assert result.mismatch_count == 0

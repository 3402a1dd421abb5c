"""Real data that may not be redistributed. Tests that use it are skipped where it is absent."""

import pytest

from tests.support.paths import REPOSITORY_ROOT

SHARED_DIRECTORY = REPOSITORY_ROOT.parent / "shared"
DATA_DIRECTORY = SHARED_DIRECTORY / "data"
needs_shared_data = pytest.mark.shared_data

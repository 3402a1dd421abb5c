import pytest

from induction.index import build_index
from tests.support.synthetic_topics import build_passage_documents


@pytest.fixture(scope="session")
def topic_index(tmp_path_factory):
    return build_index(build_passage_documents(), tmp_path_factory.mktemp("topics") / "index")

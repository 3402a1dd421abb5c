import pytest

from induction.index import build_index, resolve_documents
from sensewright.records import Document

PADDING = "word " * 10


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected"),
    [
        ("The PCA pump.", "The PCA pump. Erratum.", 1),
        (f"teh {PADDING}PCA {PADDING}old", f"the {PADDING}PCA {PADDING}and new", 1),
        ("The PCA pump.", "Erratum. The PCA pump.", 0),
        ("The PCA pump.", "The PCA plot.", 0),
        ("The PCA", "The PCAs", 0),
        ("The PCA pump.", "", 0),
    ],
)
def test_occurrence_moves_to_the_current_edition_only_if_its_context_is_unchanged(
    tmp_path, old_text, new_text, expected
):
    superseded = Document("", "", pmid="7", retained_id="7", retained_text=old_text)
    index = build_index([superseded, Document("7", new_text, pmid="7"), Document("8", old_text)], tmp_path)
    start = old_text.index("PCA")
    assert resolve_documents(index, [0, 2], [start] * 2, [start + 3] * 2).tolist() == [expected, 2]

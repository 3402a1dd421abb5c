import numpy as np
import pytest

from curator.contexts.concordance import Concordance
from curator.deletion.services import find_deletion_targets, start_deletion
from curator.labelling import ranking
from induction.homonyms import ranking as document_ranking
from induction.index import Index, build_index
from sensewright.records import Document
from tests.support import synthetic_topics
from tests.support.projects import list_term_cards, run_queued_jobs


@pytest.fixture
def project_with_ranking(project_with_candidates):
    project_with_candidates.admin.post("prepare-ranking", project_with_candidates.corpus.pk)
    run_queued_jobs()
    return project_with_candidates


def test_rank_documents_returns_cosines_across_batch_boundaries(tmp_path, monkeypatch):
    monkeypatch.setattr(document_ranking, "_DOCUMENT_BATCH_SIZE", 70)
    monkeypatch.setattr(document_ranking, "_TOKEN_BATCH_SIZE", 900)
    documents = [*synthetic_topics.build_passage_documents(), Document("empty", "the of ...")]
    space = document_ranking.DocumentSpace(build_index(documents, tmp_path))
    query, competing_query = space.embed_texts(["tc1 tc2 TC3"]), space.embed_texts(["td1 td2"])
    vectors = np.array([space.embed_texts([document.text]) for document in documents])

    numbers, scores = map(np.array, zip(*space.rank_documents(query, 1000), strict=True))
    assert sorted(numbers) == list(range(600)) and (np.diff(scores) <= 0).all()
    assert scores == pytest.approx(vectors[numbers] @ query, abs=0.01)
    assert set(numbers[:50]) == set(range(100, 150))
    assert space.rank_documents(query, 7) == space.rank_documents(query, 1000)[:7]
    numbers, scores = map(
        np.array, zip(*space.rank_documents(query, 1000, np.arange(100, 200), [competing_query]), strict=True)
    )
    assert scores == pytest.approx(vectors[numbers] @ (query - competing_query), abs=0.02)


def test_prepare_ranking_requires_admin(project_with_corpus):
    assert "Ask an admin" in project_with_corpus.viewer.get("rank-by-passage").text
    assert project_with_corpus.adjudicator.post("prepare-ranking", project_with_corpus.corpus.pk).status_code == 403
    assert (
        "Cancel"
        in project_with_corpus.admin.post("prepare-ranking", project_with_corpus.corpus.pk).text
        + project_with_corpus.admin.get("rank-by-passage").text
    )
    run_queued_jobs()
    assert "<textarea" in project_with_corpus.viewer.get("rank-by-passage").text


def test_passage_ranks_its_document_first_and_opening_is_recorded(project_with_ranking, settings):
    expected_document = Index(project_with_ranking.corpus.directory).read_document(17)
    page = project_with_ranking.viewer.post("rank-by-passage", passage=f"{expected_document.text[:200]} <b>Zebedee")
    assert page.context["excerpts"][0].id == expected_document.id and "<b>Zebedee" not in page.text
    assert not any(b"Zebedee" in file.read_bytes() for file in settings.HOME.rglob("*") if file.is_file())
    assert "excerpts" not in project_with_ranking.viewer.get("rank-by-passage", passage=expected_document.text).context
    assert (
        project_with_ranking.viewer.post("rank-by-passage", passage=expected_document.text, page=2)
        .context["page"]
        .start_index()
        == 26
    )
    viewer_csv = project_with_ranking.viewer.post("rank-by-passage", passage=expected_document.text, csv="").text
    assert "1,17,1" in viewer_csv and expected_document.id not in viewer_csv
    assert (
        f"1,{expected_document.id},1"
        in project_with_ranking.admin.post("rank-by-passage", passage=expected_document.text, csv="").text
    )
    assert project_with_ranking.project.activities.get().user == project_with_ranking.admin.user

    assert (
        expected_document.text[:40]
        in project_with_ranking.viewer.get("ranked-document", project_with_ranking.corpus.pk, 17).text
    )
    activity = project_with_ranking.project.activities.latest("pk")
    assert (activity.user, activity.action, activity.with_text) == (project_with_ranking.viewer.user, "opened", True)
    assert project_with_ranking.outsider.get("ranked-document", project_with_ranking.corpus.pk, 17).status_code == 404
    assert project_with_ranking.viewer.get("ranked-document", project_with_ranking.corpus.pk, 10**30).status_code == 404


def test_invalid_passage_shows_error(project_with_ranking):
    for passage, expected_message in (
        (" ", "Paste a passage"),
        ("the qqqq", "paste more"),
        ("x" * (ranking.MAX_PASSAGE_LENGTH + 1), "up to 200,000"),
    ):
        assert expected_message in project_with_ranking.viewer.post("rank-by-passage", passage=passage).text


def test_rank_by_sense_ranks_its_documents_first(project_with_ranking):
    senses = project_with_ranking.project.terms.get(name="PCA").senses
    known_sense = senses.get(name__icontains="principal")
    name_ranking_page = project_with_ranking.viewer.get("rank-by-sense", known_sense.pk)
    assert "no contexts yet" in name_ranking_page.text and "omponent" in name_ranking_page.text

    for card in list_term_cards("PCA"):
        project_with_ranking.admin.submit_verdict(card, "new", name=f"card {card.position}")
    for card in list_term_cards("PCA")[:2]:
        sense, concordance = senses.get(name=f"card {card.position}"), Concordance(card.term_run)
        card_documents = set(concordance.assignments.document[concordance.select_members(card)])
        page = project_with_ranking.viewer.get("rank-by-sense", sense.pk)
        assert {excerpt.number for excerpt in page.context["excerpts"][:8]} <= card_documents
        assert {excerpt.hit for excerpt in page.context["excerpts"]} == {"PCA"}
    assert (
        len(project_with_ranking.viewer.get("rank-by-sense", sense.pk, among="all").context["ranking"].top_documents)
        == project_with_ranking.corpus.documents
    )


def test_document_deletion_removes_vectors_and_excludes_document(project_with_ranking):
    deleted_document, actor = (
        Index(project_with_ranking.corpus.directory).read_document(17),
        project_with_ranking.admin.actor,
    )
    assert list(project_with_ranking.corpus.directory.rglob("document-vectors*"))
    start_deletion(actor, find_deletion_targets(actor, None, document=deleted_document.id))
    run_queued_jobs()
    assert not list(project_with_ranking.corpus.directory.rglob("document-vectors*"))
    assert project_with_ranking.viewer.get("ranked-document", project_with_ranking.corpus.pk, 17).status_code == 404
    assert (
        "Prepare the corpus" in project_with_ranking.admin.post("rank-by-passage", passage=deleted_document.text).text
    )
    ranking.start_preparation(actor, project_with_ranking.corpus)
    run_queued_jobs()
    assert 17 not in dict(ranking.rank_by_passage(project_with_ranking.corpus, deleted_document.text).top_documents)

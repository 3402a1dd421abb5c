from curator.web.pagination import get_page
from induction.index import split_words
from tests.support.projects import list_term_cards, run_queued_jobs


def test_concordance_searches_sorts_and_filters(project_with_candidates):
    viewer, card = project_with_candidates.viewer, list_term_cards("PCA")[0]

    def fetch_rows(**query):
        return viewer.post("concordance", card.term_run.term_id, **query).context["occurrences"][:]

    assert len(fetch_rows()) == card.term_run.occurrences
    assert len(fetch_rows(card=card.pk, year="nonsense")) == card.size
    for side, nearest in (("left", -1), ("right", 0)):
        sides = [split_words(getattr(row.snippet, side).casefold()) for row in fetch_rows(sort=side)]
        words = [side_words[nearest] for side_words in sides if side_words]
        assert words == sorted(words)
    matches = fetch_rows(q="ARTER")
    assert matches
    assert all("arter" in (row.snippet.left + row.snippet.right).lower() for row in matches)
    route_arguments = (card.term_run.term_id, project_with_candidates.corpus.pk, matches[0].document, matches[0].start)
    assert '<mark class="chosen">PCA</mark>' in viewer.get("term-document", *route_arguments).text


def test_map_has_points_for_every_card(project_with_candidates):
    viewer, card = project_with_candidates.viewer, list_term_cards("PCA")[0]
    viewer.post("term-map", card.term_run.term_id)
    run_queued_jobs()
    traces = viewer.get("term-map", card.term_run.term_id).context["chart"].figure["data"]
    assert all(trace["x"] and "<b>PCA</b>" in trace["text"][0] for trace in traces[: card.term_run.cards])


def test_concordance_query_is_sent_only_by_post(project_with_candidates, monkeypatch):
    viewer, term_id = project_with_candidates.viewer, list_term_cards("PCA")[0].term_run.term_id
    monkeypatch.setattr(
        "curator.senses.views.concordance.get_page", lambda request, rows, _: get_page(request, rows, 2)
    )
    second_page = viewer.post("concordance", term_id, q="arter", page=2)
    assert second_page.context["page"].start_index() == 3
    assert '<form id="search" method="post"' in second_page.text
    assert 'form="search" name="page" value="1"' in second_page.text
    assert "q=arter" not in second_page.text
    matches = viewer.call_api("POST", f"/terms/{term_id}/occurrences", {"q": "arter"}).json()
    assert matches["count"] == second_page.context["page"].paginator.count

from django.db import connection
from django.test.utils import CaptureQueriesContext

from curator.contexts.concordance import Concordance
from curator.releases.services import make_release
from curator.review import card_editing
from inventory.actions.senses import add_sense
from inventory.models import Labelling
from tests.support.large_project import grow_project
from tests.support.projects import list_term_cards, run_queued_jobs

MAX_QUERIES = {"project": 10, "review": 20, "inventory": 14, "term": 13, "runs": 10, "run": 12}
MAX_QUERIES |= {"releases": 9, "release": 10, "release-differences": 13, "export": 8, "activity": 7}
MAX_QUERIES |= {"dashboard": 14, "assignments": 10, "cases": 12}
MAX_QUERIES |= {"homonyms": 10, "rank-by-passage": 7, "sense-shares": 12}
MAX_QUERIES_AFTER_REVIEW = {"concordance": 13, "history": 6, "label": 7, "model": 8}
MAX_QUERIES_AFTER_REVIEW |= {"labellings": 11, "labelling": 6}


def count_queries(member, pages, arguments, max_rows=51):
    query_counts = {}
    for name in pages:
        with CaptureQueriesContext(connection) as queries:
            page = member.get(name, *arguments.get(name, ()))
        assert page.status_code == 200
        assert page.text.count("<tr>") <= max_rows
        # Count only reads: any request may be the one that renews the session.
        query_counts[name] = sum(" FROM " in query["sql"] for query in queries)
    return query_counts


def test_query_and_row_counts_are_independent_of_project_size(project_with_candidates):
    term_run = list_term_cards("PCA")[0].term_run
    arguments = {"term": [term_run.term_id], "run": [1], "sense-shares": [term_run.term_id]}

    def release_and_count_queries():
        arguments["release"] = [make_release(project_with_candidates.admin.actor).number]
        return count_queries(project_with_candidates.admin, MAX_QUERIES, arguments)

    release_and_count_queries()  # the first visit to the review page also takes a term
    baseline_counts = release_and_count_queries()
    grow_project(term_run, 400)
    assert release_and_count_queries() == baseline_counts
    assert {name: count for name, count in baseline_counts.items() if count > MAX_QUERIES[name]} == {}


def test_concordance_history_and_labelling_query_counts_are_constant(project_with_candidates):
    admin, cards = project_with_candidates.admin, list_term_cards("PCA")
    term_run = cards[0].term_run

    def review_and_count_queries(card, edit_count):
        admin.submit_verdict(card, "new", name=f"zebra {card.pk}")
        for occurrence in Concordance(term_run).select_members(card)[:edit_count].tolist():
            card_editing.strike_occurrences(admin.actor, card, [occurrence])
            add_sense(admin.actor, term_run.term, "A test.", f"okapi {occurrence}")
        admin.post("train-model")
        run_queued_jobs()
        admin.post("labellings", corpus=project_with_candidates.corpus.pk)
        run_queued_jobs()
        arguments = {"concordance": [term_run.term_id], "labelling": [Labelling.objects.latest("pk").pk]}
        return count_queries(admin, MAX_QUERIES_AFTER_REVIEW, arguments, max_rows=101)

    baseline_counts = review_and_count_queries(cards[0], 1)
    grow_project(term_run, 60)
    assert review_and_count_queries(cards[1], 8) == baseline_counts
    assert {name: count for name, count in baseline_counts.items() if count > MAX_QUERIES_AFTER_REVIEW[name]} == {}

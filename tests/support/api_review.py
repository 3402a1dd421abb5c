"""Reviewing the demo's term PCA through the API."""

import json
from collections import Counter

import pytest

from tests.support.projects import run_queued_jobs

ANALGESIA, COMPONENTS = "patient-controlled analgesia", "principal component analysis"
PROSTATE, ARTERY = "prostate cancer", "posterior cerebral artery"
CARD_SIZES = {ANALGESIA: 22, COMPONENTS: 21, PROSTATE: 14, ARTERY: 12}  # of the default run, by suggested name


class ApiReviewer:
    """Wraps a `MemberClient`. Cards are ids, and an error response fails an assertion."""

    def __init__(self, member):
        self.member = member

    def request(self, method, path, body=None, **query):
        response = self.member.call_api(method, path, body, **query)
        content = response.getvalue()
        assert response.status_code < 300, content
        return json.loads(content) if content else None

    def list_items(self, path, **query):
        return self.request("GET", path, limit=500, **query)["items"]

    def run_induction(self, **settings):
        """Run PCA with `settings`, and return the term run's id."""
        corpus_id = self.list_items("/corpora")[0]["id"]
        self.request("POST", "/runs", {"corpus_id": corpus_id, "terms": ["PCA"], **settings})
        run_queued_jobs()
        return max(term_run["id"] for term_run in self.list_items("/term-runs"))

    def list_cards(self, term_run_id):
        """Return the cards other than the leftover card, each with its `standing`."""
        items = self.list_items(f"/term-runs/{term_run_id}/cards")
        return [item["card"] | {"standing": item["standing"]} for item in items if not item["card"]["leftover"]]

    def get_card_ids_by_name(self, term_run_id):
        return {card["name"]: card["id"] for card in self.list_cards(term_run_id)}

    def list_open_sizes(self, term_run_id):
        return sorted(card["size"] for card in self.list_cards(term_run_id) if card["standing"] is None)

    def count_open_cards(self):
        return sum(term_run["open_cards"] for term_run in self.list_items("/term-runs"))

    def get_standing(self, card_id):
        return self.request("GET", f"/cards/{card_id}")["standing"]

    def put_verdict(self, card_id, kind, **fields):
        """Give a verdict, and return the card's new standing."""
        seen = (self.get_standing(card_id) or {}).get("token", "")
        return self.request("PUT", f"/cards/{card_id}/verdict", {"kind": kind, "seen": seen, **fields})["standing"]

    def accept_cards(self, term_run_id):
        """Accept each card that has no verdict of its own, under its suggested name."""
        for card in self.list_cards(term_run_id):
            if not (card["standing"] and card["standing"]["token"]):
                self.put_verdict(card["id"], "new", name=card["name"] or f"sense {card['id']}")

    def list_occurrences(self, card_id):
        return [context["occurrence"] for context in self.list_items(f"/cards/{card_id}/contexts")]

    def cut_card(self, card_id):
        job = self.request("POST", f"/cards/{card_id}/cut")
        run_queued_jobs()
        assert self.request("GET", f"/jobs/{job['id']}")["state"] == "done"

    def answer_sample(self, sample, answer, count, **fields):
        for check in self.list_items(f"/samples/{sample['id']}/checks")[:count]:
            self.request("PUT", f"/samples/{sample['id']}/checks/{check['id']}", {"answer": answer, **fields})

    def spot_check_card(self, card_id, answer, count):
        self.answer_sample(self.request("POST", f"/cards/{card_id}/spot-checks", {"threshold": 0}), answer, count)

    def get_sense_id(self, name):
        (sense_id,) = (sense["id"] for sense in self.list_items("/senses") if sense["label"] == name)
        return sense_id

    def export_senses(self, release=None):
        """Return the exported senses of PCA, with their contexts."""
        terms = self.request("POST", "/exports", {"format": "json", "contexts": True, "release": release})["terms"]
        return next(term["senses"] for term in terms if term["term"]["name"] == "PCA")

    def count_exported_contexts(self, origins=("assigned", "checked"), release=None):
        """Return the number of contexts with one of `origins`, by sense name. Assert that none is exported twice."""
        rows = [
            (sense["name"], (context["document"], context["text"], context["start"]))
            for sense in self.export_senses(release)
            for context in sense.get("contexts", ())
            if context.get("origin") in origins
        ]
        assert len({occurrence for _, occurrence in rows}) == len(rows)
        return Counter(name for name, _ in rows)


@pytest.fixture
def api_admin(project_with_corpus):
    return ApiReviewer(project_with_corpus.admin)


@pytest.fixture
def blind_reviewers(project_with_corpus, api_admin):
    """Two reviewers, in a project that requires two. The second is an adjudicator."""
    api_admin.request("PATCH", "", {"reviewers": 2})
    return ApiReviewer(project_with_corpus.annotator), ApiReviewer(project_with_corpus.adjudicator)

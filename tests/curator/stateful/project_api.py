"""The state machine's access to the product: API calls as any member, and small generated import files."""

import json
import random

from django.test import Client

from induction.index import Index
from inventory.models import Corpus
from tests.support.synthetic_notes import TOPICS

TERM = "MS"
REJECTION_STATUSES = (400, 404, 409)


class ProjectApi:
    def __init__(self, team):
        self.prefix = f"/api/projects/{team.project.pk}"
        self.members = {name: getattr(team, name) for name in ("admin", "adjudicator", "annotator", "viewer")}
        self.clients = {
            name: Client(headers={"Authorization": f"Bearer {member.token}"}) for name, member in self.members.items()
        }

    def call(self, username, route, body=None, may_reject=False, **query):
        """Return the JSON response to `route`, such as "GET /senses", or None if `may_reject` and it is rejected."""
        method, _, path = route.partition(" ")
        data = "" if body is None else json.dumps(body)
        response = self.clients[username].generic(
            method, self.prefix + path, data, "application/json", query_params=query
        )
        content = response.getvalue()
        if may_reject and response.status_code in REJECTION_STATUSES:
            return None
        assert response.status_code < 300, f"{route} as {username}: {response.status_code} {content}"
        return json.loads(content or "{}")

    def get(self, path, username="viewer", **query):
        return self.call(username, f"GET {path}", **query)

    def list_items(self, path, username="viewer", **query):
        return self.get(path, username, limit=500, **query)["items"]

    def export_inventory(self, release=None):
        return self.call("admin", "POST /exports", {"format": "json", "contexts": True, "release": release})

    def list_card_occurrences(self, card, username="viewer"):
        """Return the index in its run of each occurrence of `card`, by (document id, offset)."""
        contexts = self.list_items(f"/cards/{card.id}/contexts", username)
        keys = get_occurrence_keys(card.run.corpus_id, [(item["document"], item["start"]) for item in contexts])
        return {key: item["occurrence"] for key, item in zip(keys, contexts, strict=True)}


def get_occurrence_keys(corpus_id, positions):
    """Convert (document number, offset) pairs to (document id, offset) pairs."""
    if not positions:
        return []
    documents = Index(Corpus.objects.get(pk=corpus_id).directory).read_documents([number for number, _ in positions])
    return [(document.id, start) for document, (_, start) in zip(documents, positions, strict=True)]


def write_corpus(path, batch_name, document_count):
    """Write notes that fit in one exported context, and return their occurrences. Every fifth has two."""
    rng, records, occurrences = random.Random(batch_name), [], set()
    for number in range(document_count):
        words = list(TOPICS.values())[number % len(TOPICS)].split()
        parts = [" ".join(rng.choices(words, k=6)) for _ in range(2 if number % 5 else 3)]
        document_id, text = f"{batch_name}-{number}", f" {TERM} ".join(parts) + "."
        records.append({"id": document_id, "text": text, "date": str(2020 + number % 2), "patient": f"p{number // 4}"})
        occurrences |= {(document_id, text.index(TERM)), (document_id, text.rindex(TERM))}
    path.write_text("\n".join(map(json.dumps, records)))
    return occurrences

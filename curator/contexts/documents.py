from django.http import Http404

from induction.index import Index
from inventory.actions.activity import record_activity
from inventory.actor import Actor
from inventory.models import Corpus
from sensewright.records import Document


def open_document(actor: Actor, corpus: Corpus, number: int) -> Document:
    """Return document `number` of `corpus`, and record the access in the audit log."""
    index = Index(corpus.directory)
    if number >= index.document_count or not (document := index.read_document(number)).id:
        raise Http404  # a deleted document keeps its number
    record_activity(actor, "opened", f"document {document.id} of “{corpus.name}”", with_text=True)
    return document

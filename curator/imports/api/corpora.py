"""Listing a project's corpora."""

from collections.abc import Iterable
from datetime import datetime

from ninja import Schema

from curator.web.api_operations import OperationRouter
from curator.web.lookups import get_corpus
from inventory import models
from inventory.actor import Actor
from inventory.queries.corpora import list_project_corpora

operation = OperationRouter("corpora")


class CorpusOut(Schema):
    id: int
    name: str
    documents: int
    tokens: int
    created_at: datetime


@operation("GET /corpora", list[CorpusOut])
def list_corpora(actor: Actor) -> Iterable[models.Corpus]:
    return list_project_corpora(actor)


operation("GET /corpora/{corpus_id}", CorpusOut)(get_corpus)

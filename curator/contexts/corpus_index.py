from curator.jobs.context import JobContext
from induction.index import Index
from inventory.queries.corpora import list_project_corpora
from sensewright.errors import UserError


def open_corpus_index(context: JobContext) -> Index:
    corpus = list_project_corpora(context.actor).filter(pk=context.params["corpus"]).first()
    if corpus is None:
        raise UserError("The corpus was deleted before this could start.")
    return Index(corpus.directory)
